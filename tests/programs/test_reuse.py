import asyncio
import json
import pickle
import subprocess
import sys
from pathlib import Path

import dspy
import pytest
from dspy.utils.exceptions import LMConfigurationError
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kbprompt.data import starter_facts, starter_questions
from kbprompt.errors import InputError
from kbprompt.lm import connect
from kbprompt.metrics import fact_f1, question_rouge
from kbprompt.optimizers import EnsembleSearch, StructureClusteredFewShot
from kbprompt.programs import KQGCoT, load
from kbprompt.programs.questions.state import Demonstration, QuestionState

from ..conftest import write
from ..fakes import fake_lm
from ..helpers import BORDERS, Quiz

ROWS = [row.with_inputs("subject") for row in starter_facts() if row.relation == BORDERS]


def states(quiz):
    return quiz.ask.learned.state, quiz.facts.learned.state


def test_nested_programs_survive_saving_and_copying(lm, writer, ensemble):
    quiz, fresh = Quiz(writer, ensemble), Quiz()
    quiz.save("quiz.json")
    fresh.load("quiz.json")
    assert states(fresh) == states(quiz.deepcopy()) == states(quiz.reset_copy()) == states(quiz) != states(Quiz())
    assert fresh(subject="Chile") == quiz(subject="Chile")


def test_set_lm_wins_and_is_never_saved(lm, writer, ensemble):
    quiz, other = Quiz(writer, ensemble).deepcopy(), fake_lm()
    quiz.set_lm(other)
    assert "Peru" in quiz(subject="Chile").objects
    assert other.engine.prompts and not lm.engine.prompts
    quiz.set_lm(dspy.LM("openai/x", api_key="sk-secret", api_base="http://127.0.0.1:1", extra_headers={"A": "secret"}))
    quiz.save("quiz.json")
    assert "secret" not in Path("quiz.json").read_text() and "127.0" not in Path("quiz.json").read_text()


def test_sync_async_and_bulk_agree(lm, writer, ensemble):
    for program, row in ((writer, starter_questions()[70]), (ensemble, starter_facts()[40])):
        wanted = program(**row.inputs())
        assert (
            asyncio.run(program.acall(**row.inputs())).toDict()
            == next(program.stream([row])).toDict()
            == wanted.toDict()
        )


def test_dspy_evaluate(lm, writer, ensemble):
    assert dspy.Evaluate(devset=ROWS[:8], metric=fact_f1, num_threads=4)(Quiz(writer, ensemble)).score > 70
    assert dspy.Evaluate(devset=starter_questions()[:8], metric=question_rouge)(writer).score > 50


def test_one_of_dspys_optimizers_on_top(lm, writer, ensemble):
    quiz = Quiz(writer, ensemble)
    tuned = dspy.BootstrapFewShot(metric=fact_f1, max_bootstrapped_demos=2).compile(quiz, trainset=ROWS[:6])
    assert states(tuned) == states(quiz)
    added = tuned.ask.rewrite.demos[0]
    tuned.ask.rewrite.signature = tuned.ask.rewrite.signature.with_instructions("Be brief.")
    tuned.save("tuned.json")
    (fresh := Quiz()).load("tuned.json")
    lm.engine.prompts.clear()
    assert "Laos" in fresh(subject="Cambodia").objects
    assert lm.engine.prompts[0].startswith("Be brief.") and f"Question: {added.question}" in lm.engine.prompts[0]


def test_our_optimizers_find_nested_programs(lm):
    quiz = StructureClusteredFewShot(k=2).compile(Quiz(), trainset=starter_questions()[:5])
    quiz = EnsembleSearch(prompts=2).compile(quiz, trainset=ROWS)
    assert len(quiz.ask.learned.state.demonstrations) == 2 and quiz.facts.learned.state.report.rows == 16


