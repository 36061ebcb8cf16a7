"""Our own CSV of facts: writing it, and reading it again after a spreadsheet has saved it."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import dspy

from ..delimited import escaped_cell, unescaped_cell
from ..rows import Row
from . import originals
from .guards import (
    ACCEPTED,
    FACT_LISTS,
    OF_FACT,
    OF_REVIEW,
    REJECTED,
    STANDING,
    Fact,
    read_guards,
    status,
    truth,
)
from .ids import plain_id
from .verdicts import REPLACED

Line = dict[str, Any]

_COLUMNS = (
    *("subject", "subject_id", "relation", "object", "verdict", "quote", "document", "object_id", "confidence"),
    *("prior_only", "sources", "precision", "known", "withheld", "conflict", "status", "subject_known", "wording"),
    *("row", originals.COLUMN),
)
_OF_LINE = {"status": status, "subject_known": truth, "withheld": truth, "conflict": truth}
_OWN_COLUMNS = ("prioronly", "subjectknown", originals.KEY)


def write_csv(rows: Sequence[dspy.Example]) -> str:
    """What most needs a reviewer comes first. Rejected facts are left out."""
    lines = [line | {"row": number} for number, row in enumerate(rows, 1) for line in _lines(row)]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for line in sorted(lines, key=_urgency):
        writer.writerow(_cell(line.get(column)) for column in _COLUMNS)
    # Without the mark, Excel reads UTF-8 as another encoding.
    return "\ufeff" + text.getvalue()


def _lines(row: dspy.Example) -> Iterator[Line]:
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
    listed = [(name, fact) for name in STANDING for fact in row.get(name) or ()]
    if not listed:
        yield shared
    for position, (name, fact) in enumerate(listed):
        marks = {"withheld": name == "withheld", "conflict": name == "conflicts"}
        yield shared | _fact_cells(fact, position) | marks


def _fact_cells(fact: Fact, position: int) -> Line:
    cells = {name: fact.get(name) for name in (*OF_FACT, "verdict", "wording")}
    cells["object"] = fact["label"]
    cells["object_id"] = fact["id"]
    cells["sources"] = "; ".join(fact.get("sources", ()))
    cells[originals.COLUMN] = originals.original_cell(fact, position)
    if fact.get("evidence"):
        first = fact["evidence"][0]
        cells["quote"] = " ".join(first["quote"].split())
        page = f"page {first['page']}" if first.get("page") else ""
        cells["document"] = ", ".join(filter(None, [first["document"], page, first.get("address")]))
    return cells


def _urgency(line: Line) -> tuple[int, float]:
    if line.get("known") or (line["subject_known"] and not line.get("conflict")):
        return 4, 0
    if line.get("verdict"):
        return 3, 0
    if "object" not in line:
        return 2, 0
    scores = (line["confidence"], line["precision"], float(not line["withheld"]))
    return int(not line["conflict"]), next(score for score in scores if score is not None)


def _cell(value: object) -> object:
    return escaped_cell(value) if isinstance(value, str) else value


def is_exported(row: Row) -> bool:
    """Whether a row has columns that only our CSV has. Its cells are then one name each, whatever they look like."""
    return "object" in row.columns and any(column in row.columns for column in _OWN_COLUMNS)


def unescaped(row: Row) -> Row:
    return replace(row, fields={key: unescaped_cell(cell) for key, cell in row.fields.items()})


def line_guards(row: Row, facts: list[Fact]) -> dict[str, Any]:
    """The row's guards, and its facts with theirs. Verdicts take effect once a subject's lines are merged."""
    strict = is_exported(row)
    marks = read_guards(row, row.fields, _OF_LINE, strict=strict)
    of_fact = read_guards(row, row.fields, OF_FACT, strict=strict)
    # A verdict that is passed over could let a rejected fact through, even in a table of the user's own.
    of_fact |= read_guards(row, row.fields, OF_REVIEW, strict="object" in row.columns)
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
    if not facts and of_fact.get("verdict") == REJECTED:
        fields["status"] = "unknown"
    if strict and (original := originals.read_original(row)):
        fields["position"] = original.position
        fields[home], fields["rejected"] = _compared(facts, of_fact, original)
    return fields


def _compared(facts: list[Fact], of_fact: Fact, original: originals.Original) -> tuple[list[Fact], list[Fact]]:
    """The line's fact, and the one that it rejects or replaces, in lists of at most one."""
    evidence = {"evidence": original.evidence} if original.evidence else {}
    if facts and not originals.is_changed(facts[0], original):
        return [facts[0] | of_fact | evidence], []
    earlier = {"label": original.label, "id": original.id} | of_fact | evidence
    if of_fact.get("verdict") == REJECTED:
        return [], [earlier]
    typed = [_without_old_id(fact, original) for fact in facts]
    if typed and of_fact.get("verdict") == ACCEPTED:
        return [typed[0] | {"verdict": ACCEPTED}], [earlier | {"verdict": REPLACED}]
    return [fact | of_fact for fact in typed], []


def _without_old_id(fact: Fact, original: originals.Original) -> Fact:
    if fact["id"] != original.id:
        return fact
    # A number or a date is its own id.
    return fact | {"id": fact["label"] if original.id == original.label else ""}


def exported_fact(row: Row) -> list[Fact]:
    label = row.text("object")
    id = plain_id(row.text("objectid"))
    if original := originals.read_original(row):
        label = originals.restored(label, original.label)
        id = originals.restored(id, original.id)
    return [{"label": label or id, "id": id}] if label or id else []
