"""The cells of CSV and TSV, and keeping their text from being taken for a formula."""

import csv
import re
from collections.abc import Iterable, Iterator

from ..errors import InputError

# Quotes count as part of the formula, so that taking one off always gives the cell back.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?$)'*[-=+@\t\r]")


def escaped_cell(text: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescaped_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def delimited_cells(name: str, lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        start = reader.line_num + 1
        record.clear()
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells = _typed_cells(record[0], delimiter) if len(record) == 1 else None
            if cells is None:
                raise InputError(
                    f"{name}, row {start}: a quotation mark is unbalanced ({error}); "
                    "put the cell in quotes and double the quotes inside it"
                ) from None
        if cells is None:
            return
        yield cells


def _typed_cells(line: str, delimiter: str) -> list[str] | None:
    """A line in which quotes are part of a cell, as in `"Weird Al" Yankovic`. None if they do not pair up."""
    cell = re.compile(f' *"((?:[^"]|"")*+)" *{delimiter}|([^{delimiter}]*){delimiter}')
    cells = []
    for quoted, bare in cell.findall(line.rstrip("\r\n") + delimiter):
        if bare.count('"') % 2:
            return None
        cells.append(bare or quoted.replace('""', '"'))
    return cells
