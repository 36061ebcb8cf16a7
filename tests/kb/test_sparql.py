import pickle
import random
import subprocess
import sys

import pyoxigraph
import pytest
import rdflib
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kbprompt.errors import InputError, UnusableRow
from kbprompt.kb.forms import ast, parse
from kbprompt.kb.forms.ast import And, Anything, Class, Compare, Edge, Join, Named, Not, Or, Value
from kbprompt.kb.forms.sparql import to_sparql

EX = "PREFIX : <urn:kbprompt:>\n"
NAMES = {id: id.upper() for id in ["a", "b", "c", "wd:Q1", "wd:Q5", "wd:Q10"]}
SERVICE = 'SERVICE wikibase:label { bd:serviceParam wikibase:language "en" }'


def read(query):
    return parse(EX + query, NAMES)


def select(where, rest=""):
    return f"SELECT DISTINCT ?x {{ {where} }} {rest}"


def answers(store, query):
    result = store.query(str(query))
    if isinstance(result, pyoxigraph.QueryBoolean):
        return bool(result)
    return {comparable(row[0].value) for row in result if row[0] is not None}


def rdflib_answers(graph, query):
    result = graph.query(str(query))
    if result.type == "ASK":
        return result.askAnswer
    return {comparable(str(row[0])) for row in result if row[0] is not None}


def comparable(text):
    try:
        return round(float(text), 6)
    except ValueError:
        return text


TREES = {
    select("?x a :C ; :p :a"): "(AND C (JOIN p a))",
    select(":a :p ?y . ?y :q ?x"): "(JOIN (R q) (JOIN (R p) a))",
    select("?x :p [ :q :a ]"): "(JOIN p (JOIN q a))",
    select("?x :p ?y"): "(JOIN p ?)",
    select("?x wdt:P31 / wdt:P279 * wd:Q5"): "(JOIN (JOIN wdt:P31 wdt:P279*) wd:Q5)",
    select("?x ^:p/:q? :a"): "(JOIN (JOIN (R p) q?) a)",
    select("wd:Q1 p:P2 ?s . ?s ps:P2 ?x ; pq:P3 wd:Q5"): (
        "(JOIN (R ps:P2) (AND (JOIN (R p:P2) wd:Q1) (JOIN pq:P3 wd:Q5)))"
    ),
    select("?x :p|:q :a"): "(OR (JOIN p a) (JOIN q a))",
    select("{ ?x :p :a } UNION { ?x :q :b }"): "(OR (JOIN p a) (JOIN q b))",
    select("{ ?x :p ?y } UNION { ?x :q ?y } ?y a :C"): "(OR (JOIN p C) (JOIN q C))",
    select("?x :p ?y VALUES ?y { :a :b }"): "(JOIN p (OR a b))",
    select('?x :p ?y FILTER(?y = "m" || ?y = "n")'): '(JOIN p (OR "m" "n"))',
    select("?x a :C FILTER NOT EXISTS { ?x :p :a }"): "(AND C (NOT (JOIN p a)))",
    select("?x a :C MINUS { ?x :p :a }"): "(AND C (NOT (JOIN p a)))",
    select("?x a :C OPTIONAL { ?x :p ?y } FILTER(!BOUND(?y))"): "(AND C (NOT (JOIN p ?)))",
    select("?x a :C FILTER(?x NOT IN (:a, :b))"): "(AND C (NOT (OR a b)))",
    select("?x :p ?y FILTER(?y != :a)"): "(ne p a)",
    select("?x :p ?y FILTER(-1.50 < ?y)"): "(gt p -1.50)",
    select("?x :p -7"): "(JOIN p -7)",
    select('?x :p "05" ^^ xsd:integer'): '(JOIN p "05"^^xsd:integer)',
    select("?x :p ?y FILTER(contains(YEAR(?y), '1866'))"): "(eq-YEAR p 1866)",
    select("?x :p ?y BIND(YEAR(?y) AS ?z) FILTER(?z > 1950)"): "(gt-YEAR p 1950)",
    select('?x :p ?y FILTER(?y >= "2009-01-01"^^xsd:date && ?y < "2010-01-01"^^xsd:date)'): "(eq-YEAR p 2009)",
    select('?x :p ?y FILTER REGEX(?y, "^St\\\\. ")'): '(STARTS p "St. ")',
    select(":a :p ?x ; :q :b"): "(JOIN (R p) (AND a (JOIN q b)))",
    select("?x :p ?y", "ORDER BY DESC(?y) LIMIT 3"): "(ARGMAX-3 ? p)",
    select("?x a :C ; :p ?y . ?y :q ?z", "ORDER BY ?z LIMIT 1"): "(ARGMIN C (JOIN p q))",
    select("?y a :C ; :p ?z ; :q ?x", "ORDER BY ?z LIMIT 1"): "(JOIN (R q) (ARGMIN (AND C (JOIN q ?)) p))",
    select("?y a :C ; :p ?x", "ORDER BY ?x LIMIT 1"): "(MIN C p)",
    select("?y :p ?x ; a :C", "GROUP BY ?x ORDER BY DESC(COUNT(?y)) LIMIT 1"): "(ARGMAX-COUNT ? (R p) C)",
    select("?x :p ?y", "GROUP BY ?x HAVING (COUNT(*) > 2)"): "(gt-COUNT p ? 2)",
    "SELECT (COUNT(?x) AS ?n) { ?x :p :a }": "(COUNT (JOIN p a))",
    "SELECT DISTINCT COUNT(?x) WHERE { ?x :p ?y }": "(COUNT (JOIN p ?))",
    "SELECT (AVG(?v) AS ?n) { ?x a :C ; :p ?v }": "(AVG C p)",
    "ASK { :a :p :b }": "(ASK (AND a (JOIN p b)))",
    "ASK { :a :p ?v FILTER(?v > 3) }": "(ASK (AND a (gt p 3)))",
    "ASK { { :a :p :b } UNION { :a :q :c } }": "(ASK (AND a (OR (JOIN p b) (JOIN q c))))",
    "SELECT ?x ?y { :a :p ?x ; :q ?y }": "(COLUMNS (JOIN (R p) (AND a (JOIN q ?))) (JOIN (R q) (AND a (JOIN p ?))))",
    f"SELECT ?xLabel ?xDescription {{ ?x a :C {SERVICE} }}": "C",
    "SELECT ?x ?l { ?x a :C ; rdfs:label ?l FILTER(LANG(?l) = 'en') }": "C",
    "SELECT ?x ?l { ?x a :C OPTIONAL { ?x rdfs:label ?l } }": "C",
}


