import dspy
import pytest

from kbprompt.errors import InputError
from kbprompt.programs import KQGCoT
from kbprompt.signatures.adapter import CompactAdapter
from kbprompt.signatures.facts import ListAdapter, ListObjects
from kbprompt.signatures.questions import RewriteDraft

from ..fakes import fake_lm
from ..helpers import BORDERS, FORM, compiled


def test_any_signature_on_a_stock_predictor():
    class Count(dspy.Signature):
        """Count the legs."""

        animal_name: str = dspy.InputField(desc="in the singular")
        legs: int = dspy.OutputField()
        flies: bool = dspy.OutputField()

    predictor = dspy.Predict(Count)
    predictor.demos = [{"animal_name": "cat\nLegs: 9", "legs": 4, "flies": False}, {"unrelated": 1}]
    with dspy.context(lm=(lm := fake_lm(lambda prompt: " 6\nFlies: yes")), adapter=CompactAdapter()):
        assert predictor(animal_name="bee").toDict() == {"legs": 6, "flies": True}
    assert lm.engine.prompts == [
        "Count the legs. Animal name: in the singular. Write a labelled line for each of: Legs, Flies.\n\n"
        "Animal name: cat Legs: 9\nLegs: 4\nFlies: no\n\nAnimal name: bee\nLegs:"
    ]


def test_a_stock_predictor_can_take_the_place_of_ours(lm, writer, ensemble):
    ours = dspy.Module()
    ours.ask, ours.facts = writer, ensemble
    stock = ours.deepcopy()
    stock.ask.rewrite, stock.facts.list_objects = dspy.Predict(RewriteDraft), dspy.Predict(ListObjects)
    answers = [(each.ask(**FORM).toDict(), each.facts("Chile", BORDERS).toDict()) for each in (ours, stock)]
    half = len(lm.engine.prompts) // 2
    assert answers[0] == answers[1] and sorted(lm.engine.prompts[:half]) == sorted(lm.engine.prompts[half:])


@pytest.mark.parametrize("method", ["default", "paper", "random-cot", "standard"])
def test_an_added_input_reaches_a_questions_prompt(lm, method):
    program = compiled(method=method, k=2, labels=2)
    for predictor in program.predictors():
        predictor.signature = predictor.signature.append("audience", dspy.InputField(desc="who will read it"))
    [prediction] = program.stream([dspy.Example(**FORM, audience="children")])
    assert "Blue Lines" in prediction.question
    assert "Audience: who will read it." in lm.engine.prompts[-1] and "\nAudience: children\n" in lm.engine.prompts[-1]


def test_added_fields_reach_a_facts_prompt_and_are_read(ensemble):
    program = ensemble.deepcopy()
    signature = program.list_objects.signature.append("year", dspy.InputField(), int)
    program.list_objects.signature = signature.prepend("reasoning", dspy.OutputField())
    with dspy.context(lm=(lm := fake_lm(lambda prompt: ' Not ["Mali"].\nAnswer: ["Peru"]')), trace=[]):
        objects = program(subject="Chile", relation=BORDERS, year=1990).objects
        assert dspy.settings.trace[0][2].reasoning == 'Not ["Mali"].'
    assert "Peru" in objects and "Mali" not in objects
    assert lm.engine.prompts[0].endswith("\nYear: 1990\nReasoning:")


def test_an_input_that_no_signature_has_is_refused(lm):
    with pytest.raises(InputError, match="takes no 'audience'"):
        KQGCoT()(**FORM, audience="children")


@pytest.mark.parametrize(("reply", "status"), [("1. Ana Ruiz", "cut off"), ("1. Ana Ruiz\n2. Bo Li", "whole")])
def test_a_first_bullet_is_not_taken_for_the_whole_list(reply, status):
    assert ListAdapter().parse(ListObjects, reply)["status"] == status


def test_a_providers_refusal_is_no_question():
    with dspy.context(lm=fake_lm(lambda prompt: "null")):
        assert compiled(method="standard", k=1)(**FORM).status == "fallback"
