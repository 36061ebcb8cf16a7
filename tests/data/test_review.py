"""The CSV on its way to a reviewer and back."""

import csv
import io
import json
import random
from pathlib import Path

import pytest

from kbprompt.data import STARTER, as_gold, read_catalogue, read_facts, read_review, reviewed
from kbprompt.data.facts.exports import FORMATS, export_facts
from kbprompt.data.facts.review import has_verdicts
from kbprompt.errors import InputError

from ..conftest import write
from .test_guards import fact, row

EVIDENCE = [
    {"document": "a.pdf", "quote": '=Łódź, "e\u0301"\r\nnext', "start": 3, "end": 20, "page": 2},
    {"document": "B", "quote": "more", "start": 0, "end": 4, "address": "https://example.org/b"},
]
SURE = fact("Sure", "Q11", 0.99, confidence=0.99, evidence=EVIDENCE)
ROWS = [
    row("A", "Q1", "found", [SURE, fact("Shaky", "Q12", 0.6, confidence=0.5, evidence=EVIDENCE[1:])]),
    row("B", "Q2", "found", [fact("Old", "Q21", 1, known=True)], Known=True, Conflicts=[fact("Rival", "Q22", 0.5)]),
    row("C", "Q3", "unknown"),
    row("D", "Q4", "withheld", Withheld=[fact("Held", "Q41", 0.2, confidence=0.2)]),
    row("E", "Q5", "found", [fact("Guess", "Q51", 0.95, confidence=0.7, prior_only=True)]),
]
CATALOGUE = read_catalogue()


@pytest.fixture(autouse=True)
def predictions(isolated):
    write("p.jsonl", ROWS)


def exported(source, format, **options):
    return export_facts(read_facts(source), format, CATALOGUE, **options)


def lines(source="p.jsonl", **options):
    return list(csv.DictReader(io.StringIO(exported(source, "csv", **options).text[1:], newline="")))


def save(table, encoding="utf-8"):
    """In another order, as a spreadsheet would."""
    with Path("r.csv").open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, table[0], delimiter=";")
        writer.writeheader()
        writer.writerows(random.Random(1).sample(table, len(table)))
    return read_facts("r.csv", encoding=encoding)


def judge(**verdicts):
    return save([line | {"verdict": verdicts.get(line["object"], "")} for line in lines()])


def edit(label, **cells):
    return save([line | cells if line["object"] == label else line for line in lines()])


def stated(source="r.csv", **options):
    return [line.split("\t")[2] for line in exported(source, "quickstatements", **options).text.splitlines()]


def labels(facts):
    return [each["label"] for each in facts]


def test_what_most_needs_review_comes_first():
    table = lines()
    assert [line["object"] for line in table] == ["Rival", "Held", "Shaky", "Guess", "Sure", "", "Old"]
    assert {line["verdict"] for line in table} == {""}
    assert (table[4]["quote"], table[4]["document"]) == ('\'=Łódź, "e\u0301" next', "a.pdf, page 2")
    assert table[2]["document"] == "B, https://example.org/b"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_round_trip_restores_rows_order_and_evidence(encoding):
    names = ("subject", "status", "objects", "object_ids", "facts", "withheld", "conflicts", "rejected", "known")
    for back, before in zip(save(lines(), encoding), read_facts("p.jsonl"), strict=True):
        assert [back[name] for name in names] == [before[name] for name in names]


def test_a_csv_of_an_earlier_version_opens():
    new = ("verdict", "quote", "document", "as_exported")
    rows = save([{column: cell for column, cell in line.items() if column not in new} for line in lines()])
    assert [sorted(each.objects) for each in rows] == [["Shaky", "Sure"], ["Old"], [], [], ["Guess"]]
    assert not has_verdicts(rows)
    with pytest.raises(InputError, match="no verdict"):
        read_review("r.csv", CATALOGUE)


@pytest.mark.parametrize("word", ["accept", " Accepted", "Y", "ok", "right", "correct", "TRUE", "WAHR", "1", "✓", "✔️"])
def test_an_accepted_fact_passes_any_floor(word):
    rows = judge(Shaky=word, Rival=word, Held=word, Guess=word)
    assert stated(min_precision=1) == ["Q12", "Q21", "Q22", "Q41", "Q51"]
    assert (rows[3].status, rows[3].withheld, rows[3].facts[0]["verdict"]) == ("found", [], "accepted")
    assert [each.objects for each in as_gold(rows)] == [["Sure", "Shaky"], ["Old", "Rival"], ["Held"], ["Guess"]]
    assert [line["object"] for line in lines("r.csv") if line["verdict"]] == ["Shaky", "Held", "Guess", "Rival"]


@pytest.mark.parametrize("word", ["reject", "Rejected", "no", "N", "wrong", "incorrect", "false", "0", "✗"])
def test_a_rejected_fact_is_stated_nowhere(word):
    rows = judge(Sure=word, Held=word, Guess=word)
    assert [each.status for each in rows] == ["found", "found", "unknown", "unknown", "unknown"]
    assert [labels(each.rejected) for each in rows] == [["Sure"], [], [], ["Held"], ["Guess"]]
    assert [each.objects for each in as_gold(rows)] == [["Shaky"], ["Old"]]
    for format in FORMATS:
        export = exported("r.csv", format, min_precision=0)
        assert not any(name in export.text for name in ("Sure", "Q11", "Held", "Q41", "Guess", "Q51"))
        assert export.left_out["they were rejected in review"] == 3


