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


def test_one_edit_of_the_lexicon_mends_every_question(cli, serve):
    options = serve().options
    forms = ["(JOIN (R ex:hosts) Ada)", "(COUNT (AND ex:Server (JOIN ex:hosts Wiki)))", "(JOIN ex:worksFor Acme)"]
    write("forms.txt", "\n".join([*forms, "(JOIN P99999 Ada)"]))
    assert "1 of 2 are unsure" in cli(f"compile kqg_cot --pool forms.txt {options}").err
    result = cli(f"predict compiled/kqg_cot.json forms.txt --out before.jsonl {options}")
    assert '"ex:hosts" = "{o} is a host of {s}"' in result.out and "P99999 has no name" in result.err
    assert [row["status"] for row in read("before.jsonl")] == ["unsure", "unsure", "model"]
    assert "2 rows: they are unsure" in cli("export before.jsonl --out sure.json").err
    cli("export before.jsonl --out all.json --unsure")
    assert (len(read_questions("sure.json")), len(read_questions("all.json"))) == (1, 3)

    file = Path("compiled/kqg_cot.lexicon.toml")
    edited = write(
        file, file.read_text().replace('sentence = "{o} is a host of {s}"', 'sentence = "{s} hosts {o}"')
    ).read_text()
    command = f"predict compiled/kqg_cot.json forms.txt --lexicon {file} {options}"
    assert "another" in cli(f"{command} --out before.jsonl", 2).err
    cli(f"{command} --out after.jsonl")
    rows = read("after.jsonl")
    assert [row["question"] for row in rows[:2]] == ["What does Ada host?", "How many servers host Wiki?"]
    assert {row["status"] for row in rows} == {"model"}
    cli(f"compile kqg_cot --pool forms.txt --lexicon {file} {options}")
    assert file.read_text() == edited
    assert load("compiled/kqg_cot.json").lexicon.is_own("ex:hosts")


def test_evaluate_checks_meaning_by_the_lexicon_that_wrote_the_row(cli):
    write("lexicon.toml", '"ex:manages" = "{o} manages {s}"')
    write("gold.jsonl", [{"logical_form": "(JOIN ex:manages Ada)", "question": "Who does Ada manage?"}])
    cli("compile kqg_cot --method template --lexicon lexicon.toml --out t.json")
    cli("predict t.json gold.jsonl --out p.jsonl")

    def faithful(arguments):
        return json.loads(cli(f"evaluate {arguments} --json --no-meteor").out)["faithful"]

    assert faithful("p.jsonl gold.jsonl") == faithful("gold.jsonl gold.jsonl --lexicon lexicon.toml") == 1
    assert faithful("gold.jsonl gold.jsonl") == 0
