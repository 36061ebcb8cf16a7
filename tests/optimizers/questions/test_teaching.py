"""What a capable model or a teacher adds: entries, verdicts, and questions to fine-tune on."""

import json
from pathlib import Path

import dspy
import pytest

from kbprompt.errors import InputError
from kbprompt.lm import connect
from kbprompt.optimizers.questions import capability
from kbprompt.programs import load

from ...conftest import SMALL_MODEL, read, write
from ...fakes import fake_lm, last_line
from ...helpers import compiled

ROWS = [dspy.Example(logical_form=f"(JOIN ex:mgr {name})", answer=["Eve"]) for name in ("Ada", "Bob", "Cy")]
SENTENCES = {
    "Hamlet": "{o} wrote {s}",
    "France": "{o} is the capital of {s}",
    "Microsoft": "{s} was founded by {o}",
    "MGR": "{s} reports to {o}",
    "dflt": "{s} falls back on {o}",
    "owns": "{o} owns {s}",
}


def capable(prompt):
    query = prompt.rpartition("\n\n")[2]
    if query.endswith("Exact:"):
        wrong = [(steps, question) for steps, question, right in capability._JUDGEMENTS if not right]
        asked = (last_line(query, "Steps"), last_line(query, "Question"))
        return "no" if asked in wrong or "mostly" in query else "Yes."
    if query.endswith("Sentence:"):
        sentence = next((text for word, text in SENTENCES.items() if word.lower() in query.lower()), "I do not know")
        return f" {sentence}\nSubject type: people\nObject type: thing"
    return last_line(prompt, "Draft") if "\nDraft:" in prompt else ""


def asked_about(lm, relation):
    return [prompt for prompt in lm.engine.prompts if f"relation: {relation}\n" in prompt.rpartition("\n\n")[2].lower()]


def test_a_teacher_is_asked_once_for_a_relation_with_its_facts(lm):
    teacher = fake_lm(capable, "fake/teacher")
    program = compiled(ROWS, k=1, teacher=teacher)
    [prompt] = asked_about(teacher, "mgr")
    assert "(Eve, MGR, Ada)" in prompt
    assert program("(JOIN (R ex:mgr) Dee)").question == "Who does Dee report to?"
    assert program.learned.state.capable == []


def test_a_capable_model_describes_new_relations_once():
    with dspy.context(lm=(lm := fake_lm(capable))):
        program = compiled(ROWS, k=1)
        rows = [dspy.Example(logical_form=f"(JOIN (R ex:dflt) {name})") for name in ("Ada", "Bob")]
        questions = [prediction.question for _ in range(2) for prediction in program.stream(rows)]
        assert program("(JOIN ex:owns Ada)").status == "unsure"
        assert program("(JOIN ex:sells Ada)").question == "Who sells Ada?"
    assert questions == ["What does Ada fall back on?", "What does Bob fall back on?"] * 2
    assert len(asked_about(lm, "dflt")) == 1


@pytest.mark.parametrize(("adverb", "status"), [("directly", "model"), ("mostly", "fallback")])
def test_a_capable_model_judges_what_is_in_doubt(adverb, status):
    def reply(prompt):
        return f"Who {adverb} reports to Dee?" if "Dee" in prompt and prompt.endswith("Question:") else capable(prompt)

    with dspy.context(lm=fake_lm(reply)):
        assert compiled(ROWS, k=1)("(JOIN ex:mgr Dee)").status == status


def test_a_model_that_agrees_with_everything_is_no_judge():
    assert not capability.is_capable(fake_lm(lambda prompt: "yes"))


def test_only_a_local_model_with_enough_questions_is_fine_tuned(lm):
    with pytest.raises(InputError, match="local/"):
        compiled(finetune=True)
    with dspy.context(lm=connect(f"local/{SMALL_MODEL}", dry_run=True)), pytest.raises(InputError, match="larger pool"):
        compiled(ROWS, k=1, finetune=True)


def test_a_fine_tuned_writer_is_kept_moved_and_served(cli, serve):
    towns = [f"{first}{second}ton" for first in "BCDFGHKLM" for second in "aeiouy"] + list("NPRSTVWXYZJQUEAO")
    asks = "Tell me the name of the mayor of {}?".format
    write(
        "pool.jsonl",
        [{"logical_form": f"(JOIN (R a.town.mayor) {town}x)", "question": asks(town + "x")} for town in towns],
    )
    write("new.txt", "(JOIN (R a.town.mayor) Oslo)")
    result = cli(f"compile kqg_cot --pool pool.jsonl --k 0 --finetune --lm local/{SMALL_MODEL} --out a/p.json")
    assert "100%" in result.err and "fine-tuned" in result.out
    weights = json.loads(Path("a/p.json").read_text())["learned"]["writer"]["weights"]
    assert str(Path.cwd()) not in Path("a/p.json").read_text()

    load("a/p.json").save("b/p.json")
    assert Path("b", weights, "adapter_model.safetensors").exists()
    cli("predict b/p.json new.txt --out q.jsonl")
    assert read("q.jsonl")[0]["question"] == asks("Oslo")

    server = serve()
    cli(f"predict b/p.json new.txt --out r.jsonl --lm hosted_vllm/{weights} --api-base {server.url}")
    assert list(server.answered) == ["Steps: Oslo [mayor] ?x\nDraft: Who is the mayor of Oslo?\nQuestion:"]
    Path("b", weights).rename("elsewhere")
    assert weights in cli("predict b/p.json new.txt --out s.jsonl", 2).err
