import json
from pathlib import Path

import pytest

from kbprompt.data import read_questions
from kbprompt.programs import load

from ..conftest import read, write
from ..helpers import POOL, shown


def test_the_workflow_from_a_pool_without_questions(cli, serve):
    options = serve().options
    write("pool.jsonl", [row.inputs().toDict() for row in POOL])
    assert "kqg_cot.demos.json" in cli(f"compile kqg_cot --pool pool.jsonl --method paper {options}").err
    file = Path("compiled/kqg_cot.demos.json")
    demos = json.loads(file.read_text())
    demos[-1] |= {"question": "My own question?", "steps": ["my step"] * len(demos[-1]["steps"])}
    edited = write(file, json.dumps(demos)).read_text()
    assert "demos1.json" in cli(f"compile kqg_cot --pool pool.jsonl {options}").err
    assert file.read_text() == edited
    cli(f"compile kqg_cot --demos {file} --method paper {options}")
    [own] = [demo for demo in shown(load("compiled/kqg_cot.json")) if demo.source == "file"]
    assert (own.question, own.steps[0]) == ("My own question?", "my step")
    cli(f"compile kqg_cot --pool pool.jsonl --teacher hosted_vllm/teacher {options}")
    assert {demo.source for demo in shown(load("compiled/kqg_cot.json"))} == {"teacher"}


@pytest.mark.parametrize("format", ["grailqa", "webqsp"])
def test_predict_evaluate_and_export(cli, format):
    write("forms.jsonl", [*(row.toDict() for row in POOL[::10]), {"logical_form": "null"}])
    cli("compile kqg_cot --method template --out t.json")
    assert "row 17: there is no logical form" in cli("predict t.json forms.jsonl --out p.jsonl --n 2").err
    scores = json.loads(cli("evaluate p.jsonl forms.jsonl --json --no-meteor").out)
    assert (scores["rows"], scores["faithful"]) == (16, 1) and 20 < scores["bleu4"] < 100
    cli(f"export p.jsonl --format {format} --out rows.json")
    wanted = [
        (row["logical_form"], text)
        for row in read("p.jsonl")
        for text in (row["question"], *row.get("alternatives", ()))
    ]
    assert [(row.logical_form, row.question) for row in read_questions("rows.json")] == wanted


def test_meteor_says_when_it_is_skipped(cli, monkeypatch):
    write("q.jsonl", [POOL[0].toDict()])
    monkeypatch.setenv("PATH", "")
    result = cli("evaluate q.jsonl q.jsonl --json")
    assert "Java" in result.err and json.loads(result.out)["meteor"] is None


def test_compare(cli, serve):
    command = f"compare kqg_cot --methods default,standard --k 2,4 --seeds 0,1 --limit 8 --no-meteor {serve().options}"
    results = json.loads(cli(f"{command} --json --plot k.png").out)["results"]
    assert [(row["method"], row["k"]) for row in results] == [
        ("template", None),
        ("default", 2),
        ("default", 4),
        ("standard", 2),
        ("standard", 4),
    ]
    assert results[3]["gain"][2] < 0 < results[3]["tokens"] < results[4]["tokens"]
    assert Path("k.png").read_bytes().startswith(b"\x89PNG")
    assert "| cached" in cli(command).out
