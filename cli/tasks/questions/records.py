"""The rows that `predict` and `generate` write for questions, and their summary."""

from collections import Counter
from typing import Any, get_args

import dspy

from ....data.questions.lexicons import toml_value
from ....data.rows import field_key
from ....kb.forms import is_sparql
from ....kb.verbalize.lexicon import Entry
from ....programs.questions.written import Status
from ...console import shares
from ..protocol import Record

BLANK = "blank"
_GUESSED = "guessed "
_NOTED = "noted "
_MOST_LISTED = 30
_FINDINGS = ("alternatives", "problems", "rejected", "notes", "guessed", "lexicon")
_OURS = ("id", "names", "status", "subgraphs", "steps", "row", *_FINDINGS)


def predicted_record(row: dspy.Example, prediction: dspy.Prediction) -> Record:
    steps = prediction["steps"]
    record = {
        "id": row["id"],
        "sparql" if is_sparql(row["logical_form"]) else "logical_form": row["logical_form"],
        "names": row["names"],
        "question": prediction["question"],
        "status": prediction["status"],
        "subgraphs": [step.subgraph for step in steps],
        "steps": [step.subquestion for step in steps[:-1]],
    }
    return record | findings(prediction) | {name: value for name, value in _carried(row).items() if name not in record}


def findings(prediction: dspy.Prediction) -> Record:
    """What a reviewer may need besides the question. A field with nothing in it is left out."""
    found = {name: prediction[name] for name in ("alternatives", "problems", "rejected", "notes")}
    entries: dict[str, Entry] = prediction["entries"]
    found["guessed"] = {id: entry.sentence for id, entry in entries.items() if entry.is_guess}
    # With these, `evaluate` and `report` check the question as it was checked here.
    found["lexicon"] = {
        id: entry.model_dump(mode="json", exclude_defaults=True, exclude={"description"})
        for id, entry in entries.items()
        if entry.source not in ("rule", "built-in")
    }
    return {name: value for name, value in found.items() if value}


def _carried(row: dspy.Example) -> dict[str, Any]:
    """The input's other fields. One with a name of ours gets another, unless it is what an earlier run found."""
    given = dict(row.get("carried") or {})
    is_earlier_run = "row" in given and given.get("status") in get_args(Status)
    carried = {}
    for name, value in given.items():
        if field_key(name) == "question":
            carried["reference"] = given.get("reference", value) if is_earlier_run else value
        elif name not in _OURS:
            carried[name] = value
        elif not is_earlier_run:
            carried[f"input_{name}"] = value
    return carried


def counts_of(record: Record) -> dict[str, int]:
    guessed = [f"{_GUESSED}{toml_value(id)} = {toml_value(text)}" for id, text in record.get("guessed", {}).items()]
    noted = [f"{_NOTED}{note}" for note in record.get("notes", ())]
    return {record["status"]: 1, BLANK: "" in record.get("rejected", ()), **dict.fromkeys([*guessed, *noted], 1)}


def summary_of(counts: Counter[str]) -> str:
    statuses = {status: count for status, count in counts.items() if status in get_args(Status)}
    lines = [f"Written by: {shares(statuses)}"]
    lines += [f"Note on {count:,} rows: {note}" for note, count in _marked(counts, _NOTED)[:_MOST_LISTED]]
    guessed = _marked(counts, _GUESSED)
    if guessed:
        lines.append(f"Relations worded from their names alone: {len(guessed):,}. Correct any in a --lexicon file:")
        lines += [f"  {line}" for line, _ in guessed[:_MOST_LISTED]]
    if len(guessed) > _MOST_LISTED:
        lines.append(f"  and {len(guessed) - _MOST_LISTED:,} more, in the rows' `guessed`")
    return "\n".join(lines)


def _marked(counts: Counter[str], mark: str) -> list[tuple[str, int]]:
    return [(key.removeprefix(mark), count) for key, count in counts.most_common() if key.startswith(mark)]
