import pytest

from kbprompt.data import read_questions
from kbprompt.kb.forms.sexpr import parse
from kbprompt.kb.verbalize.analysis import analyse
from kbprompt.metrics import problems
from kbprompt.metrics.faithfulness import LexicalVerifier

TOWN = "(AND geo.town (JOIN geo.town.mayor Ann Lee))"
MANAGED = "(AND ex:Employee (JOIN (R ex:manages) Bob))"
SUPPLIED = "(AND ex:Product (JOIN ex:suppliedBy (JOIN ex:locatedIn Peru)))"
CITY = "(AND geo.city (AND (gt geo.city.area 5) (lt geo.city.population 900)))"
FILM = "(AND a.film (AND (JOIN a.film.director Ozu) (JOIN a.film.producer Kido)))"
CHAIN = "(JOIN (R a.person.spouse) (JOIN (R a.person.father) Ada))"
AREA = "(le geo.town.area 5.0^^float)"
NOT_IN_STOCK = "(AND ex:Product (JOIN ex:inStock false^^xsd:boolean))"


def verdict(form, question):
    return LexicalVerifier().verify(question, analyse(parse(form)))


@pytest.mark.parametrize(
    ("form", "question"),
    [
        (TOWN, "ann lee is the mayor of what town?"),
        (TOWN, "Which town's mayor is Ann Lee?"),
        (MANAGED, "Which employees are managed by Bob?"),
        (MANAGED, "Bob is the manager of which employees?"),
        (SUPPLIED, "Which products are supplied by something that is located in Peru?"),
        (CITY, "Which city has a population under 900 and an area above 5?"),
        (FILM, "Which film produced by Kido did Ozu direct?"),
        (CHAIN, "Who is Ada's father's spouse?"),
        (AREA, "Which town has an area of no more than 5?"),
        (AREA, "Which towns have an area of 5 or less?"),
        (NOT_IN_STOCK, "Which products are out of stock?"),
        ("(ARGMIN geo.town geo.town.founded)", "Which town was founded earliest?"),
        ("(lt ex:hireDate 2020-03-01^^xsd:date)", "Who was hired before March 1, 2020?"),
    ],
)
def test_right_questions_are_verified(form, question):
    assert verdict(form, question).is_verified, verdict(form, question)


@pytest.mark.parametrize(
    ("form", "question"),
    [
        (MANAGED, "Which employees does Bob supervise?"),
        ("(AND ex:Team (JOIN (R ex:playsFor) Bob))", "Which team is played by Bob?"),
        ("(AND ex:Product (JOIN ex:hasPart M5))", "Which products contain M5?"),
        ("(AND ex:Employee (JOIN ex:worksFor Acme))", "Who are the Acme employees?"),
    ],
)
def test_a_paraphrase_is_faithful_but_not_verified(form, question):
    found = verdict(form, question)
    assert found.is_faithful and not found.is_verified, found


