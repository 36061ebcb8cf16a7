import math

import dspy
import pytest
from dspy.lm15 import TokenLogprob

from kbprompt.data.facts.relations import Relation
from kbprompt.signatures.adapter import Circumstances
from kbprompt.signatures.facts import ListAdapter, ListObjects, list_inputs, read_labels
from kbprompt.signatures.replies import Expected, Listed, read_list

from ..fakes import fake_lm

DATE = Expected("date")
METRES = Expected("number", "metres")
TEXT = Expected("text")
BORN = Relation(name="Born", question="When was {subject} born?", answer="date")
HEIGHT = Relation(name="Height", question="How high is {subject}?", answer="number", unit="metres")


@pytest.mark.parametrize(
    "reply",
    [
        *('["March 14, 1879"]', "[March 14, 1879]", "['14 March 1879']", "[1879-03-14]", '["1879", "1879-03-14"]'),
        *('{"date": "1879-03-14"}', '{"birth_date": "14/03/1879"}', "March 14, 1879", "- March 14, 1879"),
        *("He was born on March 14, 1879.", "Einstein was born on **14 March 1879**, in Ulm.", "Born: 14 March 1879"),
        *("Er wurde am 14. März 1879 geboren.", 'Answer: "March 14, 1879"'),
    ],
)
def test_a_date_is_whole(reply):
    assert read_list(reply, expected=DATE) == Listed(["1879-03-14"])


@pytest.mark.parametrize(
    "reply",
    [
        *('["03/04/1879"]', '["March 14", "1879"]', '["1879", "1880"]', '["Ulm"]', '["c. 1680"]', '["1977-1980"]'),
        *('["3–5 March 1879"]', '["1944-"]', '["the 1980s"]', '["31 February 1879"]', "[14, 3, 1879]", "[1879, 3, 14]"),
        *('["14 Marhc 1879"]', '["1997-98"]', '["1879 March or April"]', '["late 1879"]', '["1879-13-01"]'),
        *("He was born before 1879.", "He was probably born in 1879.", "He was born in 1879 and died in 1955."),
        *(
            "He was not born in 1879.",
            "He was born on 03/04/1879, and baptised in 1880.",
            "It was in 1879 at the latest",
        ),
        *('{"year": 1879, "month": 3}', '{"name": "Ann", "date": "1879"}', '{"month": 1879, "day": 3}'),
    ],
)
def test_a_doubtful_date_is_a_missing_vote(reply):
    assert read_list(reply, expected=DATE) == Listed([], "unparsed")


@pytest.mark.parametrize("expected", [DATE, METRES, TEXT])
def test_placeholders(expected):
    for reply in ("[]", '["None"]', "He is still alive."):
        assert read_list(reply, expected=expected) == Listed([])
    for reply in ("null", '["Unknown"]', "I don't know."):
        assert read_list(reply, expected=expected) == Listed([], "abstained")
    for reply in ('["1879-0', "1879, 18"):
        assert read_list(reply, expected=expected, cut_off=True) == Listed([], "cut off")


@pytest.mark.parametrize(
    "reply",
    [
        *('["29,032 feet"]', "[29,032 ft]", "[8849]", '["8849m"]', '["8,849 m", "29,032 ft"]', "[8,849]"),
        *('{"value": 29032, "unit": "feet"}', "Everest is 29,032 feet tall.", "It is 8,849 metres (29,032 ft)."),
    ],
)
def test_a_quantity_is_converted(reply):
    assert read_list(reply, expected=METRES) == Listed(["8849"])


@pytest.mark.parametrize(
    "reply", ['["5 kg"]', '["5-6 m"]', '["8.849 km"]', '{"value": 5, "unit": "tons"}', "Over 5 m."]
)
def test_a_doubtful_quantity_is_a_missing_vote(reply):
    assert read_list(reply, expected=METRES) == Listed([], "unparsed")


@pytest.mark.parametrize(
    ("reply", "labels"),
    [
        ('["Liberty, equality, fraternity"]', ["Liberty, equality, fraternity"]),
        ("[Liberty, equality, fraternity]", ["Liberty, equality, fraternity"]),
        ("Liberty, equality, fraternity", ["Liberty, equality, fraternity"]),
        ('["The truth is in the details.", "No pain, no gain"]', ["The truth is in the details.", "No pain, no gain"]),
        ('Its motto is "Unity is strength".', ["Unity is strength"]),
        ("- Peace, work\n- Ever forward", ["Peace, work", "Ever forward"]),
        *(("The motto is Ever forward", []), ('["No official motto"]', []), ('["It has no motto"]', [])),
        *(('Its motto is not "Ever forward"', []), ('["<motto>"]', [])),
    ],
)
def test_texts(reply, labels):
    assert read_list(reply, expected=TEXT) == Listed(labels, "whole" if labels else "unparsed")


def test_the_signature_reads_by_the_relation():
    prompts = []
    lm = fake_lm(lambda prompt: prompts.append(prompt) or '["29,032 feet"]')
    with dspy.context(lm=lm, adapter=ListAdapter()):
        ask = dspy.Predict(ListObjects)
        assert ask(question="How high?", **list_inputs(HEIGHT)).objects == ["8849"]
        assert ask(question="How many?", context="", numbers=True).objects == ["29032"]
    assert "in metres." in prompts[0] and "Value" not in prompts[0]


def test_a_date_has_the_probability_of_its_own_tokens():
    tokens = [TokenLogprob(token=token, logprob=-0.5) for token in ('["', "March 14,", " 1879", '"]')]
    parsed = ListAdapter().parse(ListObjects, '["March 14, 1879"]', Circumstances(list_inputs(BORN), False, tokens))
    assert (parsed["objects"], parsed["probabilities"]) == (["1879-03-14"], [math.exp(-1)])


def test_recorded_labels():
    assert read_labels(["March 14, 1879"], BORN) == Listed(["1879-03-14"])
    assert read_labels(["8.849 km"], HEIGHT) == Listed(["8849"])
    assert read_labels(["03/04/1879"], BORN) == Listed([], "unparsed")
