"""One row of an input file, with typed access to its fields."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..errors import InputError


@lru_cache(maxsize=4096)
def field_key(header: str) -> str:
    """`Logical Form`, `logical_form` and `logicalForm` name one field."""
    return re.sub(r"[\W_]+", "", header.casefold())


@dataclass(slots=True)
class Row:
    """Fields by their `field_key`. A line of a plain text file has the single field `line`."""

    file: str
    number: int
    fields: dict[str, Any]
    from_table: bool = False

    @property
    def place(self) -> str:
        return f"{self.file}, row {self.number}"

    def error(self, cause: object) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def get(self, *keys: str) -> Any:
        """The first of these fields that is not null."""
        for key in keys:
            if (value := self.fields.get(key)) is not None:
                return value
        return None

    def text(self, *keys: str) -> str:
        return self.as_text(self.get(*keys), keys[0])

    def as_text(self, value: object, what: str) -> str:
        """A string or number as composed, trimmed text; null is empty."""
        if isinstance(value, str):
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
