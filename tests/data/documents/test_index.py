"""Keeping the index in step with the files, and finding passages in it."""

import copy
import json
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import dspy
import pytest

from kbprompt.data import (
    STARTER,
    DocumentIndex,
    Passage,
    Retriever,
    SearchRetriever,
    read_catalogue,
    read_documents,
    read_facts,
)
from kbprompt.data.documents import updating
from kbprompt.data.facts.readers import stream_subjects
from kbprompt.errors import InputError

ATLAS = {
    "South Sudan": "Land boundaries: border countries: Sudan, Kenya.",
    "Egypt": "Which countries border Sudan? Egypt is one of the countries that border Sudan.",
    "Sudan": "A large state.\n\nClimate: dry.\n\nLand boundaries: border countries: Chad, Egypt.",
    "Nigeria": "Nigeria's capital is Abuja.",
    "Côte d’Ivoire": "Its capital is Yamoussoukro.",
    "Notes": "Dune is long.\n\nDune was written in 1965.\n\n東京都は日本の首都です。\n\nNEAR AND OR is a song.",
}


def write_atlas(documents=ATLAS):
    lines = (json.dumps({"title": title, "text": text}) + "\n" for title, text in documents.items())
    Path("atlas.jsonl").write_text("".join(lines))


def opened(paths="atlas.jsonl", **options):
    return DocumentIndex(paths, cache_dir="kept", **options)


def found(index, subject, question="", k=9):
    return [passage.text for passage in index.retrieve(subject, question, k)]


def index_file():
    (file,) = Path("kept/documents").glob("*.sqlite")
    return file


@pytest.fixture(autouse=True)
def atlas(isolated):
    write_atlas()


def test_the_subjects_own_document_comes_first():
    passages = opened().retrieve("Sudan", "Which countries border Sudan?", 9)
    assert passages[0] == Passage("Land boundaries: border countries: Chad, Egypt.", "Sudan", 31, "Sudan")
    assert [passage.document for passage in passages[:3]] == ["Sudan"] * 3
    assert {passage.document for passage in passages[3:]} == {"South Sudan", "Egypt"}


@pytest.mark.parametrize(
    ("subject", "question", "first"),
    [
        ("Sudan", "Who rules Sudan?", ["A large state."]),
        ("Dune", "Who wrote Dune?", ["Dune was written in 1965."]),
        ("COTE D'IVOIRE", "", ["Its capital is Yamoussoukro."]),
        ("The Nigeria (country)", "", ["Nigeria's capital is Abuja."]),
        ("東京", "東京はどこ？", ["東京都は日本の首都です。"]),
        ('NEAR("AND" OR*', 'text: "( ^ \0 \ud800', ["NEAR AND OR is a song."]),
        ("Niger", "What is the capital of Niger?", []),
        ("Dunes", "", []),
        ("Sudan South", "", []),
        ("京東", "", []),
        ('"', "Sudan", []),
        ("", "", []),
    ],
)
def test_the_subject_is_a_phrase(subject, question, first):
    assert found(opened(), subject, question, 1) == first


def test_a_common_subject_finds_its_best_passages():
    crowd = {f"Vey {number}": "It lies on Vey." for number in range(300)}
    write_atlas(crowd | {"Vey (island)": "Sheep graze.\n\n" * 300 + "The anthem is short."})
    assert found(opened(), "Vey", "What is the anthem of Vey?", 1) == ["The anthem is short."]
    assert len(found(opened(), "Vey", k=500)) == 500


def test_only_what_changed_is_indexed_again():
    first = opened()
    assert (first.documents, first.changed) == (6, 6)
    write_atlas(dict(reversed(ATLAS.items())))
    assert (opened().changed, opened().digest) == (0, first.digest)
    write_atlas({"Sudan": "Changed.", "Nigeria": ATLAS["Nigeria"]})
    later = opened()
    assert (later.documents, later.changed) == (2, 1)
    assert later.digest == opened(cache=False).digest != first.digest
    assert found(later, "Sudan") == ["Changed."]
    assert len(found(first, "Sudan")) == 5


def test_files_come_and_go_and_are_named_as_given(monkeypatch):
    Path("d").mkdir()
    Path("d/tern.txt").write_text("She is red.")
    Path("d/gull.txt").write_text("She is blue.")
    opened("d")
    Path("d/gull.txt").unlink()
    monkeypatch.setattr(updating, "read_file", None)
    index = opened(Path("d").absolute())
    assert (index.documents, index.changed, found(index, "gull")) == (1, 0, [])
    assert index.retrieve("Tern", "", 1)[0].document == str(Path("d/tern.txt").absolute())


