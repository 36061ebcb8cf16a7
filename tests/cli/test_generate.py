import json
from pathlib import Path

import rdflib

from kbprompt.data import STARTER, read_questions

from ..conftest import read, write

GRAPH = STARTER / "graph.ttl"
SMALL = """\
@prefix : <http://example.com/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:e1 rdfs:label "Ada"@en, "Adah"@de ; :r7 :e2 . :e2 rdfs:label "Bob" . :r7 rdfs:label "reports to" .
"""


def test_a_graph_becomes_questions_with_right_answers(cli):
    cli(f"generate {GRAPH} --count 60 --out qa.jsonl --method template")
    rows = read("qa.jsonl")
    assert len({row["question"] for row in rows}) == 60
    assert {row["split"] for row in rows} == {"train", "dev", "test"}
    graph = rdflib.Graph().parse(GRAPH)
    for row in rows[:20]:
        result = graph.query(row["sparql"])
        answers = [str(result.askAnswer).lower()] if result.type == "ASK" else [str(each[0]) for each in result]
        assert sorted(row["answers"]) == sorted(answers)
    assert json.loads(cli("evaluate qa.jsonl qa.jsonl --json --no-meteor").out)["faithful"] == 1
    cli("export qa.jsonl --split train --out train.csv")
    assert len(read_questions("train.csv")) == sum(row["split"] == "train" for row in rows)
    cli("report qa.jsonl")
    assert Path("qa.lexicon.toml").exists()


def test_a_run_goes_on_where_it_stopped(cli, serve):
    command = f"generate {GRAPH} --count 40 --out qa.jsonl {serve().options} --no-cache"
    cli(command)
    whole = Path("qa.jsonl").read_text()
    write("qa.jsonl", whole[: len(whole) // 2])
    assert "were there already" in cli(command).out
    assert Path("qa.jsonl").read_text() == whole
    assert "another" in cli(f"{command} --seed 1", 2).err


def test_a_graph_that_is_too_small_says_why(cli):
    write("small.ttl", SMALL)
    assert "of the 50 questions" in cli("generate small.ttl --count 50 --out qa.jsonl --method template", 1).err
    assert "Who does Ada report to?" in [row["question"] for row in read("qa.jsonl")]


def test_bad_input_writes_nothing(cli):
    write("bad.ttl", SMALL + ":e3 :r7 .")
    command = "--count 5 --out qa.jsonl --method template"
    assert "line 3" in cli(f"generate bad.ttl {command}", 2).err
    assert "did you mean 'count'" in cli(f"generate {GRAPH} {command} --mix counts=2", 2).err
    assert "--program" in cli(f"generate {GRAPH} {command} --program p.json", 2).err
    assert not Path("qa.jsonl").exists()


def test_predict_takes_names_from_a_graph_and_carries_fields(cli):
    write("small.ttl", SMALL)
    query = "SELECT ?x { <http://example.com/e1> <http://example.com/r7> ?x } LIMIT 9"
    write("in.jsonl", [{"sparql": query, "split": "dev", "answers": ["Bob"], "status": "new", "question": "Boss?"}])
    cli("compile kqg_cot --method template --out t.json")
    assert "has no name" in cli("predict t.json in.jsonl --out p.jsonl", 2).err
    assert "LIMIT" in cli("predict t.json in.jsonl --graph small.ttl --language de --out p.jsonl").out
    [row] = read("p.jsonl")
    assert (row["question"], row["sparql"]) == ("Who does Adah report to?", query)
    assert (row["split"], row["answers"], row["input_status"], row["reference"]) == ("dev", ["Bob"], "new", "Boss?")
    cli("predict t.json p.jsonl --out again.jsonl")
    assert read("again.jsonl")[0].items() >= {"reference": "Boss?", "input_status": "new"}.items()


def test_a_folder_of_queries_works_with_the_papers_method(cli, serve):
    Path("queries").mkdir()
    for name in ("Ada", "Bob"):
        write(f"queries/{name}.rq", f"PREFIX : <http://example.com/>\nSELECT ?x {{ ?x a :Clerk ; :reportsTo :{name} }}")
    options = serve().options
    cli(f"compile kqg_cot --pool queries --method paper {options}")
    cli(f"predict compiled/kqg_cot.json queries --out p.jsonl {options}")
    assert [(row["id"], len(row["subgraphs"])) for row in read("p.jsonl")] == [("Ada", 2), ("Bob", 2)]
