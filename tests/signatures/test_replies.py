import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbprompt.kb.labels import fold, label_key
from kbprompt.signatures.replies import Listed, meaning, read_list, settle

from ..conftest import read
from . import hard_replies


@pytest.mark.parametrize(
    ("reply", "labels"),
    [
        (' ["Washington, D.C.", "Earth, Wind & Fire"]', ["Washington, D.C.", "Earth, Wind & Fire"]),
        ("['Côte d'Ivoire', 'Mali']", ["Côte d'Ivoire", "Mali"]),
        ('["José "Pepe" Martínez", "Luis"]', ['José "Pepe" Martínez', "Luis"]),
        ('["Peru", "N/A"]', ["Peru"]),
        ('["黄河"，"渭河"]', ["黄河", "渭河"]),
        ("• Neon • Argon", ["Neon", "Argon"]),
        ('"[\\"Peru\\", \\"Mali\\"]"', ["Peru", "Mali"]),
        ('["Peru"]<|eot_id|><|start_header_id|>assistant<|end_header_id|>', ["Peru"]),
        ("It was built by [Ana Ruiz](https://example.org/a) [2][3].", ["Ana Ruiz"]),
        ('[{"lake": "Onega", "depth": 127}, {"lake": "Saimaa", "depth": 82}]', ["Onega", "Saimaa"]),
        ("[Peru, Bolivia]", ["Peru", "Bolivia"]),
        ('Sure!\n```json\n["Peru", "peru"]\n```', ["Peru"]),
        ("They are:\n- **Peru** - to the north\n- Bolivia\n\nHope that helps.", ["Peru", "Bolivia"]),
        ("1. Peru\n2. Bolivia", ["Peru", "Bolivia"]),
        ("REASONING: not Chad [1].\nANSWER: Martin King, Jr., Peru, and Mali.", ["Martin King, Jr.", "Peru", "Mali"]),
        ('<think>maybe ["Chad"]</think>["Peru"]', ["Peru"]),
        ('["Peru"]\n\nQuestion: and Mali?\nAnswer: ["Niger"]', ["Peru"]),
        ('("Ann", "died in", ["Rome"])\n("Bo", "died in", ["Oslo"])', ["Oslo"]),
        ('["None but the Brave", "C++", "C"]', ["None but the Brave", "C++", "C"]),
        *[(word, []) for word in ("[]", "None", '["N/A"]', '[""]', "ANSWER: None (still alive)", '["No"]')],
    ],
)
def test_whole_replies(reply, labels):
    assert read_list(reply) == Listed(labels)


@pytest.mark.parametrize(
    "reply", ["Unknown", '["Not available"]', "I'm sorry, but I cannot help with that.", "I don't know.", "null"]
)
def test_not_knowing_is_no_vote_for_empty(reply):
    assert read_list(reply) == Listed([], "abstained")


@pytest.mark.parametrize(
    ("reply", "labels"),
    [('["Peru", "Boli', ["Peru"]), ('["Peru", ', ["Peru"]), ("Peru, Boli", ["Peru"]), ("[", []), ("<think>Peru", [])],
)
def test_cut_off_lists_keep_only_whole_items(reply, labels):
    assert read_list(reply, cut_off=True) == Listed(labels, "cut off")


@pytest.mark.parametrize(
    ("reply", "number"),
    [("[12]", "12"), ('["12,500 seats"]', "12500"), ("ANSWER: 1.5 million", "1500000"), ("three", "3"), ("[0]", "0")],
)
def test_numbers(reply, number):
    assert read_list(reply, numbers=True).labels == [number]


@pytest.mark.parametrize("reply", ["", " \n", "...", '["Nobody"]', '["Peru", "Unknown"]', "Peru is in the west."])
def test_what_is_doubtful_is_unparsed(reply):
    assert read_list(reply) == Listed([], "unparsed")


