"""One row of an input file, with typed access to its fields."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ..errors import InputError

# Colour codes from a terminal, the padding of fixed-width exports, and the marks of joined files.
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\0\u200b\ufeff]")


@lru_cache(maxsize=4096)
def field_key(header: str) -> str:
    """`Logical Form`, `logical_form` and `logicalForm` name one field."""
    return re.sub(r"[\W_]+", "", header.casefold())


class UnreadableCell(str):
    """Stands for a cell that has no value, and says why. It is an error only in a column that is read."""


@dataclass(slots=True)
class Row:
    """Fields by their `field_key`. A line of a plain text file has the single field `line`."""

    file: str
    number: int
    fields: dict[str, Any]
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's headers as they are written, by field key."""
    delimiter: str = ""
    record: Mapping[str, Any] = field(default_factory=dict)
    """The JSON object that the row was read from."""

    @classmethod
    def of_record(cls, file: str, number: int, record: Mapping[str, Any]) -> Row:
        return cls(file, number, {field_key(key): value for key, value in record.items()}, record=record)

    @property
    def as_written(self) -> dict[str, Any]:
        """The fields under the file's own keys or headers, without the cells that have no value."""
        cells = {header: self.fields[key] for key, header in self.columns.items()}
        return {key: value for key, value in (cells or self.record).items() if not isinstance(value, UnreadableCell)}

    @property
    def from_table(self) -> bool:
        return bool(self.columns)

    @property
    def place(self) -> str:
        return f"{self.file}, row {self.number}"

    def error(self, cause: object) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def get(self, *keys: str) -> Any:
        """The first of these fields that is not null."""
        for key in keys:
            value = self.fields.get(key)
            if isinstance(value, UnreadableCell):
                raise self.error(f"the column {self.columns[key]!r} {value}")
            if value is not None:
                return value
        return None

    def text(self, *keys: str) -> str:
        return self.as_text(self.get(*keys), keys[0])

    def as_text(self, value: object, what: str) -> str:
        """A string or number as composed, trimmed text; null is empty."""
        if isinstance(value, str):
            if not value.isprintable():
                value = _UNSEEN.sub("", value)
            if value.isascii():
                return value.strip()
            if re.search("[\ud800-\udfff]", value):
                raise self.error(f"{what} holds half of a Unicode surrogate pair")
            return unicodedata.normalize("NFC", value).strip()
        if isinstance(value, list | dict):
            raise self.error(f"{what} must be text, not a {'list' if isinstance(value, list) else 'mapping'}")
        if isinstance(value, float) and value.is_integer():
            return str(int(value))
        return "" if value is None else str(value)
