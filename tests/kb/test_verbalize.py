import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbprompt.errors import UnusableRow
from kbprompt.kb.forms import ast as forms
from kbprompt.kb.forms.sexpr import parse
from kbprompt.kb.verbalize.analysis import analyse
from kbprompt.kb.verbalize.questions import drafts, subquestions, template_question
from kbprompt.metrics.faithfulness.reading import read

NAMES = {"Q90": "Paris", "Q515": "city", "Q142": "France", "Q5": "human"}
QUESTIONS = {
    # Either end of a verb, a passive, a complement and a noun.
    "(AND ex:Employee (JOIN ex:worksFor Acme))": "Which employees work for Acme?",
    "(JOIN (R ex:worksFor) Ada)": "Who does Ada work for?",
    "(AND ex:Team (JOIN (R ex:manages) Ada))": "Which teams does Ada manage?",
    "(AND ex:Part (JOIN ex:supplied_by Acme))": "Which parts are supplied by Acme?",
    "(AND ex:Firm (JOIN (R ex:supplied_by) M5))": "Which firm supplies M5?",
    "(JOIN ex:isPartOf M5)": "What is part of M5?",
    "(JOIN (R ex:isPartOf) M5)": "What is M5 part of?",
    "(AND ex:Firm (JOIN (R ex:subsidiaryOf) Acme))": "Which firm is Acme a subsidiary of?",
    "(JOIN (R ex:hasManager) Ada)": "Who is the manager of Ada?",
    "(AND ex:Employee (JOIN ex:hasManager Ada))": "Which employees have Ada as their manager?",
    "(JOIN (R ex:reportsTo) (JOIN (R ex:hasManager) Ada))": "Who does Ada's manager report to?",
    "(AND ex:Owner (JOIN (R ex:easementGrantedBy) L4))": "Which owners granted the easement of L4?",
    "(AND ex:Nurse (JOIN (R ex:lastInspectedBy) M5))": "Which nurse last inspected M5?",
    "(AND ex:Witness (JOIN (R ex:cross_examined) Ada))": "Which witnesses did Ada cross-examine?",
    "(JOIN (R ex:barNumber) Ada)": "What is the bar number of Ada?",
    # Classes.
    "(AND (JOIN rdf:type ex:Employee) (JOIN ex:memberOf Sales))": "Which employees are members of Sales?",
    "(AND (JOIN P31 Q515) (JOIN P17 Q142))": "Which cities are in France?",
    "(COUNT (AND (JOIN wdt:P31 wd:Q5) (JOIN P19 Q90)))": "How many people were born in Paris?",
    "(JOIN (R P31) Q90)": "What kind of thing is Paris?",
    "(JOIN (R <http://www.wikidata.org/prop/direct/P361>) Q90)": "What is Paris part of?",
    "(JOIN P40 Ada)": "Who are the parents of Ada?",
    # Booleans, quantities and dates.
    "(AND ex:Product (JOIN ex:inStock false^^xsd:boolean))": "Which products are not in stock?",
    "(AND ex:Product (JOIN ex:hasWarranty false^^xsd:boolean))": "Which products do not have a warranty?",
    "(AND ex:User (JOIN ex:isActive true^^xsd:boolean))": "Which users are active?",
    "(ARGMAX ex:Firm ex:revenuePerYear)": "Which firm has the highest revenue per year?",
    "(AND ex:Task (gt ex:hoursPerDay 20))": "Which tasks have more than 20 hours per day?",
    "(AND ex:Box (le ex:weight_kg 5))": "Which boxes have a weight of at most 5 kg?",
    "(AND ex:Ward (lt ex:bedCount 9))": "Which wards have fewer than 9 beds?",
    "(AND ex:Nurse (lt ex:hireDate 2020-01-01^^xsd:date))": "Which nurses were hired before 2020-01-01?",
    "(AND a.school (ge a.school.founded 1900))": "Which schools were founded in or after 1900?",
    "(ARGMIN edu.school edu.school.founded)": "Which school was founded first?",
    "(JOIN (R ex:dateOfBirth) Ada)": "When was Ada born?",
    # A ranking chooses among what is inside it.
    "(ARGMIN (AND ex:Part (JOIN ex:suppliedBy Acme)) ex:price)": "Which part supplied by Acme is the cheapest?",
    "(AND (JOIN ex:suppliedBy Acme) (ARGMIN ex:Part ex:cost))": (
        "What is the part with the lowest cost and that is supplied by Acme?"
    ),
    "(ARGMAX a.rocket (JOIN a.rocket.engine a.engine.mass))": "Which rocket has the engine with the largest mass?",
    # Schemas that name a relation for its objects.
    "(AND film.film (JOIN film.film.director Ozu))": "Which films were directed by Ozu?",
    "(AND a.film (JOIN a.film.genre (JOIN (R a.film.genre) Ran)))": "Which films have the same genre as Ran?",
    "(JOIN (R a.country.languages_spoken) Peru)": "Which languages are spoken in Peru?",
    "(JOIN a.platform.games_on_this_platform Doom)": "Which platform is Doom on?",
    "(COUNT (JOIN (R a.person.children) Ada))": "How many children does Ada have?",
    "(JOIN (R a.disease.causes) Gout)": "What are the causes of Gout?",
    "(JOIN (R location.location.containedby) Lima)": "Where is Lima?",
    # Records.
    "(JOIN (R sports.sports_team_roster.team) (TC (JOIN (R sports.pro_athlete.teams) Ada) a.roster.from NOW))": (
        "Which team does Ada play for now?"
    ),
    "(JOIN (R people.marriage.spouse) (JOIN (R people.person.spouse_s) Ada))": "Who is the spouse of Ada?",
    "(JOIN (R a.sibling_relationship.sibling) (JOIN (R a.hero.siblings) Thor))": "Who are the siblings of Thor?",
    "(JOIN (R a.person.spouse) (JOIN (R a.person.spouse) Ada))": "Who is the spouse of Ada's spouse?",
    "(JOIN (R film.performance.actor) (AND (JOIN (R film.film.starring) Ran) (JOIN film.performance.character Jo)))": (
        "Who acted in Ran as Jo?"
    ),
    "(AND (JOIN (R a.actor.films) Ada) (JOIN a.film.release_date 2012-12-25^^attribute))": (
        "Which films of Ada were released on 2012-12-25?"
    ),
}