@pytest.mark.parametrize(
    ("reply", "cut_off", "listed"),
    [
        ('{"objects": null}', False, Listed([], "abstained")),
        ('{"objects": []}', False, Listed([])),
        ('{"objects": ["Peru", "Boli', True, Listed(["Peru"], "cut off")),
        ('[{"name": "Peru"}, {"name"', True, Listed(["Peru"], "cut off")),
    ],
)
def test_structured_output(reply, cut_off, listed):
    assert read_list(reply, cut_off=cut_off) == listed


@pytest.mark.parametrize("reply", ["[12", '["12", "1', "It is 35"])
def test_a_number_that_is_cut_off_is_no_number(reply):
    assert read_list(reply, cut_off=True, numbers=True) == Listed([], "cut off")


HARD = [(reply, False, labels) for reply, labels in hard_replies.NAMES]
HARD += [(reply, True, number and [number]) for reply, number in hard_replies.NUMBERS]


@pytest.mark.parametrize(("reply", "numbers", "labels"), HARD)
def test_a_hard_reply_is_read_rightly_or_not_at_all(reply, numbers, labels):
    assert read_list(reply, numbers=numbers) in (Listed(labels), Listed([], "abstained"), Listed([], "unparsed"))


def test_most_hard_replies_are_read_whole():
    readable = [case for case in HARD if case[2] is not None]
    whole = [read_list(reply, numbers=numbers) == Listed(labels) for reply, numbers, labels in readable]
    assert sum(whole) > 0.85 * len(whole)


def test_recorded_labels_are_settled():
    assert settle(["Peru", "", "peru"]) == Listed(["Peru"])
    assert settle(["1.234"], numbers=True) == Listed(["1.234"])
    assert settle(["3", "4"], numbers=True) == Listed([], "unparsed")


LABELS = st.text("ab ,\"'[]\\{}é:", min_size=1, max_size=9).map(lambda text: " ".join(f"X{text}".split()))


@settings(deadline=None)
@given(st.lists(LABELS, unique_by=label_key, max_size=5))
def test_any_json_list_reads_back(labels):
    assert read_list(json.dumps(labels)).labels == labels


PIECES = st.sampled_from(
    [*"[]{}\"',:.*|#()\n -19\\", "\n- ", "1. ", "Peru", " and ", " is ", "null", "```", "e9", "万"]
)


@settings(deadline=None)
@given(st.text() | st.lists(PIECES).map("".join) | st.text("[]\"',\n -1:\\"), st.booleans(), st.booleans())
def test_any_reply_gives_clean_labels(reply, cut_off, numbers):
    for label in read_list(reply, cut_off=cut_off, numbers=numbers).labels:
        assert label == " ".join(label.split()) != ""


def test_real_gpt_replies(data):
    checked = 0
    for row in read(data / "lmkbc/2023/raw_replies.jsonl"):
        listed = read_list(row["text"], cut_off=row["finish_reason"] == "length")
        assert not any(label.startswith(('("', "[")) for label in listed.labels), row["text"]
        plain = re.fullmatch(r'\(".*", ".*", (\[("[^"\\]*"(, |(?=\])))*\])\)', row["text"])
        if plain and listed.labels:
            wanted = {label_key(label) for label in json.loads(plain[1]) if meaning(label) == "object"}
            assert set(map(label_key, listed.labels)) == wanted
            checked += 1
    assert checked > 3900


def test_real_reasoned_replies(data):
    rows = [row for path in (data / "lmkbc/2026/raw_replies").iterdir() for row in read(path)]
    marked = [(row, text) for row in rows for text in row["generations"] if re.search(r"\nANSWER: .+$", text)]
    listed = [read_list(text, numbers=row["Relation"].startswith("has")) for row, text in marked]
    assert len(marked) > 9000
    assert sum(each.status == "whole" for each in listed) > 0.97 * len(marked)
    for (_, text), each in zip(marked, listed, strict=True):
        last = fold(text.rpartition("ANSWER:")[2])
        assert all(label[0].isdigit() or fold(label) in last for label in each.labels), text
