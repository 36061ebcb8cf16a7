"""The precision floor of `export`, and the guards on their way through CSV."""

import csv
import json
import re
from pathlib import Path

import pytest

from kbprompt.data import as_gold, read_facts
from kbprompt.programs import load

from ..conftest import read, write

BORDERS = "CountryBordersCountry"


def fact(label, id, precision, **guards):
    usual = {"confidence": 0.975, "sources": ["m#0", "m#1"], "prior_only": False, "known": False}
    return {"label": label, "id": id, "precision": precision} | usual | guards


def row(subject, id, status, facts=(), relation=BORDERS, **fields):
    return {
        "SubjectEntity": subject,
        "SubjectEntityID": id,
        "Relation": relation,
        "ObjectEntities": [each["label"] for each in facts],
        "ObjectEntitiesID": [each["id"] for each in facts if each["id"]],
        "Facts": list(facts),
        "Status": status,
        "Known": False,
    } | fields


ROWS = [
    row("=Sure", "Q1", "found", [fact("-a; b", "Q11", 0.9), fact("'@b", "Q12", 0.625), fact("N/A", None, 0.95)]),
    row("Known", "Q2", "found", [fact("c", "Q21", 1, known=True)], Known=True, Conflicts=[fact("d", "Q22", 0.99)]),
    row("Held", "Q3", "withheld", Withheld=[fact("e", "Q31", 0.92), fact("[f]", "Q32", 0)]),
    row("Refused", "Q4", "unknown"),
    row("Island", "Q5", "none", Known=True),
    row("Guess", "Q6", "found", [fact("g", "Q61", 0.95, prior_only=True, sources=[])]),
    row("Small", "Q7", "found", [fact("38.636", "38.636", 0.95)], relation="hasArea"),
    row("Small", "Q7", "found", [fact("-2", "-2", 0.5)], relation="hasArea"),
]


@pytest.fixture(autouse=True)
def predictions(isolated):
    write("p.jsonl", ROWS)


def exported(cli, source="p.jsonl", options=""):
    err = cli(f"export {source} --out facts.qs {options}").err
    return [line.split("\t")[2] for line in Path("facts.qs").read_text().splitlines()], err


def resave(delimiter, mark, true, false):
    def saved(cell):
        number = cell.replace(".", mark) if re.fullmatch(r"[\d.]+", cell) else cell
        return {"True": true, "False": false}.get(cell, number)

    with Path("p.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = [list(map(saved, line)) for line in csv.reader(file)]
    with Path("p.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(lines)


def test_the_floor_is_nine_tenths_unless_given(cli):
    objects, err = exported(cli)
    assert objects == ["Q11", "Q21", "Q31", "38.636U712226"]
    assert "3 facts: their precision is below --min-precision 0.9" in err
    assert "1 facts: they contradict a known fact" in err and "confidence" not in err
    assert exported(cli, options="--min-precision 1")[0] == ["Q21"]
    assert exported(cli, options="--min-precision 0")[0][:5] == ["Q11", "Q12", "Q21", "Q31", "Q32"]


def test_an_older_file_is_judged_by_confidence_and_the_users_table_passes(cli):
    facts = [{"label": "a", "id": "Q11", "confidence": 0.9}, {"label": "b", "id": "Q12", "confidence": 0.89}]
    objects, err = exported(cli, write("old.jsonl", [row("S", "Q1", None, facts)]))
    assert objects == ["Q11"] and "judged by their confidence" in err
    own = write("own.csv", f"subject,subject_id,relation,object,object_id,status\nS,wd:Q1,{BORDERS},a,Q11,checked")
    assert exported(cli, own) == (["Q11"], "")


def test_the_challenge_and_csv_have_a_floor_only_if_given(cli):
    assert "2 facts: `predict` withheld them" in cli("export p.jsonl --out all.jsonl").err
    assert [each["ObjectEntities"] for each in read("all.jsonl")] == [each["ObjectEntities"] for each in ROWS]
    cli("export p.jsonl --out sure.jsonl --min-precision 0.9")
    assert [each["ObjectEntitiesID"] for each in read("sure.jsonl")][:3] == [["Q11"], ["Q21"], ["Q31"]]
    cli("export p.jsonl --out sure.csv --min-precision 0.99")
    assert [each.subject for each in as_gold(read_facts("sure.csv"))] == ["Known", "Island"]


@pytest.mark.parametrize(
    "locale",
    [(",", ".", "True", "False"), (",", ".", "TRUE", "FALSE"), (";", ",", "WAHR", "FALSCH"), (",", ",", "1", "0")],
)
def test_guards_survive_csv(cli, locale):
    cli("export p.jsonl --out p.csv")
    resave(*locale)
    fields = ("subject", "subject_id", "objects", "object_ids", "status", "known", "facts", "withheld", "conflicts")
    before, after = ([[each[name] for name in fields] for each in read_facts(path)] for path in ("p.jsonl", "p.csv"))
    assert after == before
    assert exported(cli, "p.csv") == exported(cli)
    write("gold.jsonl", [each | {"ObjectEntitiesID": each["ObjectEntitiesID"][:1]} for each in read("p.jsonl")])
    cli("export gold.jsonl --out plain.jsonl")
    for match in ("id", "label"):
        scores = [cli(f"evaluate {name} plain.jsonl --json --match {match}").out for name in ("p.jsonl", "p.csv")]
        assert json.loads(scores[0]) == json.loads(scores[1])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("0.625", "high", "row 4: precision must be a number"), (",38.636,,", ",1.23457E+11,,", "has rounded")],
)
def test_a_damaged_cell_is_refused(cli, old, new, message):
    cli("export p.jsonl --out p.csv")
    write("p.csv", Path("p.csv").read_text("utf-8").replace(old, new))
    assert message in cli("export p.csv --out facts.qs", 2).err


@pytest.mark.parametrize("name", ["p.jsonl", "p.csv"])
def test_unknown_and_withheld_rows_are_no_known_facts(cli, name):
    cli("export p.jsonl --out p.csv")
    assert "Left out 3 rows" in cli(f"optimize lmkbc --method prior --train {name} --out program.json").err
    state = json.dumps(load("program.json").dump_state())
    assert "Island" in state and not any(subject in state for subject in ("Held", "Refused", "Guess"))
    assert json.loads(cli(f"evaluate p.jsonl {name} --json").out)["f1"] == 1


def test_an_empty_row_of_an_older_file_does_not_say_none(cli):
    cli(f"export {write('old.jsonl', [row('S', 'Q1', None)])} --out old.csv")
    assert as_gold(read_facts("old.jsonl")) == as_gold(read_facts("old.csv")) == []
