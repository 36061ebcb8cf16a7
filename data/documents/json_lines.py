"""Documents from JSON Lines, one a line."""

import codecs
import json
from collections.abc import Callable, Iterable, Iterator

from ..rows import field_key
from .document import Document, Unreadable, one_line

_MAX_REPORTED_LINES = 20


def read_json_lines(lines: Iterable[bytes], report: Callable[[str], None]) -> Iterator[Document]:
    """A bad line is reported, and the others are read. JSON is always UTF-8."""
    bad_lines = 0
    is_empty = True
    for number, marked in enumerate(lines, 1):
        if number == 1 and b"\0" in marked[:8]:
            raise Unreadable("not UTF-8 text; save JSON Lines as UTF-8")
        line = marked.removeprefix(codecs.BOM_UTF8)
        if not line.strip():
            continue
        is_empty = False
        try:
            yield _document(line)
        except Unreadable as cause:
            bad_lines += 1
            if bad_lines <= _MAX_REPORTED_LINES:
                report(f"line {number}: {cause}")
    if is_empty:
        raise Unreadable("the file is empty")
    if bad_lines > _MAX_REPORTED_LINES:
        report(f"{bad_lines - _MAX_REPORTED_LINES:,} more lines could not be read")


def _document(line: bytes) -> Document:
    try:
        record = json.loads(line.decode())
    except UnicodeError:
        raise Unreadable("not UTF-8 text; save JSON Lines as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"not valid JSON ({getattr(error, 'msg', error)})") from None
    if not isinstance(record, dict):
        raise Unreadable("expected an object with `title` and `text`")
    fields = {field_key(key): value for key, value in record.items()}
    text = _field(fields, "text")
    title = _field(fields, "title")
    address = _field(fields, "url").strip() or _field(fields, "address").strip()
    return Document(_required(title, "title"), _required(text, "text"), one_line(title), address)


def _field(fields: dict[str, object], key: str) -> str:
    value = fields.get(key)
    if isinstance(value, list | dict | bool):
        # An `address` may well be a postal one, in parts.
        if key == "address":
            return ""
        raise Unreadable(f"`{key}` must be a string")
    text = "" if value is None else str(value)
    try:
        text.encode()
    except UnicodeError:
        raise Unreadable(f"`{key}` holds half of a Unicode surrogate pair") from None
    return text


def _required(value: str, key: str) -> str:
    if not value.strip():
        raise Unreadable(f"`{key}` is missing or empty")
    return value
