import pytest

from kbprompt.errors import UnusableRow
from kbprompt.kb.forms import parse
from kbprompt.kb.verbalize.analysis import analyse
from kbprompt.kb.verbalize.lexicon import Entry, Lexicon
from kbprompt.kb.verbalize.questions import template_question
from kbprompt.metrics.faithfulness import word_for_word

NAMES = {"Q1": "Marie Curie", "Q2": "Nobel Prize", "Q3": "city", "Q4": "France", "P2121": "prize money"}
WON = "wd:Q1 p:P166 ?s . ?s ps:P166"
# Each query with its question, and one that is close but wrong.
CASES = [
    ("ASK { :Ada :manages :Bob }", "Does Ada manage Bob?", "Does Bob manage Ada?"),
    ("ASK { :Ada :hasManager :Bob }", "Is Bob the manager of Ada?", "Who is the manager of Ada, Bob?"),
    ("ASK { :M5 :mass ?m FILTER(?m > 5) }", "Does M5 have a mass of more than 5?", "Does M5 have a mass of 5?"),
    ("ASK { ?x a :Part ; :madeBy :Acme }", "Are there any parts made by Acme?", "Which parts were made by Acme?"),
    (
        "SELECT ?x { ?x a :Part { ?x :madeBy :Acme } UNION { ?x :madeBy :Bolt } }",
        "Which parts were made by Acme or Bolt?",
        "Which parts were made by Acme and Bolt?",
    ),
    (
        "SELECT ?x { ?x a :Part { ?x :madeBy :Acme } UNION { ?x :storedIn :Oslo } }",
        "Which parts either were made by Acme or are stored in Oslo?",
        "Which parts were made by Acme and are stored in Oslo?",
    ),
    (
        "SELECT ?x { ?x a :Clerk FILTER NOT EXISTS { ?x :reportsTo :Bob } }",
        "Which clerks do not report to Bob?",
        "Which clerks report to Bob?",
    ),
    (
        "SELECT ?x { ?x a :Clerk FILTER NOT EXISTS { ?x :hasManager ?m } }",
        "Which clerks do not have a manager?",
        "Which clerks have a manager?",
    ),
    (
        "SELECT ?x { ?x a :Part ; :colour ?c . :M5 :colour ?c FILTER(?x != :M5) }",
        "Which other parts have the same colour as M5?",
        "Which parts have the same colour as M5?",
    ),
    (
        "SELECT (AVG(?p) AS ?v) { ?x a :Part ; :madeBy :Acme ; :cost ?p }",
        "What is the average cost of the parts made by Acme?",
        "What is the total cost of the parts made by Acme?",
    ),
    (
        "SELECT ?x { ?x a :Part ; :cost ?p } ORDER BY DESC(?p) LIMIT 3",
        "Which 3 parts have the highest cost?",
        "Which part has the highest cost?",
    ),
    (
        "SELECT ?x { ?x a :Firm ; :supplies ?p . ?p a :Part } GROUP BY ?x ORDER BY DESC(COUNT(?p)) LIMIT 1",
        "Which firm supplies the most parts?",
        "Which firm supplies the fewest parts?",
    ),
    (
        "SELECT ?x { ?x a :Firm ; :supplies ?p . ?p a :Part } GROUP BY ?x HAVING(COUNT(?p) > 2)",
        "Which firms supply more than 2 parts?",
        "Which firms supply at least 2 parts?",
    ),
    (
        "SELECT ?x { ?x a :Clerk ; :hireDate ?d FILTER(YEAR(?d) = 2020) }",
        "Which clerk was hired in 2020?",
        "Which clerk was hired after 2020?",
    ),
    (
        'SELECT ?x { ?x a :Part ; rdfs:label ?l FILTER(STRSTARTS(LCASE(?l), "t")) }',
        'Which parts have a name that starts with "t"?',
        'Which parts have a name that ends with "t"?',
    ),
    (
        "SELECT ?x { ?x :reportsTo+ :Bob }",
        "Who reports to Bob directly or indirectly?",
        "Who does Bob report to directly or indirectly?",
    ),
    (
        "SELECT ?x { ?x wdt:P31/wdt:P279* wd:Q3 ; wdt:P131+ wd:Q4 }",
        "Which cities are located in France?",
        "Which cities is France located in?",
    ),
    (
        f"SELECT ?x {{ {WON} ?x ; pq:P585 ?d FILTER(YEAR(?d) = 1903) }}",
        "Which awards did Marie Curie receive in 1903?",
        "Which awards did Marie Curie receive?",
    ),
    (
        f"SELECT ?x {{ {WON} wd:Q2 ; pq:P585 ?x }}",
        "When did Marie Curie receive the Nobel Prize?",
        "When did Marie Curie lose the Nobel Prize?",
    ),
    (
        f"SELECT ?x {{ {WON} wd:Q2 ; pq:P2121 ?x }}",
        "What was the prize money when Marie Curie received the Nobel Prize?",
        "What was the prize money when Marie Curie received an award?",
    ),
    (
        f"SELECT ?x ?d {{ {WON} ?x ; pq:P585 ?d }}",
        "Which awards did Marie Curie receive, and when?",
        "Which awards did Marie Curie refuse, and when?",
    ),
]


def form_of(query):
    return parse(f"PREFIX : <http://example.com/> {query}", NAMES | {"<http://example.com/M5>": "M5"})


@pytest.mark.parametrize(("query", "question", "wrong"), CASES)
def test_a_query_is_worded_and_checked(query, question, wrong):
    form = form_of(query)
    assert template_question(form) == question
    assert word_for_word(question, analyse(form)).problems == ()
    assert not word_for_word(wrong, analyse(form)).is_faithful


def test_what_cannot_be_worded_is_refused():
    with pytest.raises(UnusableRow, match="optional step"):
        template_question(form_of("SELECT ?x { ?x :reportsTo? :Bob }"))


def test_what_a_graph_shows_decides_the_number():
    def asked(several):
        hints = Entry(label="reports to", subject_type="Clerk", several=several, source="rule")
        lexicon = Lexicon(learned={"<http://example.com/reportsTo>": hints})
        return template_question(form_of("SELECT ?c { ?x :reportsTo :Bob ; :livesIn ?c }"), lexicon)

    assert asked("subjects") == "Where do the clerks who report to Bob live?"
    assert asked("neither") == "Where does the clerk who reports to Bob live?"