@pytest.mark.parametrize("query", TREES)
def test_each_construct_has_its_tree(query):
    form = read(query)
    assert form.source == TREES[query]
    assert form.notes == ()


def test_a_label_filter_keeps_its_case_and_language():
    query = "SELECT ?x ?l { ?x rdfs:label ?l FILTER(STRSTARTS(lcase(?l), 't')) FILTER(lang(?l) = 'en') }"
    assert read(query).root == ast.Match("starts", (Edge("rdfs:label"),), Value('"t"', "t"), True, "en")


@pytest.mark.parametrize(
    ("query", "note"),
    [
        (select("?x a :C", "LIMIT 5"), "LIMIT 5"),
        (select("?x a :C", "ORDER BY ?x"), "ORDER BY"),
        ("SELECT ?x ?y { ?x a :C }", "?y is never bound"),
        ("SELECT ?x ?y { ?x a :C OPTIONAL { ?x :p ?y } }", "OPTIONAL"),
        ("SELECT ?x ?y { ?x :p ?y } ORDER BY ?y LIMIT 1", "?y is shown"),
        (select("?x :p ?y ; :q ?z", "ORDER BY ?y ?z LIMIT 1"), "break ties"),
        (select("?x :p ?y FILTER(?y > 1 && ?y < 5)"), "single value"),
        (select(":a :p ?x FILTER(LANG(?x) = 'fr')"), "language filter"),
    ],
)
def test_what_is_not_in_the_tree_is_in_the_notes(query, note):
    assert note in " ".join(read(query).notes)


