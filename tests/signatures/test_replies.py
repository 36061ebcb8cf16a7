import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbprompt.kb.labels import label_key
from kbprompt.signatures.replies import Listed, meaning, read_list

from ..conftest import read


@pytest.mark.parametrize(
    ("reply", "labels"),
    [
        (' ["Washington, D.C.", "Earth, Wind & Fire"]', ["Washington, D.C.", "Earth, Wind & Fire"]),
        ("['Côte d'Ivoire', 'Mali']", ["Côte d'Ivoire", "Mali"]),
        ('["José "Pepe" Martínez", "Luis"]', ['José "Pepe" Martínez', "Luis"]),
        ("[Peru, Bolivia]", ["Peru", "Bolivia"]),
        ('Sure!\n```json\n["Peru", "peru"]\n```', ["Peru"]),
        ("They are:\n- **Peru** - to the north\n- Bolivia\n\nHope that helps.", ["Peru", "Bolivia"]),
        ("1. Peru\n2. Bolivia", ["Peru", "Bolivia"]),
        ("REASONING: not Chad [1].\nANSWER: Martin King, Jr., Peru, and Mali.", ["Martin King, Jr.", "Peru", "Mali"]),
        ('<think>maybe ["Chad"]</think>["Peru"]', ["Peru"]),
        ('["Peru"]\n\nQuestion: and Mali?\nAnswer: ["Niger"]', ["Peru"]),
        ('("Ann", "died in", ["Rome"])\n("Bo", "died in", ["Oslo"])', ["Oslo"]),
        ('["None but the Brave", "C++", "C"]', ["None but the Brave", "C++", "C"]),
        *[(word, []) for word in ("[]", "None", '["N/A"]', '[""]', "ANSWER: None (still alive)", "[null]")],
    ],
)
def test_whole_replies(reply, labels):
    assert read_list(reply) == Listed(labels)


@pytest.mark.parametrize(
    "reply", ["Unknown", '["Not available"]', "I'm sorry, but I cannot help with that.", "I don't know.", ""]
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


LABELS = st.text("ab ,\"'[]\\{}é:", min_size=1, max_size=9).map(lambda text: " ".join(f"X{text}".split()))


@given(st.lists(LABELS, unique_by=label_key, max_size=5))
def test_any_json_list_reads_back(labels):
    assert read_list(json.dumps(labels)).labels == labels


@given(st.text() | st.text("[]\"',\n -1:\\"), st.booleans(), st.booleans())
def test_any_reply_gives_clean_labels(reply, cut_off, numbers):
    for label in read_list(reply, cut_off=cut_off, numbers=numbers).labels:
        assert label == " ".join(label.split()) != ""


def test_real_gpt_replies(data):
    checked = 0
    for row in read(data / "lmkbc/2023/raw_replies.jsonl"):
        listed = read_list(row["text"], cut_off=row["finish_reason"] == "length")
        assert not any(label.startswith(('("', "[")) for label in listed.labels), row["text"]
        if plain := re.fullmatch(r'\(".*", ".*", (\[("[^"\\]*"(, |(?=\])))*\])\)', row["text"]):
            wanted = {label_key(label) for label in json.loads(plain[1]) if meaning(label) == "object"}
            assert set(map(label_key, listed.labels)) == wanted
            checked += 1
    assert checked > 5000


def test_real_reasoned_replies(data):
    rows = [row for path in (data / "lmkbc/2026/raw_replies").iterdir() for row in read(path)]
    marked = [(row, text) for row in rows for text in row["generations"] if re.search(r"\nANSWER: .+$", text)]
    listed = [read_list(text, numbers=row["Relation"].startswith("has")) for row, text in marked]
    assert len(marked) > 9000
    assert sum(each.status == "whole" for each in listed) > 0.98 * len(marked)
    for (_, text), each in zip(marked, listed, strict=True):
        last = label_key(text.rpartition("ANSWER:")[2])
        assert all(label[0].isdigit() or label_key(label).rstrip("+#") in last for label in each.labels), text
