import random
import re
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace

import pytest
import rdflib

from kbprompt.errors import InputError
from kbprompt.kb.forms.ast import And, Class, Compare, Edge, Extreme, Join, Named, Not, Or, Value, Year, parts, write
from kbprompt.kb.forms.sampling import SHAPES, Mix, sample
from kbprompt.kb.forms.sparql import to_sparql
from kbprompt.kb.graph import embedded, learn_schema, open_graph

from ..conftest import write as write_file

EX = "http://ex.org/"
HEAD = f"""@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
"""


def company(plain=False):
    """48 people in 8 firms and 6 towns, with namesakes, an inverse and plumbing. Unless `plain`, literals are odd."""
    rng = random.Random(0)
    string = "" if plain else "^^xsd:string"
    cents = "25" if plain else "50"
    lines = [
        ':Company a owl:Class; rdfs:label "Firm"@en . :worksFor a owl:ObjectProperty; rdfs:comment "Their employer." .',
        ': a owl:Ontology; :version "one" . :firm0 :partner [ rdfs:label "Blank" ], :firm1 . :firm2 :partner :firm3 .',
    ]
    for number, town in enumerate(["Ayr", "Bath", "Cork", "Derby", "Ely", "Fife"]):
        lines.append(f":{town} a :Town; :population {1000 * (number + 1) ** 2} .")
    for number in range(8):
        town = rng.choice(["Ayr", "Bath", "Cork"])
        name = f"{town} Works {number}" if number < 2 else f"Forge {'cdefgh'[number - 2]}"
        lines.append(f':firm{number} a :Company; rdfs:label "{name}"@en, "Werk"@de; :basedIn :{town} .')
    for number in range(48):
        firm = f":firm{rng.randrange(8)}"
        label = "" if number == 47 else f'rdfs:label "Person {max(number, 1)}x";'
        mood = rng.choice(["calm", "merry", "stern", "unknown"])
        lines.append(f"""{firm} :employs :p{number} . :p{number} a :Person; {label} :worksFor {firm};
            :livesIn :{rng.choice(["Ayr", "Bath", "Cork", "Derby", "Ely", "Fife"])}; :mood "{mood}"{string};
            :speaks :{rng.choice(["Welsh", "Manx", "Scots"])}, :{rng.choice(["Irish", "Cornish"])};
            :salary {rng.randint(20, 40)}.{cents}; :height "{rng.randint(150, 190)}.0"^^xsd:float;
            :staffNumber {number}; :born "{rng.randint(1970, 1985)}-03-{number % 28 + 1:02}"^^xsd:date;
            :remote {rng.choice(["true", "false"])}; :portrait <http://ex.org/{number}.png> .""")
        if number < 20:
            lines.append(f":p{number} :marriedTo :p{number ^ 1} .")
    return HEAD + "\n".join(lines)


def draw(text, count, **options):
    with open_graph([write_file("g.ttl", text)]) as graph:
        return sample(graph, learn_schema(graph), count, **options)


def only(*shapes, **options):
    return Mix({name: float(name in shapes) for name in SHAPES}, **options)


def by_rdflib(graph, query):
    result = graph.query(query)
    return [str(result.askAnswer).lower()] if result.type == "ASK" else sorted(str(row[0]) for row in result)


def relations(row):
    return {item.id for item in row.form.items if isinstance(item, Edge)}


@pytest.fixture(scope="module", params=["read whole", "asked"])
def drawn(request, tmp_path_factory):
    """The open graph, and rows from it."""
    path = write_file(tmp_path_factory.mktemp("graph") / "company.ttl", company())
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(embedded, "IN_MEMORY", 10_000 if request.param == "read whole" else 300)
            graph = stack.enter_context(open_graph([path]))
        yield graph, sample(graph, learn_schema(graph), 400).rows


@pytest.fixture
def rows(drawn):
    return drawn[1]


def test_every_shape_and_relation_is_drawn(rows):
    assert len(rows) == 400
    shapes = Counter(row.shape for row in rows)
    assert shapes.keys() == SHAPES.keys()
    assert max(shapes.values()) < 0.15 * len(rows)
    assert len(set().union(*map(relations, rows))) == 14
    verdicts = Counter(row.answers[0] for row in rows if row.shape == "yes_no")
    assert abs(verdicts["true"] - verdicts["false"]) <= 1


def test_answers_are_spelt_as_rdflib_spells_them(rows):
    graph = rdflib.Graph().parse(data=company(), format="turtle")
    literal = [row for row in rows if not row.answers[0].startswith(EX)]
    for row in rows[:60] + literal[:80]:
        assert by_rdflib(graph, row.sparql) == sorted(row.answers), row.sparql


