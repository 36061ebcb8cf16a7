"""The cell in which our CSV remembers a fact as it was exported.

A spreadsheet leaves JSON alone, so the cell tells a reviewer's correction from a respelling by the spreadsheet.
"""

import calendar
import json
import re
from decimal import Decimal
from typing import Any, NamedTuple

from ...kb.labels import label_key
from ..rows import Row
from .guards import Fact, check_evidence

COLUMN = "as_exported"
KEY = "asexported"

_DECIMAL = re.compile(r"-?\d+([.,]\d+)?")
_ISO_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?")
_MIDNIGHT = re.compile(r"[ T]0?0:00(:00)?$")


class Original(NamedTuple):
    label: str
    id: str
    position: int
    """Among the facts of its row."""
    evidence: list[dict[str, Any]]


def original_cell(fact: Fact, position: int) -> str:
    # As ASCII, quotes survive being saved in any encoding.
    return json.dumps(Original(fact["label"], fact["id"] or "", position, fact.get("evidence") or [])._asdict())


def read_original(row: Row) -> Original | None:
    cell = str(row.get(KEY) or "").strip()
    if not cell:
        return None
    try:
        original = Original(**json.loads(cell))
        if not all(map(isinstance, original, (str, str, int, list), strict=True)):
            raise TypeError
    except ValueError, TypeError:
        raise row.error(f"the cell `{COLUMN}` was changed or cut short; restore it, or empty it") from None
    check_evidence(row, original.evidence)
    return original


def restored(cell: str, exported: str) -> str:
    """What was exported, if the cell is only a spreadsheet's spelling of that. Otherwise the cell."""
    is_respelled = _is_same_number(cell, exported) or _is_same_date(cell, exported) or _lost_letters(cell, exported)
    return exported if is_respelled else cell


def is_changed(fact: Fact, original: Original) -> bool:
    """Whether the line now names another object. Filling in an id that was missing does not change it."""
    has_other_id = bool(fact["id"] and original.id) and restored(fact["id"], original.id) != original.id
    return has_other_id or label_key(restored(fact["label"], original.label)) != label_key(original.label)


def _is_same_number(cell: str, exported: str) -> bool:
    if "," in exported or not (_DECIMAL.fullmatch(cell) and _DECIMAL.fullmatch(exported)):
        return False
    return Decimal(cell.replace(",", ".")) == Decimal(exported)


def _is_same_date(cell: str, exported: str) -> bool:
    """A spreadsheet writes 1938-01-05 as 05.01.1938 or 1/5/38, and 1938-01 as Jan-38 or 01/01/1938."""
    date = _ISO_DATE.fullmatch(exported)
    if not date or _ISO_DATE.fullmatch(cell):
        return False
    year, month, day = (int(part or 1) for part in date.groups())
    numbered = _MIDNIGHT.sub("", cell).replace(calendar.month_abbr[month], str(month))
    if not re.fullmatch(r"\d{1,4}([-./] ?\d{1,4}){1,2}\.?", numbered):
        return False
    parts = [int(part) for part in re.findall(r"\d+", numbered)]
    spellings = [[year, month, day]]
    for written_year in (year, year % 100):
        spellings += [[day, month, written_year], [month, day, written_year]]
        if not date[3]:
            spellings.append([month, written_year])
    return parts in spellings


def _lost_letters(cell: str, exported: str) -> bool:
    """A letter that the chosen encoding lacks is saved as a question mark."""
    if len(cell) != len(exported):
        return False
    return all(
        saved == letter or (saved == "?" and not letter.isascii()) for saved, letter in zip(cell, exported, strict=True)
    )