@pytest.mark.parametrize("word", ["x", "maybe", "?"])
def test_an_unclear_verdict_is_refused(word):
    with pytest.raises(InputError, match=r"r\.csv, row \d: verdict must be accept, reject or empty"):
        judge(Sure=word)


def test_a_correction_replaces_the_fact():
    first = edit("Sure", object="Better", verdict="ok")[0]
    assert first.facts[0] == {"label": "Better", "id": "", "verdict": "accepted"}
    assert labels(first.rejected) == ["Sure"]
    assert reviewed(read_facts("p.jsonl"), read_review("r.csv"))[0].objects == ["Shaky", "Better"]
    assert edit("Sure", object="Better", object_id="Q19", verdict="ok")[0].object_ids == ["Q19", "Q12"]
    assert edit("Sure", object="SURE", verdict="ok")[0].facts[0]["evidence"] == EVIDENCE


def test_a_changed_object_never_keeps_the_old_id_or_quote():
    changed = edit("Sure", object="Better")[0].facts[0]
    assert (changed["id"], changed.get("evidence")) == ("", None)
    assert labels(edit("Sure", object="Better", verdict="no")[0].rejected) == ["Sure"]


def test_added_lines_join_their_subject():
    table = lines()
    copied = table[4] | {"object": "Copied", "verdict": "yes"}
    typed = {"subject": "D", "relation": table[0]["relation"], "object": "Typed", "verdict": "yes"}
    table[5] |= {"object": "Filled", "verdict": "yes"}
    rows = save([*table, copied, typed])
    assert [sorted(each.objects) for each in rows[:4]] == [["Copied", "Shaky", "Sure"], ["Old"], ["Filled"], ["Typed"]]
    assert {each.status for each in rows} == {"found"}
    assert not any(each.rejected for each in rows)


@pytest.mark.parametrize(
    ("label", "saved"),
    [("1938-01-05", "1/5/38"), ("1938-01-05", "05.01.1938"), ("1938-02", "Feb-38"), ("007", "7"), ("Łódź", "?ód?")],
)
def test_a_spreadsheets_respelling_is_no_correction(label, saved):
    write("p.jsonl", [row("A", "Q1", "found", [fact(label, "Q11", 0.5, evidence=EVIDENCE)])])
    (back,) = edit(label, object=saved, verdict="yes")
    assert (back.objects, back.object_ids, back.rejected) == ([label], ["Q11"], [])


def test_verdicts_apply_to_other_predictions():
    judge(Sure="no", Held="yes")
    review = read_review("r.csv", CATALOGUE)
    assert [(each.subject, labels(each.accepted), labels(each.rejected)) for each in review] == [
        ("A", [], ["Sure"]),
        ("D", ["Held"], []),
    ]
    later = [
        row("Renamed", "Q1", "found", [fact("Other name", "Q11", 1)]),
        row("a", "", "found", [fact("sure", None, 1), fact("Sure", "Q18", 1)]),
        row("A", "Q9", "found", [SURE]),
        row("D", "Q4", "none"),
    ]
    write("later.jsonl", later)
    rows = reviewed(read_facts("later.jsonl"), review)
    assert [each.object_ids for each in rows] == [[], ["Q18"], ["Q11"], ["Q41"]]
    assert [each.status for each in rows] == ["unknown", "found", "found", "found"]
    assert stated("p.jsonl", review=review) == ["Q21", "Q41"]


def test_predictions_may_list_rejected_facts():
    write("p.jsonl", [row("A", "Q1", "found", [SURE], Rejected=[SURE]), row("B", "Q2", "none", Rejected=[SURE])])
    assert [each.status for each in read_facts("p.jsonl")] == ["unknown", "unknown"]
    export = exported("p.jsonl", "challenge")
    assert "Sure" not in export.text
    assert export.left_out == {"they were rejected in review": 2}


def test_only_new_facts():
    export = exported("p.jsonl", "challenge", only_new=True)
    assert "Old" not in export.text
    assert export.left_out["they were already known"] == 1
    assert "B" not in [json.loads(line)["SubjectEntity"] for line in export.text.splitlines()]
    assert "Rival" in [line["object"] for line in lines(only_new=True)]
    judge(Rival="yes")
    assert stated(only_new=True) == ["Q11", "Q22"]


def test_damaged_evidence_is_refused():
    with pytest.raises(InputError, match="as_exported"):
        edit("Sure", as_exported='{"label": "Su')
    write("p.jsonl", [row("A", "Q1", "found", [SURE | {"evidence": ["quote"]}])])
    with pytest.raises(InputError, match="evidence must be"):
        read_facts("p.jsonl")


@pytest.mark.parametrize(
    ("relation", "label", "typed", "read"),
    [
        ("LaunchDate", "1987-03-04", "3/4/1987", "1987-03-04"),
        ("LaunchDate", "1987-03-04", "14 March 1987", "1987-03-14"),
        ("Length", "61.5", "61,50", "61.5"),
        ("Length", "61.5", "84", "84"),
    ],
)
def test_dates_and_numbers_are_respelled_or_corrected(relation, label, typed, read):
    catalogue = read_catalogue(STARTER / "ferries.toml")
    write("p.jsonl", [row("A", "Q1", "found", [fact(label, label, 0.5, evidence=EVIDENCE)], relation=relation)])
    save([line | {"object": typed, "verdict": "ok"} for line in lines()])
    (verdicts,) = read_review("r.csv", catalogue)
    assert [(each["label"], each["id"]) for each in verdicts.accepted] == [(read, read)]
    assert ("evidence" in verdicts.accepted[0]) == (read == label) == (not verdicts.rejected)