@pytest.mark.parametrize("files", ["starwars.ttl", "ck25/*.ttl"])
def test_answers_on_public_graphs_equal_rdflibs(data, files):
    paths = sorted((data / "rdf").glob(files))
    reference = rdflib.Graph()
    for path in paths:
        reference.parse(path)
    # Chains take rdflib seconds each. The benchmark has them.
    with open_graph(paths) as graph:
        rows = sample(graph, learn_schema(graph), 25, mix=Mix({"two_hops": 0, "three_hops": 0, "most": 0})).rows
    assert [by_rdflib(reference, row.sparql) for row in rows] == [sorted(row.answers) for row in rows]


def test_names_are_unambiguous_and_give_nothing_away(rows):
    for row in rows:
        assert 1 <= len(row.answers) == len(row.answer_labels) <= 20
        assert not re.search(r"/p(0|1|47)>|unknown|portrait|version|rdf-schema|owl#", row.form.source)
        assert not {f"{EX}p47", "unknown", "Blank", "Werk"} & {*row.answers, *row.answer_labels}
        names = [row.form.name(leaf) for leaf in row.form.mentions]
        assert not any(re.search(rf"\b{label}\b", name) for label in row.answer_labels for name in names)
        assert all(row.form.names[item.id] for item in row.form.schema)


def test_each_constraint_narrows_and_each_branch_adds(drawn):
    graph, rows = drawn

    def weaker(node):
        if isinstance(node, Join) and isinstance(node.target, Or):
            yield from (Join(node.path, branch) for branch in (node.target.left, node.target.right))
        if isinstance(node, And):
            for kept, dropped in ((node.left, node.right), (node.right, node.left)):
                if isinstance(dropped, Join | Not | Compare | Year) and not isinstance(kept, Not):
                    yield kept
                yield from (And(kept, part) for part in weaker(dropped))

    tried = 0
    for row in rows:
        node = getattr(row.form.root, "of", row.form.root)
        for variant in weaker(node) if row.shape != "yes_no" else ():
            tried += 1
            assert set(graph.select(to_sparql(variant), 99)) != set(graph.select(to_sparql(node), 99)), row.form.text
    assert tried > 300


def test_no_ranking_hides_a_tie(drawn):
    graph, rows = drawn
    for row in rows:
        if isinstance(row.form.root, Extreme):
            other_way = re.sub(r"\?answer\nLIMIT", "DESC(?answer)\nLIMIT", row.sparql)
            assert other_way != row.sparql
            assert [term[1:-1] for (term,) in graph.select(other_way, 99)] == row.answers


def test_no_two_rows_ask_the_same(rows):
    def said(row):
        text = row.form.source.replace(f"(R <{EX}employs>)", f"<{EX}worksFor>")
        text = text.replace(f"<{EX}employs>", f"(R <{EX}worksFor>)")
        return sorted(re.findall(r"[^\s()]+", text)), row.answers

    assert len({str(said(row)) for row in rows}) == len(rows)


def test_forms_are_ones_that_a_person_would_ask(rows):
    for row in rows:
        if row.shape in ("comparison", "aggregate", "superlative", "top_k"):
            assert "staffNumber" not in row.form.source
        if row.shape == "comparison":
            assert len(row.form.root.right.value.text.replace(".", "").strip("0")) <= 2
        if row.shape == "yes_no" and "worksFor" in row.form.source:
            assert "firm" in row.form.mentions[1].id
        if row.shape in ("and", "two_hops") and row.answers[0].startswith(f"{EX}p"):
            assert row.form.root.left == Class(f"<{EX}Person>")
        assert not re.search(r"SUM.*height", row.form.source)


def test_splits_do_not_leak(rows):
    def template(row):
        return write(row.form.root, lambda leaf: "e" if isinstance(leaf, Named | Value) else leaf.id)

    def pieces(row):
        return {item.id for item in row.form.schema} | {parts(node)[0] for node in row.form.subtrees}

    def outline(row):
        """Whatever the order of operands."""
        return sorted(re.findall(r"[^\s()]+", template(row)))

    train = [row for row in rows if row.split == "train"]
    inverses = {f"<{EX}worksFor>": f"<{EX}employs>", f"<{EX}employs>": f"<{EX}worksFor>"}
    seen = set().union(*map(pieces, train))
    for row in rows:
        assert (row.level == "") == (row.split == "train")
        if row.level == "zero-shot":
            assert any(id not in seen and inverses.get(id) not in seen for id in relations(row))
        if row.level == "compositional":
            assert pieces(row) <= seen
            assert template(row) not in map(template, train)
        if row.level == "i.i.d.":
            assert outline(row) in map(outline, train)
    assert len(train) == 320
    assert len(Counter((row.split, row.level) for row in rows)) == 7
    assert 36 <= sum(row.split == "dev" for row in rows) <= 44