def test_a_stock_dspy_lm_serves(serve, ensemble):
    stock = dspy.LM(
        "openai/fake", api_base=serve().url, api_key="none", engine="litellm", model_type="chat", cache=False
    )
    with dspy.context(lm=stock):
        assert "Peru" in ensemble(subject="Chile", relation=BORDERS).objects


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.text(min_size=1), st.text(), st.lists(st.text(), max_size=2))
def test_any_text_survives_save_and_load(name, question, steps):
    program, demo = (
        KQGCoT(),
        Demonstration(logical_form="(JOIN a.b.c m.01)", names={"m.01": name}, question=question, steps=steps),
    )
    program.learned.state = QuestionState(demonstrations=[demo])
    program.save("any.json")
    assert load("any.json").learned.state == program.learned.state


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "upgrade kbprompt"), ({"configs": 3}, "damaged: configs"), ({"program": "x"}, "'x'")],
)
def test_programs_that_cannot_be_read(ensemble, change, message):
    state = ensemble.dump_state()
    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        load(write("bad.json", json.dumps(state | {"learned": state["learned"] | change})))


def test_a_failed_save_keeps_the_old_file(writer, monkeypatch):
    write("program.json", "old")
    monkeypatch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
    with pytest.raises(OSError, match="No space"):
        writer.save("program.json")
    assert [path.read_text() for path in Path().glob("*program.json")] == ["old"]


def modules_after(code):
    script = f"import sys\ntry:\n    {code}\nexcept SystemExit:\n    pass\nprint('\\nloaded', *sys.modules)"
    return (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
        .stdout.rpartition("\nloaded")[2]
        .split()
    )


def test_heavy_imports_wait_until_they_are_needed(serve, writer):
    for arguments in (["--help"], ["predict", "--help"], ["compile", "nothing"]):
        loaded = modules_after(f"from kbprompt.cli import main; main({arguments})")
        assert "typer" in loaded and not {"torch", "litellm", "dspy"} & set(loaded)
    writer.save("writer.json")
    call = (
        "import kbprompt.lm as lm, kbprompt.programs as programs; writer = programs.load('writer.json'); "
        f"writer.set_lm(lm.connect('hosted_vllm/x', api_base='{serve().url}')); "
        "assert writer('(JOIN a.b.c Oslo)').status == 'model'"
    )
    first, cached = modules_after(call), modules_after(call)
    assert "torch" not in first and "litellm" not in cached


def test_copies_share_one_engine(serve):
    program = KQGCoT()
    program.set_lm(connect("hosted_vllm/fake", api_base=serve().url))
    assert program.deepcopy().rewrite.lm.engine is program.rewrite.lm.engine


@pytest.mark.parametrize("connected", [True, False])
def test_a_parents_pickle_holds_no_key_address_or_past_prompt(serve, writer, ensemble, connected):
    url = serve().url
    stock = dspy.LM("openai/x", api_base=url, api_key="sk-secret", engine="litellm", model_type="chat", cache=False)
    lm = connect("hosted_vllm/x", api_base=url) if connected else stock
    quiz = Quiz(writer, ensemble).deepcopy()
    quiz.set_lm(lm)
    quiz.facts.bind(lms={"fake/model": lm})
    wanted = quiz(subject="Zorblatt")
    quiz.save("saved", save_program=True)
    pickled = Path("saved/program.pkl").read_bytes()
    assert [text for text in (b"sk-secret", b"127.0.0.1", b"Zorblatt") if text in pickled] == []
    with dspy.context(lm=lm):
        assert dspy.load("saved", allow_pickle=True)(subject="Zorblatt").toDict() == wanted.toDict()
    assert quiz.ask.rewrite.lm is lm


def test_a_pickled_model_does_not_go_elsewhere_without_its_address(serve):
    restored = pickle.loads(pickle.dumps(connect("openai/mine", api_base=serve().url)))
    with pytest.raises(LMConfigurationError, match="without its address"):
        restored("Hello")


def test_a_child_that_dspy_optimized_is_saved_with_its_parent(lm, writer):
    child = dspy.BootstrapFewShot(question_rouge, max_labeled_demos=0).compile(writer, trainset=starter_questions()[:3])
    Quiz(child).save("quiz.json")
    (fresh := Quiz()).load("quiz.json")
    assert fresh.ask.learned.state == writer.learned.state and len(fresh.ask.rewrite.demos) == 3


def test_streamify_gives_the_whole_prediction(serve, ensemble):
    with dspy.context(lm=connect("hosted_vllm/x", api_base=serve().url)):
        [prediction] = dspy.streamify(ensemble, async_streaming=False)(subject="Zorblatt", relation=BORDERS)
    assert "Something" in prediction.objects
