"""The cells of an xlsx workbook."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from ..errors import InputError
from .rows import UnreadableCell


@dataclass(frozen=True)
class Sheet:
    """One sheet, opened twice: openpyxl shows either a cell's formula or its value."""

    values: Any
    formulas: Any

    @property
    def title(self) -> str:
        return self.values.title

    def cells(self, limit: int | None = None) -> Iterator[list[str]]:
        # A cell that is merged down a column holds its text only in the first row.
        continued = {
            (row, merged.min_col - 1)
            for merged in self.formulas.merged_cells.ranges
            for row in range(merged.min_row + 1, merged.max_row + 1)
        }
        above: list[str] = []
        rows = zip(self.values.iter_rows(max_row=limit), self.formulas.iter_rows(max_row=limit), strict=False)
        for row, (values, formulas) in enumerate(rows, 1):
            cells = [_text(cell, written) for cell, written in zip(values, formulas, strict=False)]
            cells += [""] * (len(above) - len(cells))
            above = [above[column] if (row, column) in continued else text for column, text in enumerate(cells)]
            yield above


def open_sheets(name: str, file: BinaryIO) -> list[Sheet]:
    import openpyxl

    try:
        values = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        # Only a workbook that is read whole tells its merged cells.
        formulas = openpyxl.load_workbook(file).worksheets
    except KeyError:
        raise InputError(f"{name} is an archive, but no xlsx workbook; save it as xlsx or CSV") from None
    sheet: Any
    for sheet in values:
        # Some programs state a smaller size than the sheet has.
        sheet.reset_dimensions()
    return list(map(Sheet, values, formulas, strict=True))


def _text(cell: Any, written: Any) -> str:
    if cell.data_type == "e":
        return UnreadableCell(f"holds the error {cell.value}; correct the cell")
    if cell.value is None:
        # A formula that came out as empty text has the type "str".
        if written.data_type == "f" and cell.data_type != "str":
            return UnreadableCell("holds a formula that was never calculated; open and save the file in a spreadsheet")
        return ""
    if isinstance(cell.value, datetime.datetime):
        return cell.value.isoformat().removesuffix("T00:00:00")
    return str(cell.value)
