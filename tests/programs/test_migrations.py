"""The files in `tests/saved` were written by released versions. Expected facts are what those versions gave."""

import json

import pytest

from kbprompt.programs import load

from ..conftest import ROOT, write
from ..helpers import POOL, Quiz

SAVED = ROOT / "tests/saved"


def saved(name):
    return json.loads((SAVED / name).read_text("utf-8"))["learned"]


def test_format_1_questions(lm):
    program, old = load(SAVED / "format1-kqg_cot.json"), saved("format1-kqg_cot.json")
    new = program.dump_state()["learned"]
    assert {name for name in old if new.get(name) != old[name]} == {"format", "recipe"}
    assert new["writer"] == {"prompt": "rewrite", "verified": True, "by_similarity": False, "weights": ""}
    [prediction] = program.stream(POOL[:1])
    assert (prediction.question, prediction.status) == ("What films were directed by Akira Kurosawa?", "model")


def test_the_labelled_questions_of_format_1_still_teach_wording(lm):
    state = json.loads((SAVED / "format1-kqg_cot.json").read_text("utf-8"))
    state["learned"]["labelled"] = [
        [f"(JOIN (R a.album.genre) {album})", {}, f"What is the style of {album}?"] for album in ("Low", "Hejira")
    ]
    program = load(write("old.json", json.dumps(state)))
    assert program("(JOIN (R a.album.genre) Blue)").question == "What is the style of Blue?"


def test_format_1_facts_keep_their_state():
    new, old = load(SAVED / "format1-lmkbc.json").dump_state()["learned"], saved("format1-lmkbc.json")
    assert {name for name in old if new.get(name) != old[name]} == {"format", "policies", "combiner", "report"}
    [config], [policy] = new["configs"], old["policies"]
    policy["members"] = [[*member, 0] for member in policy["members"]]
    policy["relation"] |= {"unit": "", "language": ""}
    assert config | policy == config and new["report"] | old["report"] == new["report"]


@pytest.mark.parametrize(
    ("subject", "facts"),
    [
        ("Poland", {"Polish": 0.913, "Wrong 95": 0.413, "Wrong 96": 0.335}),
        ("Hungary", {"Hungarian": 0.525}),
        ("Greece", {"Greek": 0.856}),
        ("Thailand", {"Thai": 0.607}),
    ],
)
def test_format_1_facts_answer_as_they_did(lm, subject, facts):
    prediction = load(SAVED / "format1-lmkbc.json")(subject=subject, relation="CountryHasOfficialLanguage")
    assert {fact.label: fact.confidence for fact in prediction.facts} == pytest.approx(facts, abs=0.07)


def test_format_1_inside_a_parent_with_bootstrapped_demonstrations(lm):
    (quiz := Quiz()).load(SAVED / "format1-parent.json")
    prediction = quiz(subject="Cambodia")
    assert prediction.question == "What are the neighbours of Cambodia?"
    assert prediction.objects[:3] == ["Thailand", "Laos", "Vietnam"]
    assert "Draft: What are the neighbours of Chile?" in lm.engine.prompts[0]
    assert 'countries of Chile?\nAnswer: ["Peru", "Bolivia", "Argentina"]' in lm.engine.prompts[1]
