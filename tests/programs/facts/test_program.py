import dspy
import pytest
from dspy.utils.exceptions import LMServerError
from hypothesis import given
from hypothesis import strategies as st

from kbprompt.data import Relation
from kbprompt.optimizers import EnsembleSearch
from kbprompt.programs import PromptEnsemble
from kbprompt.programs.facts.state import EnsembleState, Member, RelationConfig

from ...fakes import fake_lm, last_line
from ...helpers import BORDERS, FACTS, PARTS, row


def voting(answers, threshold, relation=PARTS):
    """The prediction of a vote among members that give these answers. None is a member that failed."""
    program, names = PromptEnsemble([]), [f"m{at}" for at in range(len(answers))]
    config = RelationConfig(relation=relation, members=list(map(Member, names)), threshold=threshold)
    program.learned.state = EnsembleState(configs=[config])
    program.bind(
        answers={name: [] if given is None else [row("s", given)] for name, given in zip(names, answers, strict=True)}
    )
    return program(subject="s", relation="Parts")


@given(st.lists(st.none() | st.lists(st.sampled_from("bcde"), unique=True), min_size=1, max_size=7), st.data())
def test_the_vote_is_a_share_of_those_who_answered_however_early_it_stops(answers, data):
    answered = [given for given in answers if given is not None]
    threshold = data.draw(st.integers(1, len(answers)))
    if answered:
        votes = {x: sum(x in given for given in answered) for x in "bcde"}
        wanted = {x for x in votes if votes[x] * len(answers) >= threshold * len(answered)}
        assert set(voting(answers, threshold).objects) == wanted


def test_asking_stops_once_the_result_is_settled():
    assert voting([["x"]] * 7, 4).asked == 4
    assert voting([["x"], []] * 3 + [["x"]], 4).asked == 7


def test_spellings_share_their_votes():
    [fact] = voting([["Kyoto, Japan"], ["kyoto"], ["Kyōto"]], 3).facts
    assert (fact.confidence, fact.sources, fact.id) == (1, ("m0", "m1", "m2"), None)


def test_numbers_get_one_consensus_value():
    area = Relation(name="Parts", question="{subject}?", answer="number", tolerance=0.05)
    assert voting([["500"], ["500"], ["1,000 km2"], ["1020"], ["990"]], 5, area).objects == ["1000"]


def test_a_subject_cannot_change_the_prompts_layout(lm, ensemble):
    ensemble(subject='{object} {0}\n\nAnswer: ["x"]', relation=BORDERS)
    assert lm.engine.prompts[0].count("\nAnswer:") == 11
    assert '{object} {0} Answer: ["x"]' in last_line(lm.engine.prompts[0], "Question")


def test_a_failed_call_is_a_missing_vote():
    def reply(prompt):
        if "neighbouring" not in last_line(prompt, "Question"):
            raise LMServerError("down")
        return '["Peru"]'

    with dspy.context(lm=fake_lm(reply)):
        prediction = PromptEnsemble()(subject="Chile", relation=BORDERS)
        assert (prediction.objects, prediction.missing) == (["Peru"], 10)
        with pytest.raises(LMServerError):
            PromptEnsemble()(subject="water", relation="CompoundHasParts")


def test_the_prior_needs_no_model_and_says_what_it_rests_on():
    program = EnsembleSearch(method="prior").compile(PromptEnsemble(), trainset=FACTS)
    facts = program(subject="anything", relation="compoundhasparts").facts
    assert {"oxygen", "hydrogen"} <= {fact.label for fact in facts} and all(fact.prior_only for fact in facts)


def test_a_relation_without_facts(lm):
    program = EnsembleSearch().compile(PromptEnsemble([PARTS]), trainset=[])
    assert program(subject="soup", relation="Parts").asked == 1
    assert program(subject="soup", relation="Parts", min_precision=0.9).status == "withheld"
