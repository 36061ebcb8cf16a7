"""DSPy's own optimizers on both programs, with models that do better under a better prompt."""

import json
import re

import dspy
import pytest

from kbprompt.data import Relation
from kbprompt.metrics import fact_f1, question_rouge
from kbprompt.optimizers import EnsembleSearch
from kbprompt.programs import KQGCoT, PromptEnsemble

from ..fakes import fake_lm, last_line
from ..helpers import FACTS, FORM, POOL, compiled, row

ADVICE = "Mind the details."
TOWNS = [
    dspy.Example(
        logical_form=f"(AND geo.town (JOIN geo.town.mayor Mayor {letter}x))",
        question=f"Mayor {letter}x is mayor of what town?",
    ).with_inputs("logical_form")
    for letter in "BCDFGHJK"
]
SOUPS = [row(f"soup {letter}", [f"herb {letter}"]) for letter in "bcdfghjk"]


def teachable(prompt):
    """Careless, unless it is advised or is shown a right example."""
    *blocks, query = prompt.split("\n\n")
    if query.startswith("Steps:"):
        name = re.search(r"Mayor \w+", query)[0]
        is_taught = ADVICE in prompt or any("of what town?" in block for block in blocks)
        return f"{name} is mayor of what town?" if is_taught else "Which town is it?"
    is_taught = ADVICE in prompt or any('["herb' in block for block in blocks)
    return json.dumps([f"herb {re.search(r'soup (.)', query)[1]}" if is_taught else "salt"])


def adviser(prompt):
    """Proposes the advice, in JSON for GEPA and under the tag that MIPROv2 asks for."""
    if "new_instruction" in prompt:
        return json.dumps({"new_instruction": ADVICE})
    outputs = ("observations", "summary", "program_description", "module_description", "proposed_instruction")
    asked = max(outputs, key=lambda name: prompt.rfind(f"<{name}>"))
    return f"<{asked}>{ADVICE}</{asked}>"


def ensemble():
    return PromptEnsemble([Relation(name="Parts", question="What is in {subject}?", paraphrases=["And {subject}?"])])


@pytest.fixture(params=[(KQGCoT, TOWNS, question_rouge), (ensemble, SOUPS, fact_f1)], ids=["questions", "facts"])
def task(request):
    make, rows, metric = request.param
    with dspy.context(lm=fake_lm(teachable)):
        yield make(), rows, metric


def assert_improved(before, after, rows, metric):
    evaluate = dspy.Evaluate(devset=rows[6:], metric=metric, num_threads=1)
    assert evaluate(before).score < 70 and evaluate(after).score == 100


def test_labeled_few_shot(task):
    program, rows, metric = task
    assert_improved(program, dspy.LabeledFewShot(k=2).compile(program, trainset=rows[:6]), rows, metric)


def test_bootstrap_few_shot(task):
    program, rows, metric = task
    teacher = {"lm": fake_lm(lambda prompt: teachable(f"{ADVICE} {prompt}"))}
    optimizer = dspy.BootstrapFewShot(metric, teacher_settings=teacher, max_labeled_demos=0)
    assert_improved(program, optimizer.compile(program, trainset=rows[:6]), rows, metric)


def test_miprov2(task):
    program, rows, metric = task
    optimizer = dspy.MIPROv2(metric, prompt_model=fake_lm(adviser), auto=None, num_candidates=3, num_threads=1)
    tuned = optimizer.compile(
        program, trainset=rows[:6], num_trials=6, max_bootstrapped_demos=0, max_labeled_demos=0, minibatch=False
    )
    assert tuned.predictors()[0].signature.instructions == ADVICE
    assert_improved(program, tuned, rows, metric)


def test_gepa_reflects_on_the_checks_findings(task):
    program, rows, metric = task
    reflection = fake_lm(adviser)
    optimizer = dspy.GEPA(metric, max_metric_calls=30, reflection_lm=reflection, num_threads=1)
    assert_improved(program, optimizer.compile(program, trainset=rows[:6]), rows, metric)
    findings = r"Which town is it.*it lacks .*Mayor" if metric is question_rouge else r"Wrong: salt\. Missed: herb"
    assert re.search(findings, reflection.engine.prompts[0])


def test_our_metrics_bootstrap_no_failure(task):
    program, rows, metric = task
    tuned = dspy.BootstrapFewShot(metric, max_labeled_demos=0).compile(program, trainset=rows)
    assert tuned.predictors()[0].demos == []


@pytest.mark.parametrize("method", ["default", "paper"])
def test_no_metric_bootstraps_a_rejected_question(method):
    with dspy.context(lm=fake_lm(lambda prompt: "Subquestion1: Which town is it?")):
        program = compiled(TOWNS, method=method, k=0, labels=0)
        tuned = dspy.BootstrapFewShot(max_labeled_demos=0).compile(program, trainset=TOWNS[:1])
    [demo] = [*tuned.rewrite.demos, *tuned.reason.demos]
    assert demo.question.endswith(" have Mayor Bx as their mayor?")


def test_no_metric_bootstraps_an_outvoted_object():
    def reply(prompt):
        return '["herb b", "glue"]' if last_line(prompt, "Question").startswith("What") else '["herb b"]'

    with dspy.context(lm=fake_lm(reply)):
        tuned = dspy.BootstrapFewShot(max_labeled_demos=0).compile(ensemble(), trainset=SOUPS[:1])
    assert [demo.objects for demo in tuned.list_objects.demos] == [["herb b"]]


def test_a_labelled_row_is_not_its_own_example(task):
    program, rows, metric = task
    tuned = dspy.LabeledFewShot(k=1).compile(program, trainset=rows[:1])
    assert metric(rows[0], tuned(**rows[0].inputs())) < 0.7


def test_labelled_rows_reach_the_papers_prompt(lm):
    dspy.LabeledFewShot(k=1).compile(compiled(method="paper", k=1), trainset=TOWNS[:1])(**FORM)
    assert "Subquestion2: Mayor Bx is mayor of what town?" in lm.engine.prompts[-1]


def test_demonstrations_that_cannot_be_shown_say_why(lm, caplog):
    def labelled(program, rows):
        return dspy.LabeledFewShot(k=2).compile(program, trainset=rows)

    labelled(compiled(method="template"), POOL)(**FORM)
    labelled(KQGCoT(), [TOWNS[0].copy(question="Which town is it?")])(**FORM)
    labelled(ensemble(), FACTS)(subject="soup", relation="Parts")
    labelled(EnsembleSearch(method="prior").compile(ensemble(), trainset=SOUPS), SOUPS)("soup", "Parts")
    reasons = ["`template` calls no model", "passes the check", "no demonstration is shown", "Parts calls no model"]
    assert [reason for reason in reasons if reason not in caplog.text] == []
