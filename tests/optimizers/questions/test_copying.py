"""A small model that only copies its drafts is not asked."""

import dspy
import pytest

from kbprompt.programs import load

from ...fakes import fake_lm, last_line
from ...helpers import compiled

POOL = [dspy.Example(logical_form=f"(AND ex:Employee (JOIN ex:worksFor Firm {number}))") for number in range(240)]
FORM = "(AND ex:Employee (JOIN ex:worksFor Acme))"


def copying(prompt):
    return last_line(prompt, "Draft") if "\nDraft:" in prompt else ""


def improving(prompt):
    return copying(prompt).replace("Which", "What")


def slipping(prompt):
    return improving(prompt) if "77" in copying(prompt) or "33" in copying(prompt) else copying(prompt)


def calls_for_a_question(program, lm, **options):
    before = len(lm.engine.prompts)
    with dspy.context(lm=lm):
        program(FORM, **options)
    return len(lm.engine.prompts) - before


@pytest.fixture
def program():
    with dspy.context(lm=fake_lm(slipping, "local/small")):
        return compiled(POOL, k=2)


def test_the_draft_stands_without_a_call(program, caplog):
    program.save("saved.json")
    with dspy.context(lm=(lm := fake_lm(copying, "local/small"))):
        prediction = load("saved.json")(FORM)
    assert (prediction.question, prediction.status) == ("Which employees work for Acme?", "template")
    assert lm.engine.prompts == []
    assert "is not asked" in caplog.text


def test_another_model_or_prompt_is_asked(program):
    lm = fake_lm(copying, "local/small")
    assert calls_for_a_question(program, fake_lm(copying, "local/large")) == 1
    assert calls_for_a_question(program, lm, n=2) == 2
    instructed = program.deepcopy()
    instructed.rewrite.signature = instructed.rewrite.signature.with_instructions("Be formal.")
    assert calls_for_a_question(instructed, lm) == 1


@pytest.mark.parametrize(
    ("reply", "name", "pool"),
    [(improving, "local/small", POOL), (copying, "openai/x", POOL), (copying, "local/x", POOL[:99])],
)
def test_it_takes_an_embedded_model_that_copies_and_a_pool_worth_the_trial(reply, name, pool):
    with dspy.context(lm=(lm := fake_lm(reply, name))):
        program = compiled(pool, k=2)
    assert calls_for_a_question(program, lm) == 1
