import csv
import io
import json
from pathlib import Path

import pytest
from rdflib import Variable
from rdflib.query import Result

from kbprompt.data import read_questions
from kbprompt.data.questions.exports import default_question_format, export_questions

from ..conftest import write

EX = "https://example.org/"
PREFIX = f"PREFIX ex: <{EX}> "
WHERE = "{ ?x a ex:Product ; ex:designedBy ex:mei ; ex:weight ?w FILTER (?w > 500) }"
SHARED = {"names": {f"{EX}mei": "Mei Tanaka"}, "status": "template", "split": "train", "level": "seen"}
GENERATED = [
    SHARED | row
    for row in (
        {
            "id": "q1",
            "question": "Which products over 500 did Mei Tanaka design?",
            "sparql": f"{PREFIX}SELECT ?x WHERE {WHERE}",
            "answers": [f"{EX}mayfly", f"{EX}p7"],
            "answer_labels": ['=Mayfly; "Pro"', "007"],
        },
        {
            "id": "q2",
            "question": "=How many products over 500 did Mei Tanaka design?",
            "sparql": f"{PREFIX}SELECT (COUNT(DISTINCT ?x) AS ?n) WHERE {WHERE}",
            "answers": ["2"],
            "answer_labels": ["2"],
            "split": "test",
            "level": "new relation",
        },
        {
            "id": "q3",
            "question": "Did Mei Tanaka design Squall?",
            "sparql": f"{PREFIX}ASK {{ ex:Squall ex:designedBy ex:mei }}",
            "answers": ["false"],
            "answer_labels": ["no"],
        },
    )
]


def exported(rows, format, **options):
    return export_questions(read_questions(write("rows.jsonl", rows)), format, **options)


def test_csv_reads_back():
    rows = [*GENERATED, GENERATED[0] | {"id": "-x", "status": "unsure", "problems": ["it says more"], "@note": "+1"}]
    text, _ = exported(rows, "csv", with_unsure=True)
    cells = [cell for line in csv.reader(io.StringIO(text)) for cell in line]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    again = read_questions(write("rows.csv", text))
    for row, given in zip(again, rows, strict=True):
        assert (row.id, row.question, row.names) == (given["id"], given["question"], given["names"])
        assert all(row.carried[name] == given[name] for name in ("sparql", "answers", "answer_labels", "split"))
    assert export_questions(again, "csv", with_unsure=True)[0] == text
    edited = read_questions(write("edited.csv", text.replace("unsure", "Unsure ").replace("problems", "notes")))
    assert export_questions(edited, "csv")[1].total() == 1


def test_qald_answers_are_sparql_results():
    text, _ = exported(GENERATED, "qald")
    answers = [json.dumps(question["answers"][0]) for question in json.loads(text)["questions"]]
    listed, counted, asked = (Result.parse(io.StringIO(each), format="json") for each in answers)
    assert [row[Variable("x")].n3() for row in listed.bindings] == [f"<{EX}mayfly>", f"<{EX}p7>"]
    assert [row[Variable("n")].toPython() for row in counted.bindings] == [2]
    assert asked.askAnswer is False
    assert export_questions(read_questions(write("qald.json", text)), "qald")[0] == text


def test_grailqa_from_sparql():
    text, left_out = exported(GENERATED, "grailqa")
    listed, counted = json.loads(text)
    [reason] = left_out
    assert "yes/no" in reason
    assert (listed["function"], listed["level"], listed["num_node"], listed["num_edge"]) == (">", "i.i.d.", 3, 2)
    assert (counted["function"], counted["level"]) == ("count", "zero-shot")
    assert listed["sparql_query"] == GENERATED[0]["sparql"]
    assert listed["answer"][1] == {"answer_type": "Entity", "answer_argument": f"{EX}p7", "entity_name": "007"}
    assert counted["answer"] == [{"answer_type": "Value", "answer_argument": "2"}]
    nodes = {node["node_type"]: node for node in listed["graph_query"]["nodes"]}
    assert nodes["class"]["question_node"] == 1 and nodes["entity"]["friendly_name"] == "Mei Tanaka"
    assert nodes["literal"]["id"] == "500^^http://www.w3.org/2001/XMLSchema#integer"
    assert all(node["id"] in listed["s_expression"] for node in nodes.values())
    assert len(read_questions(write("grailqa.json", text))) == 2


@pytest.mark.parametrize(
    ("form", "reason"),
    [
        ("(TC (JOIN a.b.c Ran) a.b.from 2012)", "in time"),
        ("(AND a.film (AND a.book (JOIN a.b.c Ran)))", "two classes"),
        ('(JOIN a.b.title "Seven Samurai")', "a space"),
    ],
)
def test_webqsp_holds_more_than_grailqa(form, reason):
    rows = [{"logical_form": form, "question": "Which?"}]
    text, left_out = exported(rows, "grailqa")
    assert json.loads(text) == [] and reason in next(iter(left_out))
    assert json.loads(exported(rows, "webqsp")[0])[0]["sexpr"] == form


def shape(graph, at=None, came_by=None):
    """A query graph, whatever its numbering, without the classes that its form does not tell."""
    node = next(each for each in graph["nodes"] if (each["question_node"] if at is None else each["nid"] == at))
    branches = []
    for edge in graph["edges"]:
        for here, there in (("start", "end"), ("end", "start")):
            if edge is not came_by and edge[here] == node["nid"]:
                branches.append((here, edge["relation"], edge["friendly_name"], shape(graph, edge[there], edge)))
    is_inner = at is not None and node["node_type"] == "class"
    named = () if is_inner else (node["id"], node["friendly_name"])
    return node["node_type"], node["function"], named, sorted(branches)


def test_grailqa_gives_its_own_rows_back(data):
    path = data / "kbqg/grailqa/native_sample.json"
    ours = json.loads(export_questions(read_questions(path), "grailqa")[0])
    for row, native in zip(ours, json.loads(path.read_bytes()), strict=True):
        graph = row.pop("graph_query")
        native_graph = native.pop("graph_query")
        assert row == native
        assert shape(graph) == shape(native_graph)
        assert all(list(graph[part][0]) == list(native_graph[part][0]) for part in ("nodes", "edges"))


def test_one_split(cli):
    write("qa.jsonl", GENERATED)
    cli("export qa.jsonl --split test --format qald --out test.json")
    assert [row.id for row in read_questions("test.json")] == ["q2"]
    assert "did you mean 'train'" in cli("export qa.jsonl --split trian --out x.json", 2).err
    assert [default_question_format(Path(name)) for name in ("a.CSV", "a.json")] == ["csv", "grailqa"]
