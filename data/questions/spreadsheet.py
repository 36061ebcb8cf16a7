"""Our own CSV of questions: writing it, and reading it again after a spreadsheet has saved it."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..delimited import escaped_cell, unescaped_cell
from ..rows import Row, field_key

_COLUMNS = ("id", "question", "answer_labels", "answers", "sparql", "names", "status", "problems")
# Lists are JSON, which holds any text, and which no spreadsheet takes for a number or a date.
_LISTS = ("answerlabels", "answers", "problems")


def write_csv(lines: Sequence[Mapping[str, Any]]) -> str:
    """Our columns, then those of the lines' other fields."""
    headers = {field_key(column): column for column in _COLUMNS}
    for line in lines:
        for name in line:
            headers.setdefault(field_key(name), name)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(escaped_cell, headers.values()))
    for line in lines:
        by_key = {field_key(name): value for name, value in line.items()}
        writer.writerow(_cell(by_key.get(key)) for key in headers)
    # Without the mark, Excel reads UTF-8 as another encoding.
    return "\ufeff" + text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, str):
        return escaped_cell(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def is_exported(row: Row) -> bool:
    """Whether a row has the columns that only our CSV has together, even if a reviewer has deleted one."""
    return len(row.columns.keys() & {"answerlabels", "names", "status", "problems"}) >= 3


def restored(row: Row) -> Row:
    """The row with its text and its lists as they were before they were written."""
    fields: dict[str, Any] = {key: unescaped_cell(cell) for key, cell in row.fields.items()}
    for key in row.columns.keys() & _LISTS:
        fields[key] = _listed(row, key)
    columns = {key: unescaped_cell(header) for key, header in row.columns.items()}
    return replace(row, fields=fields, columns=columns)


def _listed(row: Row, key: str) -> list[str] | None:
    cell = row.text(key)
    if not cell:
        return None
    # A reviewer may type one item over a list.
    if not cell.startswith("["):
        return [cell]
    try:
        items = json.loads(cell)
    except ValueError, RecursionError:
        raise row.error(f'the column {row.columns[key]!r} must be a list, as in ["one", "two"]') from None
    return [row.as_text(item, f"an item of {row.columns[key]}") for item in items]