@pytest.mark.parametrize(
    ("form", "question", "problem"),
    [
        (TOWN, "Which town has the mayor Ann?", "lacks 'Ann Lee'"),
        (TOWN, "Which town has the mayor Joann Leeds?", "lacks 'Ann Lee'"),
        ("(JOIN ex:writtenIn C#)", "What was written in C++?", "lacks 'C#'"),
        (TOWN, "Which town in Subgraph2 has Ann Lee?", "Subgraph2"),
        (TOWN, "Which town m.0abc1 has Ann Lee?", "m.0abc1"),
        (TOWN, "Which ex:Town has the mayor Ann Lee?", "ex:Town"),
        (TOWN, "Which town near Oslo has the mayor Ann Lee?", "Oslo"),
        (TOWN, "Which town had Ann Lee in 1999?", "1999"),
        (TOWN, "Which town does not have Ann Lee?", "negation"),
        (TOWN, "Which is the largest town of Ann Lee?", "adds a superlative"),
        (TOWN, "How many towns has Ann Lee?", "asks for a count"),
        (f"(COUNT {TOWN})", "Which towns has Ann Lee?", "count"),
        # Direction.
        (TOWN, "Which town is the mayor of Ann Lee?", "round"),
        (MANAGED, "Which employees manage Bob?", "round"),
        (MANAGED, "Which employee is Bob managed by?", "round"),
        (MANAGED, "Which employee is Bob's manager?", "round"),
        (MANAGED, "Which employees supervise Bob?", "round"),
        ("(JOIN (R ex:isPartOf) M5)", "What is the part of M5?", "round"),
        ("(JOIN ex:isCopyOf Guernica)", "What is Guernica a copy of?", "round"),
        ("(JOIN P40 Ada)", "Who is the child of Ada?", "round"),
        ("(JOIN (R a.drug.active_drug_of_remedy) Zinc)", "Name one use of the active drug of remedy of Zinc", "round"),
        # What is asked for.
        (TOWN, "Which mayor is Ann Lee?", "something else"),
        ("(AND geo.county (JOIN geo.county.country Peru))", "Which country has the county Peru?", "something else"),
        ("(JOIN (R ex:dateOfBirth) Ada)", "Where was Ada born?", "something else"),
        ("(AND ex:Surgeon (JOIN ex:specializesIn Knees))", "Which nurses specialize in Knees?", "something else"),
        (MANAGED, "Does Bob manage an employee?", "yes or no"),
        # Operators and their operands.
        ("(ARGMIN geo.town geo.town.area)", "Which town has the largest area?", "the smallest"),
        ("(ARGMIN geo.town geo.town.area)", "Which town has the second smallest area?", "another rank"),
        ("(ARGMAX geo.town geo.town.maximum_height)", "Which town has a maximum height?", "the largest"),
        (AREA, "Which town has an area of more than 5?", "at most"),
        (AREA, "Which town has an area of less than 5?", "at most"),
        ("(gt geo.town.area 20)", "Which town has an area after 20?", "quantity as a date"),
        (CITY, "Which city has an area less than 5 and a population greater than 900?", "more than"),
        (CITY, "Which city has a population greater than 5 and an area less than 900?", "another's"),
        (FILM, "Which film was directed by Kido and produced by Ozu?", "another's"),
        (FILM, "Which film was directed by Ozu or produced by Kido?", '"or"'),
        ("(gt geo.town.area 5)", "Which town has an area over 50?", "lacks '5'"),
        ("(gt geo.town.height -5)", "Which town has a height over 5?", "lacks '-5'"),
        ("(JOIN geo.town.height 5)", "Which town has a height of minus 5?", "lacks '5'"),
        (NOT_IN_STOCK, "Which products are in stock?", "does not deny"),
        # Relations that are dropped, added or swapped.
        (SUPPLIED, "Which products are supplied by Peru?", "wrong thing"),
        (SUPPLIED, "Which products are located in Peru?", "leaves out"),
        (CHAIN, "Who is the father of Ada's spouse?", "wrong thing"),
        (CHAIN, "Who is the spouse of the dentist of Ada's father?", "adds 'dentist'"),
        (MANAGED, "Which retired employees does Bob manage?", "adds 'retired'"),
        (MANAGED, "Which employees does only Bob manage?", "adds 'only'"),
        (MANAGED, "Which employees did Bob try to manage?", "adds 'try'"),
        ("(JOIN ex:mountedOn Mast)", "What is mounted near Mast?", "another preposition"),
        ("(JOIN (R ex:budget) CERN)", "What is the budget of the lab beside CERN?", "adds 'lab'"),
        ("(gt ex:lengthKm 12)", "What has a length of more than 12 miles?", "adds 'miles'"),
        (MANAGED, "Which employees does Bob pay?", "in place of"),
        ("(JOIN a.film.casting_director Zane)", "Which film was directed by Zane?", "only part"),
        ("(JOIN (R ex:dischargeDate) Ada)", "When was Ada admitted?", "in place of"),
    ],
)
def test_wrong_questions_are_caught(form, question, problem):
    assert problem in " ".join(verdict(form, question).problems), verdict(form, question)


@pytest.mark.parametrize(("file", "is_right"), [("own_schema", True), ("wikidata", True), ("wrong_questions", False)])
def test_known_cases(data, file, is_right):
    path = data.parent / f"cases/{file}.jsonl"
    if not path.exists():
        pytest.skip("the cases are not beside the data")
    rows = read_questions(path)
    assert len(rows) >= 20
    assert [
        row.question for row in rows if bool(problems(row.question, parse(row.logical_form, row.names))) == is_right
    ] == []


@pytest.mark.parametrize(
    "question", ["What is the date_of_first_show?", "Which sea_side_town has the most_people first?"]
)
def test_a_label_that_is_echoed_with_its_underscores_is_not_verified(question):
    assert not verdict("(ARGMIN tv.show tv.show.date_of_first_show)", question).is_verified
