import dspy
import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbprompt.data.facts.exports import export_facts
from kbprompt.data.facts.relations import Catalogue, Relation

XSD = "http://www.w3.org/2001/XMLSchema#"
SYNTAXES = {"turtle": pyoxigraph.RdfFormat.TURTLE, "ntriples": pyoxigraph.RdfFormat.N_TRIPLES}
PREFIXES = """PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> PREFIX oa: <http://www.w3.org/ns/oa#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX prov: <http://www.w3.org/ns/prov#>
PREFIX schema: <https://schema.org/> PREFIX own: <urn:kbprompt:vocabulary:>"""
FIELDS = {
    "born": {"answer": "date", "wikidata_property": "P569"},
    "motto": {"answer": "text", "language": "pt-BR", "wikidata_property": "P1451"},
    "code": {"answer": "text", "wikidata_property": "P528"},
    "height": {"answer": "number", "unit": "metres", "wikidata_property": "P2048"},
    "peak": {"answer": "number", "unit": "metres", "wikidata_property": "P2044", "wikidata_unit": "Q11573"},
    "spouse": {"wikidata_property": "P26"},
}
CATALOGUE = Catalogue(Relation(name=name, question="{subject}?", **fields) for name, fields in FIELDS.items())
QUOTE = {"document": "Ann Lee", "quote": "She married\nBo Ek.", "start": 10, "end": 28}


def row(relation, label, subject_id="Q1", **fact):
    fact = {"label": label, "id": "", "confidence": 0.97, "precision": 0.93} | fact
    fields = {"objects": [label], "object_ids": [fact["id"]], "facts": [fact]}
    return dspy.Example(subject="Ann Lee", subject_id=subject_id, relation=relation, **fields)


def export(format, *rows):
    return export_facts(rows, format, CATALOGUE, base="http://example.org/")


def quads(format, *rows):
    """By a strict parser, which is not the one that wrote them."""
    return list(pyoxigraph.parse(export(format, *rows).text, SYNTAXES[format]))


def select(format, query, *rows):
    store = pyoxigraph.Store()
    store.extend(quads(format, *rows))
    return [[term.value for term in solution] for solution in store.query(PREFIXES + query)]


@pytest.mark.parametrize(
    ("relation", "label", "in_rdf", "in_quickstatements"),
    [
        ("born", "March 14, 1879", f'"1879-03-14"^^<{XSD}date>', "P569\t+1879-03-14T00:00:00Z/11"),
        ("born", "1879-03", f'"1879-03"^^<{XSD}gYearMonth>', "P569\t+1879-03-00T00:00:00Z/10"),
        ("born", "0618", f'"0618"^^<{XSD}gYear>', "P569\t+0618-00-00T00:00:00Z/9"),
        ("born", "0044-03-15 BC", f'"-0043-03-15"^^<{XSD}date>', "P569\t-0044-03-15T00:00:00Z/11"),
        ("motto", "Ordem, progresso", '"Ordem, progresso"@pt-br', 'P1451\tpt-br:"Ordem, progresso"'),
        ("code", "A\t1\nB", '"A 1 B"', 'P528\t"A 1 B"'),
        ("peak", "6 ft 2 in", f'"1.88"^^<{XSD}decimal>', "P2044\t1.88U11573"),
    ],
)
def test_values(relation, label, in_rdf, in_quickstatements, caplog):
    for format in SYNTAXES:
        stated = [quad for quad in quads(format, row(relation, label)) if "/direct/" in quad.predicate.value]
        assert [str(quad.object) for quad in stated] == [in_rdf]
    assert export("quickstatements", row(relation, label)).text == f"Q1\t{in_quickstatements}\n"
    assert not caplog.records