@pytest.mark.parametrize(
    ("query", "construct"),
    [
        (select("?x :p ?y . ?y :q ?x"), "cycle"),
        (select("?x :p ?x"), "cycle"),
        (select("?x :p ?y ; :q ?z FILTER(?y < ?z)"), "several variables"),
        (select("?x :p ?y FILTER(?y * 2 > 3)"), "arithmetic"),
        (select("?x :p ?y FILTER(?y -1 > 3)"), "arithmetic"),
        (select("?x ?p :a"), "variable as a predicate"),
        (select("?x a :C . ?y a :D"), "not connected"),
        (select("?x a :C", "LIMIT 1 OFFSET 1"), "OFFSET"),
        (select("?x a :C", "LIMIT 0"), "LIMIT 0"),
        (select("?x !:p :a"), "negated path"),
        (select("?x (:p/:q)+ :a"), "repeated path"),
        (select("?x :p (1 2)"), "RDF list"),
        (select("?x :p ?y FILTER(MONTH(?y) = 3)"), "MONTH"),
        (select("?x :p ?y FILTER(REGEX(?y, 'a.*b'))"), "REGEX"),
        (select("?x :p ?y FILTER(CONTAINS(LCASE(?y), 'A'))"), "another case"),
        (select("?x a :C FILTER(?y > 1)"), "does not bind"),
        (select(":a :p ?x FILTER(?x > 1)"), "the answer itself"),
        (select("?y a :C OPTIONAL { ?y :p ?x }"), "OPTIONAL"),
        (select("OPTIONAL { ?x :p ?y } ?x a :C"), "OPTIONAL"),
        (select("MINUS { ?x :p :a } ?x a :C"), "MINUS"),
        (select("?x :p ?y FILTER NOT EXISTS { ?x :q ?y }"), "NOT EXISTS"),
        (select("{ ?x a :C } UNION { ?y a :C }"), "UNION"),
        (select("?x :p ?y VALUES (?x ?y) { (:a :b) }"), "VALUES"),
        (select("?x :p ?y BIND(STRLEN(?y) AS ?z)"), "BIND"),
        (select("GRAPH :g { ?x a :C }"), "GRAPH"),
        (select("SERVICE <urn:elsewhere> { ?x a :C }"), "SERVICE"),
        (select("?x :p ?y", "GROUP BY ?x ORDER BY SUM(?y) LIMIT 1"), "SUM"),
        ("SELECT ?x FROM :g { ?x a :C }", "FROM"),
        ("SELECT ?z { ?x a :C }", "do not bind"),
        ("SELECT (COUNT(?x) AS ?n) { ?x :p ?y }", "COUNT over rows that may repeat"),
        ("SELECT (SUM(?v) AS ?n) { ?x :p ?v ; :q ?y }", "SUM over rows that may repeat"),
        ("SELECT ?x (COUNT(?y) AS ?n) { ?x :p ?y } GROUP BY ?x", "COUNT for each group"),
        ("CONSTRUCT { ?x a :D } WHERE { ?x a :C }", "CONSTRUCT"),
        ("DESCRIBE :a", "DESCRIBE"),
        ("DELETE WHERE { ?x a :C }", "update"),
        (select("?x :p wd:Q42"), "wd:Q42 has no name"),
        (select(" . ".join(f"?x{'y' * n} :p|:q ?x{'y' * (n + 1)}" for n in range(20))), "alternatives"),
    ],
)
def test_a_refusal_names_its_construct(query, construct):
    with pytest.raises(UnusableRow, match=construct):
        read(query)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?x {\n  ?x a dbo:Film .\n  oops\n}", "line 3, column 3"),
        ("SELECT ?x {\n ?x nope:p 1 }", "nope: is not declared, at line 2, column 5"),
        ('SELECT ?x { ?x dbo:p "open }', "not closed, at line 1, column 22"),
        ("SELECT ?x { ?x a dbo:Film", "line 1, column 26"),
        ("SELCT ?x { ?x a dbo:Film }", "line 1, column 1"),
        ("SELECT ?x " + "{" * 60 + "}" * 60, "deeper"),
        ("SELECT ?x { " + "?x a dbo:Film . " * 2000 + "}", "longer"),
    ],
)
def test_a_malformed_query_is_an_input_error(query, message):
    with pytest.raises(InputError, match=message) as caught:
        parse(query)
    assert not isinstance(caught.value, UnusableRow)


