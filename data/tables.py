"""Rows from JSON, JSON Lines, CSV, TSV, xlsx and plain text, told apart by their content."""

import csv
import gzip
import io
import itertools
import json
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from ..errors import InputError, describe
from ..paths import rereadable
from .delimited import delimited_cells
from .rows import Row, field_key
from .workbooks import open_sheets

MAX_ROW_CHARACTERS = 4_000_000
_HEADER_WITHIN = 20
_JSON_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*([\[{"\]]|$))')
# One value that may span lines: an array, an indented object, or QALD's wrapper.
_DOCUMENT_START = re.compile(r'\s*(\[|\{\s*("dataset"\s*:\s*\{|"questions"\s*:\s*\[\s*\{)|\{\s*$)')
# Whatever kbprompt writes is JSON, or begins with UTF-8's byte-order mark.
_ALWAYS_UTF8 = re.compile(rb'\xef\xbb\xbf|\s*(\[\s*)?\{\s*"')

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


def read_rows(path: str | Path, headers: Collection[str], encoding: str = "utf-8") -> Iterator[Row]:
    """Stream a file's rows. A table's header is the first row that holds one of `headers`, given as field keys.

    `encoding` is that of tables and plain text. JSON is UTF-8, as is any file with UTF-8's byte-order mark.
    """
    name = str(path)
    remedy = "name its encoding with --encoding"
    try:
        with rereadable(path).open("rb") as raw:
            magic = raw.peek(4)[:4]
            if magic == b"PK\x03\x04":
                yield from _sheet_rows(name, raw, headers)
                return
            stream: Any = gzip.GzipFile(fileobj=raw) if magic[:2] == b"\x1f\x8b" else raw
            if _ALWAYS_UTF8.match(stream.peek(64)):
                encoding = "utf-8"
                remedy = "--encoding is for tables and plain text, so save it as UTF-8"
            with io.TextIOWrapper(stream, encoding, newline="") as text:
                yield from _text_rows(name, text, headers)
    except UnicodeError:
        raise InputError(f"{name} is not {encoding} text; {remedy}") from None
    except (OSError, EOFError, LookupError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{name}: {describe(error)}") from None


def _text_rows(name: str, text: TextIO, headers: Collection[str]) -> Iterator[Row]:
    head = [text.readline(MAX_ROW_CHARACTERS + 1).removeprefix("\ufeff")]
    while head[-1].isspace():
        head.append(text.readline(MAX_ROW_CHARACTERS + 1))
    first = head[-1]
    if "\0" in first:
        raise UnicodeError
    if _JSON_START.match(first) and _DOCUMENT_START.match(first):
        return _json_document(name, "".join(head) + text.read())
    lines = _bounded(name, itertools.chain(head, iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), "")))
    if _JSON_START.match(first):
        return _json_lines(name, lines)
    head = list(itertools.islice(lines, len(head) + _HEADER_WITHIN))
    lines = itertools.chain(head, lines)
    if delimiter := _delimiter(head, headers):
        return _table_rows(name, delimited_cells(name, lines, delimiter), headers, delimiter)
    return (Row(name, number, {"line": line}) for number, line in enumerate(lines, 1) if line.strip())


def _bounded(name: str, lines: Iterable[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise InputError(f"{name}, row {number}: longer than the limit of {MAX_ROW_CHARACTERS:,} characters")
        yield line


def _json_lines(name: str, lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{name}, row {number}: {_json_fault(error)}") from None
            yield _json_row(name, number, value)


def _json_document(name: str, text: str) -> Iterator[Row]:
    """An array, or indented objects one after another."""
    decoder, space, position, numbers = json.JSONDecoder(), re.compile(r"\s*"), 0, itertools.count(1)
    while (gap := space.match(text, position)) and gap.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name}, line {getattr(error, 'lineno', 1)}: {_json_fault(error)}") from None
        for item in value if isinstance(value, list) else [value]:
            yield _json_row(name, next(numbers), item)


def _json_fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg}: column {error.colno})"
    return "the JSON is nested too deeply" if isinstance(error, RecursionError) else f"not valid JSON ({error})"


def _json_row(name: str, number: int, value: object) -> Row:
    if isinstance(value, str):
        return Row(name, number, {"line": value})
    if not isinstance(value, dict):
        raise InputError(f"{name}, row {number}: expected a JSON object, found {json.dumps(value)[:40]}")
    return Row.of_record(name, number, value)


def _delimiter(head: list[str], headers: Collection[str]) -> str | None:
    """The delimiter under which one of the first lines is the widest header."""
    found = [
        (len(cells), delimiter)
        for delimiter in "\t;,"
        for cells in (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in head)
        if _is_header(cells, headers)
    ]
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _is_header(cells: Sequence[str], headers: Collection[str]) -> bool:
    return any(len(cell) < 80 and field_key(cell) in headers for cell in cells)


def _sheet_rows(name: str, file: BinaryIO, headers: Collection[str]) -> Iterator[Row]:
    sheets = open_sheets(name, file)
    tables = [sheet for sheet in sheets if any(_is_header(row, headers) for row in sheet.cells(_HEADER_WITHIN))]
    if len(tables) != 1:
        found = ", ".join(sheet.title for sheet in tables) or "none"
        raise InputError(f"{name}: one sheet must have a column named {' or '.join(headers)}; found {found}")
    return _table_rows(name, tables[0].cells(), headers)


def _table_rows(name: str, table: Iterable[list[str]], headers: Collection[str], delimiter: str = "") -> Iterator[Row]:
    keys: list[str] = []
    columns: dict[str, str] = {}
    for number, cells in enumerate(table, 1):
        filled = sum(bool(cell.strip()) for cell in cells)
        # A title such as "Subjects" can look like a header of one column, so a wider header replaces that.
        if len(columns) < min(2, filled) and number <= _HEADER_WITHIN and _is_header(cells, headers):
            keys = [field_key(cell) for cell in cells]
            columns = {key: cell.strip() for key, cell in zip(keys, cells, strict=True) if key}
            twice = [key for key in columns if keys.count(key) > 1]
            if twice:
                raise InputError(f"{name}, row {number}: two columns are named {twice[0]!r}; rename one")
        elif keys and filled and not _repeats_header(cells, keys):
            if any(cell.strip() for cell in cells[len(keys) :]):
                raise InputError(f"{name}, row {number}: more cells than columns; quote cells that hold the delimiter")
            fields = dict(zip(keys, itertools.chain(cells, itertools.repeat("")), strict=False))
            yield Row(name, number, fields, columns, delimiter)


def _repeats_header(cells: list[str], keys: list[str]) -> bool:
    return field_key(cells[0][:80]) == keys[0] and list(map(field_key, cells)) == keys
