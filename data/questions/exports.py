"""Generated questions as training rows for KBQA systems, or as a table."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dspy

from ...errors import UnusableRow
from ...kb.forms import is_sparql, parse
from ...kb.forms.ast import Form
from ..rows import field_key
from .carried import answers_of, carried_field
from .grailqa import grailqa_record
from .notation import query_of
from .qald import qald_record
from .sources import SPARQL_FIELDS
from .spreadsheet import write_csv
from .webqsp import webqsp_record

Record = dict[str, Any]

# What `predict` writes about its own work, which would only widen a table.
_WORKINGS = ("subgraphs", "steps", "alternatives", "rejected", "guessed", "lexicon", "row")


@dataclass(frozen=True)
class Format:
    record: Callable[[dspy.Example, Form], Record]
    """A row in this format. It raises `UnusableRow` with the reason if the format cannot hold the form."""
    text: Callable[[Sequence[Record]], str]


def export_questions(
    rows: Iterable[dspy.Example], format: str, *, with_unsure: bool = False
) -> tuple[str, Counter[str]]:
    """The file's text, with a record for each wording, and how many rows were left out, by reason."""
    records: list[Record] = []
    left_out: Counter[str] = Counter()
    for row in rows:
        if not row.get("question"):
            left_out["they have no question"] += 1
            continue
        if (row.get("status") == "unsure" or row.get("problems")) and not with_unsure:
            left_out["they are unsure or failed the check; correct the lexicon, or pass --unsure"] += 1
            continue
        form = parse(row.logical_form, row.names)
        try:
            records += [FORMATS[format].record(wording, form) for wording in _wordings(row)]
        except UnusableRow as reason:
            left_out[str(reason)] += 1
    return FORMATS[format].text(records), left_out


def default_question_format(out: Path) -> str:
    return "csv" if out.suffix.lower() == ".csv" else "grailqa"


def _wordings(row: dspy.Example) -> list[dspy.Example]:
    alternatives = enumerate(row.get("alternatives") or (), 2)
    return [row, *(row.copy(id=f"{row.id}-{number}", question=question) for number, question in alternatives)]


def _csv_record(row: dspy.Example, form: Form) -> Record:
    record: Record = {"id": row.id, "question": row.question, "names": row.names or None}
    record["status"] = row.get("status") or carried_field(row, "status")
    record["problems"] = row.get("problems")
    answers = answers_of(row)
    if answers is not None:
        record["answers"] = [answer.value for answer in answers]
        record["answer_labels"] = [answer.label for answer in answers]
    if not is_sparql(row.logical_form):
        record["logical_form"] = row.logical_form
    try:
        record["sparql"] = query_of(row, form)
    except UnusableRow:
        record["sparql"] = ""
    said = {*map(field_key, record), *SPARQL_FIELDS, *_WORKINGS, "answer"}
    return record | {name: value for name, value in row.get("carried", {}).items() if field_key(name) not in said}


def _json(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


def _qald_json(records: Sequence[Record]) -> str:
    return _json({"dataset": {"id": "kbprompt"}, "questions": records})


FORMATS = {
    "grailqa": Format(grailqa_record, _json),
    "webqsp": Format(webqsp_record, _json),
    "qald": Format(qald_record, _qald_json),
    "csv": Format(_csv_record, write_csv),
}
