import json
import math
import random
from pathlib import Path

import pytest

from kbprompt.data import read_catalogue, read_facts
from kbprompt.metrics import score_facts
from kbprompt.programs import load

from ..conftest import read, write
from ..fakes import FakeModel, last_line, sensible
from ..helpers import BORDERS


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("helps", [True, False])
def test_probing_is_kept_only_where_it_helps(serve, cli, method, helps):
    def reply(prompt):
        question = last_line(prompt, "Question")
        if "yes or no" not in prompt:
            return json.dumps(random.Random(question).sample([f"true {question[-3:-1]}", f"fake {question[-3:-1]}"], 2))
        yes = (0.9 if "true" in question else 0.1) if helps else 0.9
        top = {" yes": math.log(yes), " no": math.log(1 - yes)}
        return " hm", {"logprobs": {"tokens": [" hm"], "token_logprobs": [-3.0], "top_logprobs": [top]}}

    write("own.toml", '[[relation]]\nname = "Parts"\nquestion = "What is in {subject}?"')
    write("known.csv", "subject,object\n" + "".join(f"s{at},true {at}\n" for at in range(10, 70)))
    server = serve(FakeModel(reply))
    options = server.options
    cli(f"optimize lmkbc --catalogue own.toml --train known.csv --method {method} {options}")
    assert load("compiled/lmkbc.json").learned.state.configs[0].probing == ("probe" if helps else "none")
    cli(f"predict compiled/lmkbc.json {write('new.csv', 'subject' + chr(10) + 's99')} --out p.jsonl {options}")
    [predicted] = read("p.jsonl")
    probes = [prompt for prompt in server.answered if "yes or no" in prompt and "s99" in last_line(prompt, "Question")]
    assert sorted(predicted["ObjectEntities"]) == (["true 99"] if helps else ["fake 99", "true 99"])
    assert len(probes) == (2 if helps else 0)


def test_paraphrases_land_in_the_catalogue(cli, serve):
    written = [
        "Which rivers run through Zorvan?",
        "which rivers run through Zorvan ?",
        "Which rivers flow there?",
        "Who is the mayor of Zorvan?",
    ]
    write("own.toml", '# mine\n[[relation]]\nname = "Rivers"\nquestion = "Which rivers flow through {subject}?"\n')
    result = cli(f"paraphrase own.toml {serve(FakeModel(lambda prompt: chr(10).join(written))).options}")
    assert read_catalogue("own.toml")["Rivers"].paraphrases == ["Which rivers run through {subject}?"]
    assert all(reason in result.err for reason in ("repeats", "loses the subject", "drifts"))
    assert Path("own.toml").read_text().startswith("# mine")


def test_compare(cli, serve):
    out = cli(f"compare lmkbc --relations {BORDERS} --shots 0,10 {serve().options}").out
    assert all(
        text in out for text in ("| prior", "paper, 0 shots", "no probing", "no elicitation", "| default", "worst")
    )


def test_a_setting_in_which_the_model_fails_leaves_the_rest_of_the_table(cli, serve):
    model = serve(FakeModel(lambda prompt: sensible(prompt) if prompt.count("Answer:") > 1 else ""))
    result = cli(f"compare lmkbc --relations {BORDERS} --shots 0,10 {model.options}")
    assert "| default" in result.out and "0 shots" not in result.out
    assert "The table lacks 'paper, 0 shots'" in result.err


def test_recorded_runs_beat_the_papers_method_on_other_rows(data, cli):
    folder = data / "lmkbc/2023"
    lines = (folder / "val.jsonl").read_text("utf-8").splitlines(keepends=True)
    write("a.jsonl", "".join(lines[::2])), write("b.jsonl", "".join(lines[1::2]))
    answers = " ".join(f"--answers {path}" for path in sorted((folder / "recorded").iterdir()))
    f1 = {}
    for method in ("paper", "default"):
        cli(f"optimize lmkbc --train {folder}/train.jsonl --val a.jsonl --method {method} {answers}")
        cli(f"predict compiled/lmkbc.json b.jsonl --out {method}.jsonl {answers}")
        f1[method] = score_facts(read_facts(f"{method}.jsonl"), read_facts("b.jsonl")).f1
    assert f1["default"] > f1["paper"] > 0.62
    assert "no gold" in cli(f"optimize lmkbc --train {folder}/train.jsonl --val {folder}/test.jsonl", 2).err


def test_a_decimal_comma_is_refused(cli):
    write("known.csv", "subject;relation;object\nMalta;hasArea;316,5")
    assert "known.csv, row 2: '316,5'" in cli("optimize lmkbc --train known.csv", 2).err


def test_sixteen_known_subjects_publish_only_what_is_known(cli, serve):
    """The model says "euro" of everything, which is right for half of the known subjects."""
    options = serve(FakeModel(lambda prompt: '["euro"]')).options
    write(
        "own.toml", '[[relation]]\nname = "Money"\nquestion = "What does {subject} pay in?"\nwikidata_property = "P38"'
    )
    known = [f"land {at},Q{at},euro,Q4916" if at % 2 else f"land {at},Q{at},coin {at},Q9{at}" for at in range(1, 17)]
    write("known.csv", "\n".join(["subject,subject_id,object,object_id", *known]))
    write("new.csv", "subject,subject_id\nZorblatt,Q700\nland 2,Q2")
    write("gold.csv", "subject,subject_id,object\nZorblatt,Q700,zorb\nland 2,Q2,coin 2")
    cli(f"optimize lmkbc --catalogue own.toml --train known.csv {options}")
    assert "1 of the model's facts conflict" in cli(f"predict compiled/lmkbc.json new.csv --out p.jsonl {options}").out
    cli("export p.jsonl --catalogue own.toml --out p.csv")
    for source in ("p.jsonl", "p.csv"):
        cli(f"export {source} --catalogue own.toml --out facts.qs")
        assert Path("facts.qs").read_text() == "Q2\tP38\tQ92\n"
        scores = json.loads(cli(f"evaluate {source} gold.csv --catalogue own.toml --json").out)
        assert (scores["f1"], scores["rows"], scores["known_rows"]) == (0, 1, 1)
    floored = cli(f"predict compiled/lmkbc.json new.csv --out q.jsonl --min-precision 0.9 {options}")
    assert "more known subjects" in floored.err and read("q.jsonl")[0]["Status"] == "withheld"


def test_a_run_of_unreadable_replies_fails(cli, serve, ensemble, writer):
    options = serve(FakeModel(lambda prompt: " ")).options
    ensemble.save("facts.json"), writer.save("questions.json")
    write("subjects.csv", f"subject,relation\nZorblatt,{BORDERS}"), write("forms.txt", "(JOIN a.b.mayor Ann)")
    for command in (
        f"optimize lmkbc --relations {BORDERS} --prompts 2",
        "compile kqg_cot --k 2",
        "compile kqg_cot --k 2 --method standard",
        "predict facts.json subjects.csv --out f.jsonl",
        "predict questions.json forms.txt --out q.jsonl",
    ):
        assert "were blank" in cli(f"{command} {options}", 1).err
    assert not list(Path().glob("compiled/*.json"))


def test_tuning_records_that_a_model_gives_no_probabilities(cli, serve):
    assert "tuned without logprobs" in cli(f"optimize lmkbc --relations {BORDERS} {serve().options}").out
    assert load("compiled/lmkbc.json").learned.state.dropped == {"hosted_vllm/fake": ["logprobs"]}