def test_names_come_from_the_row_or_the_iri():
    query = "PREFIX e: <http://e.org/> SELECT ?x { ?x e:p e:n1, dbr:Paris_\\(band\\), wd:Q42 }"
    form = parse(query, {"e:n1": "First", "Q42": "Douglas Adams"})
    assert [form.name(mention) for mention in form.mentions] == ["First", "Paris (band)", "Douglas Adams"]


def test_a_written_query_keeps_its_tree_and_names():
    root = Join((Edge("P57"),), Named("Q42"))
    query = pickle.loads(pickle.dumps(to_sparql(root, {"Q42": "Ozu"})))
    assert parse(query).root == root
    assert parse(query).text == "(JOIN P57 Ozu)"
    assert query.endswith("SELECT DISTINCT ?answer WHERE {\n  ?answer wdt:P57 wd:Q42 .\n}")


def test_writing_does_not_import_rdflib():
    code = (
        "import sys; from kbprompt.kb.forms import parse, sparql;"
        "parse(sparql.to_sparql(parse('(JOIN p Ozu)').root)); sys.exit('rdflib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_s_expressions_are_written_for_their_own_graphs():
    store = pyoxigraph.Store()
    turtle = """
        @prefix ns: <http://rdf.freebase.com/ns/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
        ns:m.01 <http://www.w3.org/2000/01/rdf-schema#label> "Real Madrid"@en .
        ns:m.02 ns:type.object.type ns:sport.post ; ns:sport.post.team ns:m.01 ; ns:sport.post.pay 5.0 ;
            ns:sport.post.from "2001-01-01"^^xsd:date ; ns:sport.post.to "2005-01-01"^^xsd:date .
    """
    store.load(
        turtle.replace("ns:sport.post.", "ns:sport.post\\.").replace(".type ", "\\.type "), pyoxigraph.RdfFormat.TURTLE
    )
    for form, count in [
        ("(AND sport.post (JOIN sport.post.team Real Madrid))", 1),
        ("(JOIN sport.post.pay 5^^http://www.w3.org/2001/XMLSchema#integer)", 1),
        ("(TC sport.post sport.post.from 2003)", 1),
        ("(TC sport.post sport.post.from NOW)", 0),
    ]:
        assert len(answers(store, to_sparql(parse(form).root))) == count


@given(st.lists(st.sampled_from([*"\"'\\\n\t}#> ué", "\\u0022", "\\U00000022", "0022"]), max_size=8).map("".join))
@settings(max_examples=30, deadline=None)
def test_text_cannot_change_a_query(text):
    value = Value(f'"x{text}"', f"x{text}")
    query = str(to_sparql(value))
    assert answers(pyoxigraph.Store(), query) == rdflib_answers(rdflib.Graph(), query) == {value.text}
    assert parse(query).root.text == value.text
    for id in (f"<urn:x{text}>", f"ex:x{text}"):
        assert len(rdflib_answers(rdflib.Graph(), to_sparql(Named(id.replace("#", ""))))) == 1


ENTITIES = [f"dbr:E_{letter}" for letter in "abcdefgh"]
WORDS = ["Alpha", "alps", "Beta", "Zeta"]


def random_turtle():
    rng = random.Random(0)
    lines = [
        f"@prefix {prefix}: <http://dbpedia.org/{name}/> ."
        for prefix, name in [("dbr", "resource"), ("dbo", "ontology")]
    ]
    for entity in ENTITIES:
        facts = [f"a dbo:{rng.choice('CD')}", f'dbo:word "{rng.choice(WORDS)}"@en']
        facts += [f"dbo:{rng.choice('pq')} {rng.choice(ENTITIES)}" for _ in range(4)]
        facts += [f"dbo:size {rng.randrange(6)}" for _ in range(rng.randrange(3))]
        facts.append(f'dbo:born "{rng.randrange(2000, 2003)}-05-06"^^<http://www.w3.org/2001/XMLSchema#date>')
        lines.append(f"{entity} {' ; '.join(facts)} .")
    return "\n".join(lines)


@pytest.fixture(scope="module")
def store():
    store = pyoxigraph.Store()
    store.load(random_turtle(), pyoxigraph.RdfFormat.TURTLE)
    return store


@pytest.fixture(scope="module")
def graph():
    return rdflib.Graph().parse(data=random_turtle(), format="turtle")


def one_of(*choices):
    return st.sampled_from(choices)


def paths_to(relation):
    return st.lists(edges, max_size=1).map(lambda start: (*start, Edge(relation)))


def values(*texts):
    return one_of(*(Value(str(text) if isinstance(text, int) else f'"{text}"', str(text)) for text in texts))


edges = st.builds(Edge, one_of("dbo:p", "dbo:q"), st.booleans(), one_of("", "", "", "+"))
paths = st.lists(edges, min_size=1, max_size=2).map(tuple)
orders = one_of("lt", "le", "gt", "ge")
extremes = one_of("ARGMAX", "ARGMIN")
entities = st.builds(Named, one_of(*ENTITIES), st.just(True))
leaves = st.one_of(
    entities,
    st.builds(Class, one_of("dbo:C", "dbo:D")),
    st.builds(Join, paths, entities | st.just(Anything())),
    st.builds(Join, paths_to("dbo:size"), values(1, 2) | st.builds(Or, values(1, 2), values(3, 4))),
    st.builds(Compare, orders | st.just("ne"), paths_to("dbo:size"), values(1, 2, 3)),
    st.builds(ast.Year, orders | st.just("eq"), paths_to("dbo:born"), values(2000, 2001)),
    st.builds(
        ast.Match,
        one_of("contains", "starts", "ends", "equals"),
        paths_to("dbo:word"),
        values("Al", "eta", "alps"),
        st.booleans(),
        one_of("", "en", "de"),
    ),
)
sets = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.builds(Join, paths, inner),
        st.builds(And, inner, inner),
        st.builds(Or, inner, inner),
        st.builds(And, inner, st.builds(Not, inner)),
        st.builds(ast.Extreme, extremes, inner, paths_to("dbo:size"), one_of(1, 3)),
        st.builds(ast.Extreme, extremes, inner, paths, one_of(1, 3), inner | st.just(Anything())),
        st.builds(Compare, orders | st.just("eq"), paths, values(1, 2), inner | st.just(Anything())),
    ),
    max_leaves=4,
)
trees = st.one_of(
    sets,
    st.builds(ast.Count, sets),
    st.builds(ast.Ask, sets | st.builds(And, entities, sets)),
    st.builds(ast.Aggregate, one_of("SUM", "AVG", "MIN", "MAX"), sets, paths_to("dbo:size")),
)


