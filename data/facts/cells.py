"""What one cell says about objects or their ids: one name, a list, or nothing that can be trusted."""

import ast
import json
import re
from typing import Any

from ..rows import Row

_SEPARATORS = re.compile(r"[;|\r\n]")
# Names put a space after a comma, apart from those like "N,N-dimethylglycine".
_TIGHT_COMMA = re.compile(r"[^\W\d_]{2},[^\W\d_]{2}")
_LISTING_COMMA = re.compile(r"(?<!\d),|,(?!\d)|\d{4},\d{4}")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|N/D|NV|DIV/0!|[^\W\d_]{3,}[!?])|#{3,}|Err:\d{3}")
_PLACEHOLDER = re.compile(
    r"[-–—?._/\s]+|\\N|<NA>|[(\[]?(n/a|n\.\s?a\.?|none|null|nil|nan|unknown|missing|tbd|tba|todo|blank|empty|no data"
    r"|not (applicable|available|known|found))[)\]]?\.?",
    re.IGNORECASE,
)


def listed_objects(row: Row, value: object, *, has_ids: bool) -> list[Any]:
    """The items of a field that lists objects."""
    written = _written_list(row, value)
    if written is not None:
        return written
    text = row.as_text(value, "objects")
    if text.startswith("[") and text.endswith("]"):
        raise row.error(f"the list {text[:60]!r} needs quotes round its items")
    items = [item.strip() for item in _SEPARATORS.split(text)] if text else []
    if not row.from_table:
        return items
    if _TIGHT_COMMA.search(text) or (len(items) == 1 and _LISTING_COMMA.search(text)):
        raise row.error(
            f"{text[:60]!r} may be one object or several: separate objects with ; or |, or write a JSON list"
        )
    for item in items:
        _check_object(row, item, has_id=has_ids)
    return items


def single_object(row: Row, value: object, *, has_id: bool) -> list[Any]:
    """The object of a row that holds one fact, as a list."""
    written = _written_list(row, value)
    if written is not None:
        return written
    text = row.as_text(value, "object")
    if row.from_table:
        _check_object(row, text, has_id=has_id)
        if not has_id and (_SEPARATORS.search(text) or _TIGHT_COMMA.search(text)):
            raise row.error(
                f"{text[:60]!r} may be one object or several: give each object a row, or name the column `objects` "
                'and separate them with ;. For one object, write ["its name"]'
            )
    return [text] if text else []


def listed_ids(row: Row, value: object) -> list[Any]:
    written = _written_list(row, value)
    if written is not None:
        return written
    text = row.as_text(value, "an object's id")
    return [checked_id(row, item.strip()) for item in re.split(r"\r?\n|[;|,]", text)] if text else []


def single_id(row: Row, value: object) -> list[Any]:
    written = _written_list(row, value)
    if written is not None:
        return written
    text = checked_id(row, row.as_text(value, "an object's id"))
    if row.from_table and re.search(r"[;|\n]|,\s|,Q\d", text):
        raise row.error(f"{text[:60]!r} holds several ids; give each object a row, or name the column `object_ids`")
    return [text] if text else []


def checked_id(row: Row, text: str) -> str:
    if row.from_table and (_PLACEHOLDER.fullmatch(text) or _SPREADSHEET_ERROR.fullmatch(text)):
        raise row.error(f"{text!r} is no id; leave the cell empty where there is none")
    return text


def refuse_spreadsheet_error(row: Row, text: str) -> None:
    if row.from_table and _SPREADSHEET_ERROR.fullmatch(text):
        raise row.error(f"{text!r} is a spreadsheet's error; correct the cell, or delete the row")


def _check_object(row: Row, text: str, *, has_id: bool) -> None:
    """An id beside it shows that a name such as "Unknown" is meant."""
    refuse_spreadsheet_error(row, text)
    if re.match(r"=(\w+\(|\$?[A-Z]+\$?\d)", text):
        raise row.error(f"{text[:60]!r} is a formula that was never calculated; write its value")
    if not has_id and _PLACEHOLDER.fullmatch(text):
        raise row.error(
            f"{text!r} looks like a placeholder: write [] if the subject has no object, take the fact out if it is "
            f"not known, or write {json.dumps([text], ensure_ascii=False)} if this is the object's name"
        )


def _written_list(row: Row, value: object) -> list[Any] | None:
    """A list as it is, or one written as in JSON or Python."""
    if isinstance(value, list):
        return value
    text = row.as_text(value, "objects")
    if text.startswith("[") and text.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            try:
                return list(parse(text))
            except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
                continue
    return None