@pytest.mark.parametrize(
    ("relation", "label", "reason"),
    [
        *(("born", "the 1980s", "no date"), ("height", "2", "no wikidata_unit"), ("peak", "5 kg", "no number")),
        *(("motto", 'a "b"', "their text"), ("motto", "a||b", "their text"), ("motto", "a /* b */", "their text")),
    ],
)
def test_what_quickstatements_leave_out(relation, label, reason):
    exported = export("quickstatements", row(relation, label))
    [(given_reason, count)] = exported.left_out.items()
    assert (exported.text, count) == ("", 1) and reason in given_reason


def test_a_unit_without_an_item():
    query = (
        "SELECT ?amount ?unit { ?s <http://example.org/height/value> [schema:value ?amount; schema:unitText ?unit] }"
    )
    assert select("turtle", query, row("height", "1.88")) == [["1.88", "metres"]]


@pytest.mark.parametrize("format", SYNTAXES)
def test_evidence_in_rdf(format):
    fact = row("spouse", "Bo Ek", "", evidence=[QUOTE | {"page": 3}])
    query = """SELECT ?s ?name ?confidence ?precision ?title ?quote ?start ?end ?page {
        ?s ?p ?o . ?o rdfs:label ?name .
        [] rdf:subject ?s; rdf:predicate ?p; rdf:object ?o; own:confidence ?confidence; own:precision ?precision;
           prov:wasDerivedFrom [ oa:hasSource/rdfs:label ?title;
               oa:hasSelector [oa:exact ?quote], [oa:start ?start; oa:end ?end], [rdf:value ?page] ] }"""
    [[subject, *others]] = select(format, query, fact)
    assert subject == "http://example.org/entity/Ann%20Lee"
    assert others == ["Bo Ek", "0.97", "0.93", "Ann Lee", QUOTE["quote"], "10", "28", "page=3"]
    other = row("born", "1879", "", evidence=[QUOTE])
    assert export(format, fact, other).text == export(format, other, fact).text


def test_only_a_document_or_a_reviewer_stands_in_for_ids():
    from_memory = [row("spouse", "Bo Ek"), row("born", "1879", "")]
    vouched = [row("spouse", "Bo Ek", verdict="accepted"), row("born", "1879", "", evidence=[QUOTE])]
    reasons = {"their object is unlinked": 1, "their subject has no id": 1}
    assert export("ntriples", *from_memory).left_out == export("quickstatements", *vouched).left_out == reasons
    assert not export("ntriples", *vouched).left_out
    assert "P26> <http://example.org/entity/Bo%20Ek>" in export("ntriples", *vouched).text


def test_references():
    evidence = [
        QUOTE | {"address": "https://example.org/a b|c", "page": 3},
        QUOTE | {"address": "http://example.org/d", "quote": 'a "b"'},
        QUOTE | {"address": "file:///ann.txt"},
        QUOTE | {"address": "https://ann:secret@example.org/"},
    ]
    assert export("quickstatements", row("spouse", "Bo Ek", id="Q2", evidence=evidence)).text.splitlines() == [
        'Q1\tP26\tQ2\tS854\t"https://example.org/a%20b%7Cc"\tS304\t"3"\tS1683\tund:"She married Bo Ek."',
        'Q1\tP26\tQ2\tS854\t"http://example.org/d"',
    ]
    assert export("quickstatements", row("spouse", "Bo Ek", id="Q2", evidence=[QUOTE])).text == "Q1\tP26\tQ2\n"


@settings(deadline=None)
@given(st.text("a\"'\\\n\r\t\0\x0c\x85\u2028<>#%|{}é .:/", min_size=1) | st.text(min_size=1))
def test_any_quote_is_written_validly(text):
    quote = {"document": text, "quote": text, "start": 0, "end": len(text), "address": f"http://example.org/{text}"}
    fact = row("spouse", text, evidence=[quote, quote | {"address": f"http://{text}"}])
    for format in SYNTAXES:
        assert select(format, "SELECT DISTINCT ?quote { ?s oa:exact ?quote }", fact) == [[text]]
    for line in export("quickstatements", row("born", "1879", evidence=[quote])).text.splitlines():
        assert line.startswith("Q1\tP569\t") and line.count("\t") in (2, 4, 6)