@given(trees)
@settings(max_examples=300, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
def test_the_round_trip_gives_the_same_answers(store, tree):
    query = to_sparql(tree)
    assert answers(store, to_sparql(parse(str(query)).root)) == answers(store, query), query


@given(trees)
@settings(max_examples=100, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
def test_oxigraph_and_rdflib_agree(store, graph, tree):
    query = to_sparql(tree)
    assert rdflib_answers(graph, query) == answers(store, query), query


def test_columns_are_written_back(store):
    query = "SELECT DISTINCT ?x ?y { dbr:E_a dbo:p ?x . ?x dbo:size ?y }"
    rows = [{tuple(row) for row in store.query(text)} for text in (to_sparql(parse(query).root), declared(query))]
    assert rows[0] == rows[1] != set()


def declared(query):
    return "PREFIX dbr: <http://dbpedia.org/resource/> PREFIX dbo: <http://dbpedia.org/ontology/> " + query


class AnyName(dict):
    def get(self, id, default=None):
        return "something"


def test_ck25_keeps_its_answers(data):
    store = pyoxigraph.Store()
    for path in (data / "rdf/ck25").glob("*.ttl"):
        store.load(path=path)
    questions = yaml.safe_load((data / "rdf/ck25/questions.yml").read_text("utf-8"))["questions"]
    compared = 0
    for question in questions:
        query = question["query"]["sparql"]
        try:
            form = parse(query, AnyName(any="name"))
        except UnusableRow:
            continue
        compared += 1
        assert answers(store, to_sparql(form.root)) == answers(store, query), question["id"]
    assert compared >= len(questions) / 2