def test_another_encoding_reads_the_file_again():
    Path("a.txt").write_bytes("Málaga is a port.".encode("cp1252"))
    assert opened(["atlas.jsonl", "a.txt"]).problems
    index = opened(["a.txt", "atlas.jsonl"], encoding="cp1252")
    assert (index.problems, index.changed, found(index, "Malaga")) == ([], 1, ["Málaga is a port."])


def test_without_the_cache_nothing_is_kept():
    assert opened(cache=False).documents == 6
    assert not Path("kept").exists()


def test_damage_to_any_page_is_repaired():
    expected = found(opened(), "Sudan", "border")
    sound = index_file().read_bytes()
    for start in range(0, len(sound), 4096):
        index_file().write_bytes(sound[:start] + b"\xaa" * 4096 + sound[start + 4096 :])
        assert found(opened(), "Sudan", "border") == expected


def test_a_read_only_cache_is_still_read(monkeypatch, caplog):
    opened()
    write_atlas(ATLAS | {"Vey": "An island."})
    # File modes would not stop root.
    monkeypatch.setattr("filelock.FileLock", Mock(side_effect=PermissionError(13, "Permission denied")))
    index = opened()
    assert (index.changed, found(index, "Vey")) == (1, ["An island."])
    assert "cannot write to the cache" in caplog.text


def test_a_cache_that_cannot_be_made_is_done_without(caplog):
    Path("kept").touch()
    assert opened().documents == 6
    assert "cannot write to the cache" in caplog.text


def started(prelude=""):
    script = f"from kbprompt.data import *\n{prelude}\nprint(DocumentIndex('atlas.jsonl', cache_dir='kept').changed)"
    return subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE)


def test_a_killed_run_is_taken_up():
    prelude = """import os
from kbprompt.data.documents import store, updating
updating._SECONDS_PER_COMMIT = -1
split = store.split
store.split = lambda document: os.kill(os.getpid(), 9) if document.name == "Sudan" else split(document)"""
    with started(prelude) as killed:
        assert killed.wait() == -signal.SIGKILL
    index = opened()
    assert (index.changed, index.digest) == (4, opened(cache=False).digest)


def test_two_processes_share_the_work():
    write_atlas({f"Ship {number}": "She sails." for number in range(3000)})
    assert sorted(int(process.communicate()[0]) for process in [started(), started()]) == [0, 3000]


def test_threads_copies_and_pickles():
    index = opened()
    assert isinstance(index, Retriever)
    assert copy.deepcopy(index) is index
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: found(index, "Sudan", "border"), range(50)))
    assert results == [found(pickle.loads(pickle.dumps(index)), "Sudan", "border")] * 50


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        (dspy.Prediction(passages=["a", "", "b", "c"], indices=[1, 2, 3, 4]), [Passage("a"), Passage("b")]),
        ([{"text": "a", "long_text": "T | a", "pid": 1}], [Passage("T | a")]),
        ([{"text": "a", "title": "T", "url": "u"}], [Passage("a", "T", 0, "T", None, "u")]),
        (iter([Passage("a", "d", 5)]), [Passage("a", "d", 5)]),
        ("one", [Passage("one")]),
        (None, []),
    ],
)
def test_a_search_of_the_users_own(results, expected):
    assert SearchRetriever(lambda query: results).retrieve("Vey", "Where is Vey?", 2) == expected


def test_a_dspy_retriever_is_told_how_many():
    with dspy.context(rm=lambda query, k: [dspy.Prediction(long_text=f"{query} {k}")]):
        assert SearchRetriever(dspy.Retrieve()).retrieve("Vey", "Where?", 7) == [Passage("Vey Where? 7")]
    with pytest.raises(InputError, match="a search result must be"):
        SearchRetriever(lambda query: [{"body": "a"}]).retrieve("Vey", "", 1)


def test_the_starter_documents_answer_the_starter_questions():
    catalogue = read_catalogue(STARTER / "ferries.toml")
    index = opened(STARTER / "ferries")
    texts = {document.name: document.text for document in read_documents(STARTER / "ferries")}
    assert (index.documents, index.problems) == (31, [])
    known = read_facts(STARTER / "ferries_known.csv", catalogue=catalogue)
    for row in [*known, *stream_subjects(STARTER / "ferries_new.csv", catalogue=catalogue)]:
        relation = catalogue[row.relation]
        passages = index.retrieve(row.subject, relation.ask(relation.question, row.subject), 3)
        assert bool(passages) == (row.subject != "Foxglove Wake")
        assert all(texts[each.document][each.start :].startswith(each.text) for each in passages)
        text = " ".join(passage.text for passage in passages)
        for label in row.get("objects", ()):
            if relation.is_literal:
                assert any(relation.supports(value.label, label) for value in relation.find(text))
            else:
                assert label in text