def test_a_seed_gives_the_same_rows_in_another_process():
    code = (
        "from kbprompt.kb.graph import *; from kbprompt.kb.forms.sampling import sample\n"
        "with open_graph(['g.ttl']) as g:\n"
        "  print([row.sparql + row.split for row in sample(g, learn_schema(g), 300).rows])"
    )
    rows = draw(company(), 300).rows
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str([row.sparql + row.split for row in rows])
    assert draw(company(), 20, seed=1).rows[0].sparql != rows[0].sparql


def test_the_mix_is_followed():
    rows = draw(company(), 40, mix=replace(only(*SHAPES), max_hops=1, max_answers=2)).rows
    assert all(row.form.hops == 1 and len(row.answers) <= 2 for row in rows)
    rows = draw(company(), 40, mix=Mix(only("count").weights | {"yes_no": 3})).rows
    assert Counter(row.shape for row in rows) == {"count": 10, "yes_no": 30}


@pytest.mark.parametrize("options", [{"weights": {"cuont": 1}}, {"weights": {"or": -1}}, {"max_hops": 0}])
def test_a_bad_mix_is_an_input_error(options):
    with pytest.raises(InputError):
        Mix(**options)


def test_the_caller_has_the_last_word():
    accepted = []
    progress = []

    def accept(form, labels):
        if "livesIn" in form.source:
            return "they could not be worded"
        accepted.append((form, labels))
        return None

    result = draw(company(), 50, accept=accept, on_progress=progress.append)
    assert accepted == [(row.form, row.answer_labels) for row in result.rows]
    assert progress == list(range(1, 51))
    assert result.rejected["they could not be worded"]
    assert not result.shortfall


def test_a_small_graph_says_why_it_falls_short():
    result = draw(HEAD + ":Ann :knows :Bob . :Bob :knows :Ann . :Cy :likes :x1 .", 100)
    assert sorted(row.form.text for row in result.rows) == [f"(JOIN <{EX}knows> {name})" for name in ("Ann", "Bob")]
    assert result.shortfall[0] == "The graph gave 2 of the 100 questions."
    assert "superlative" in result.shortfall[2]
    assert any("no label and no readable IRI" in sentence for sentence in result.shortfall)
    assert "no relation to ask about" in draw(HEAD + ':a rdfs:label "A" .', 5).shortfall[1]


def test_what_a_reader_would_count_is_not_left_out():
    text = """:Manager rdfs:subClassOf :Employee . :Ann a :Employee; :memberOf :Sales .
        :Bob a :Manager; :memberOf :Sales . :Ann :spouse :Bob . :Bob :spouse :Ann . :Cy :spouse :Di .
        :Ann :pay 1.5 . :Bob :pay 1.50 . :Cy :pay 2.50 . :Ann :eyes "blue" . :Bob :eyes "Blue" ."""
    asked = {row.form.text.replace(EX, ""): row.answers for row in draw(HEAD + text, 99, mix=Mix(max_hops=1)).rows}
    assert "(AND <Employee> (JOIN <memberOf> Sales))" not in asked
    assert not {"(JOIN <spouse> Di)", "(JOIN (R <pay>) Ann)", '(JOIN <eyes> "blue")'} & asked.keys()
    assert asked["(JOIN (R <pay>) Cy)"] == ["2.50"]


def test_wikidatas_classes_are_joins():
    text = """@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
        wd:Q1 wdt:P31 wd:Q515; wdt:P17 wd:Q2; rdfs:label "Lyon"@en . wd:Q2 rdfs:label "France"@en .
        wd:Q3 wdt:P31 wd:Q515 . wd:Q515 rdfs:label "city"@en . wd:P17 rdfs:label "country"@en ."""
    (row,) = draw(HEAD + text, 5, mix=only("one_hop_class")).rows
    assert re.sub(r"<[^>]*/|>", "", row.form.text) == "(AND (JOIN P31 city) (JOIN P17 France))"
    assert row.form.given_name("P17") == "country"
    assert row.answer_labels == ["Lyon"]
