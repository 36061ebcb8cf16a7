"""Our own CSV of facts: writing it, and reading it again after a spreadsheet has saved it."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import dspy

from ..delimited import escaped_cell, unescaped_cell
from ..rows import Row
from .guards import FACT_LISTS, OF_FACT, Fact, read_guards, status, truth
from .ids import plain_id

_COLUMNS = (
    *("subject", "subject_id", "relation", "object", "object_id", "confidence", "prior_only", "sources"),
    *("precision", "known", "withheld", "conflict", "status", "subject_known", "wording", "row"),
)
_OF_LINE = {"status": status, "subject_known": truth, "withheld": truth, "conflict": truth}


def write_csv(rows: Sequence[dspy.Example]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for number, row in enumerate(rows, 1):
        for line in _lines(row):
            cells = line | {"row": number}
            writer.writerow(_cell(cells.get(column)) for column in _COLUMNS)
    # Without the mark, Excel reads UTF-8 as another encoding.
    return "\ufeff" + text.getvalue()


def _lines(row: dspy.Example) -> Iterator[dict[str, Any]]:
    """A line for each fact. A subject with no object keeps a line, which holds its status."""
    shared = {
        "subject": row.subject,
        "subject_id": row.get("subject_id"),
        "relation": row.relation,
        "status": row.get("status"),
        "subject_known": bool(row.get("known")),
    }
    if not shared["status"] and not row.get("is_predicted"):
        shared["status"] = "found" if row.facts else "none"
    if not any(row.get(name) for name in FACT_LISTS):
        yield shared
    for name in FACT_LISTS:
        for fact in row.get(name) or ():
            named = {"object": fact["label"], "object_id": fact["id"], "sources": "; ".join(fact.get("sources", ()))}
            named["wording"] = fact.get("wording")
            guards = {guard: fact.get(guard) for guard in OF_FACT}
            yield shared | named | guards | {"withheld": name == "withheld", "conflict": name == "conflicts"}


def _cell(value: object) -> object:
    return escaped_cell(value) if isinstance(value, str) else value


def is_exported(row: Row) -> bool:
    """Whether a row has columns that only our CSV has. Its cells are then one name each, whatever they look like."""
    return "object" in row.columns and ("prioronly" in row.columns or "subjectknown" in row.columns)


def unescaped(row: Row) -> Row:
    return replace(row, fields={key: unescaped_cell(cell) for key, cell in row.fields.items()})


def line_guards(row: Row, facts: list[Fact]) -> dict[str, Any]:
    """The row's guards, and its facts with theirs, in the list where they belong."""
    strict = is_exported(row)
    marks = read_guards(row, row.fields, _OF_LINE, strict=strict)
    of_fact = read_guards(row, row.fields, OF_FACT, strict=strict)
    if strict:
        of_fact["sources"] = [source.strip() for source in row.text("sources").split(";") if source.strip()]
    if strict and row.text("wording"):
        of_fact["wording"] = row.text("wording")
    home = "facts"
    if marks.get("conflict"):
        home = "conflicts"
    elif marks.get("withheld"):
        home = "withheld"
    fields: dict[str, Any] = {name: [] for name in FACT_LISTS}
    fields[home] = [fact | of_fact for fact in facts]
    fields["known"] = marks.get("subject_known", False)
    fields["is_predicted"] = strict and ("status" not in marks or "confidence" in of_fact)
    if "status" in marks:
        fields["status"] = marks["status"]
    return fields


def exported_fact(row: Row) -> list[Fact]:
    id = plain_id(row.text("objectid"))
    label = row.text("object") or id
    return [{"label": label, "id": id}] if label else []