@pytest.mark.parametrize(("form", "question"), QUESTIONS.items())
def test_template(form, question):
    assert template_question(parse(form, NAMES)) == question


@pytest.mark.parametrize(
    "draft",
    [
        "Which albums have Jazz as their genre?",
        "Which album has Jazz as its genre?",
        "What albums have Jazz as their genre?",
        "Which albums have the genre Jazz?",
        "Jazz is the genre of which album?",
    ],
)
def test_drafts(draft):
    assert draft in drafts(analyse(parse("(AND a.album (JOIN a.album.genre Jazz))")))


@pytest.mark.parametrize(
    ("entity", "name"),
    [
        ("ex:acme_corp", "Acme Corp"),
        ("<http://example.com/kg/Caf%C3%A9_Noir>", "Café Noir"),
        ("dbr:Apollo_11", "Apollo 11"),
    ],
)
def test_a_readable_iri_gives_its_name(entity, name):
    assert template_question(parse(f"(JOIN (R ex:hasOwner) {entity})")) == f"Who is the owner of {name}?"


@pytest.mark.parametrize(
    "form",
    [
        "(JOIN (R ex:hasOwner) ex:e1042)",
        "(JOIN (R ex:hasOwner) <http://example.com/id/77213>)",
        "(JOIN (R P99999) Oslo)",
        "(JOIN (R obo:RO_0002200) Oslo)",
        "(AND ex:C17 (JOIN ex:hasOwner Ada))",
        "(JOIN (R P361) Q2)",
    ],
)
def test_no_id_reaches_a_question(form):
    with pytest.raises(UnusableRow, match="has no name"):
        template_question(parse(form))


def test_a_name_with_a_colon_stays_a_name():
    assert template_question(parse("(JOIN (R a.event.organizer) re:Invent)")) == "Who is the organizer of re:Invent?"


def test_subquestions_are_the_inner_steps():
    form = parse("(JOIN (R a.city.mayor) (JOIN (R a.country.capital) Peru))")
    assert subquestions(form) == ["the capital of Peru"]


RELATIONS = st.sampled_from(["a.town.mayor", "a.river.flows_into", "a.book.designed_by", "a.b.parts", "ex:owns", "P57"])
PATHS = st.lists(st.builds(forms.Edge, RELATIONS, st.booleans()), min_size=1, max_size=2).map(tuple)
CLASSES = st.sampled_from([forms.Class("a.town"), forms.Class("a.book_series")])
SETS = st.recursive(
    st.builds(forms.Join, PATHS, st.sampled_from([forms.Named("m.01"), forms.Named("m.02")]))
    | st.builds(forms.Compare, st.sampled_from(["lt", "le", "gt", "ge"]), PATHS, st.just(forms.Value("7", "7"))),
    lambda inner: (
        st.builds(forms.Join, PATHS, inner)
        | st.builds(forms.And, CLASSES | inner, inner)
        | st.builds(forms.Extreme, st.sampled_from(["ARGMAX", "ARGMIN"]), CLASSES | inner, PATHS)
    ),
    max_leaves=4,
)


@given(SETS | st.builds(forms.Count, SETS))
def test_any_form_reads_back_and_its_drafts_leave_nothing_out(root):
    form = parse(forms.write(root, lambda leaf: leaf.id), {"m.01": "Oslo (city)", "m.02": "Q & A"})
    assert form.root == root
    asked = analyse(form)
    operators = sum(isinstance(item, forms.Extreme | forms.Compare) for item in form.items)
    for draft in drafts(asked):
        assert not read(draft, asked).missing
        assert len(re.findall(r"\w+est\b|than|at least|the (?:most|least)|at most", draft)) >= operators, draft
