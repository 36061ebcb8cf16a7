"""The kinds of value that an object can be, each with one canonical label for all spellings of a value."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Protocol

from .date_search import find_dates
from .dates import read_date
from .labels import label_key
from .quantities import find_numbers, read_measure
from .values import Found, read_number, within, write_number

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")
# Past this share, a rounder number is another one: 14 does not bear out 10.
_MOST_ROUNDING = 0.01


class Kind(Protocol):
    @property
    def hint(self) -> str:
        """A sentence for the prompt that says how to write a value, or nothing."""
        ...

    def read(self, label: str) -> str | None:
        """The canonical label of one value. None if it is not one, or is in doubt."""
        ...

    def find(self, text: str) -> list[Found]:
        """The values in running text, in order."""
        ...

    def supports(self, found_label: str, label: str) -> bool:
        """Whether a value in a text bears out a stated one."""
        ...


@dataclass(frozen=True)
class Dates:
    @property
    def hint(self) -> str:
        return "Give one date as YYYY-MM-DD, or as YYYY-MM or YYYY if no more is known."

    def read(self, label: str) -> str | None:
        date = read_date(label)
        return date.label if date else None

    def find(self, text: str) -> list[Found]:
        return find_dates(text)

    def supports(self, found_label: str, label: str) -> bool:
        found = read_date(found_label)
        stated = read_date(label)
        return stated.contains(found) if found and stated else found_label == label


@dataclass(frozen=True)
class Numbers:
    unit: str = ""
    tolerance: float = 0

    @property
    def hint(self) -> str:
        return f"Give one number, in {self.unit}." if self.unit else ""

    def read(self, label: str) -> str | None:
        value = read_measure(label, self.unit) if self.unit else read_number(label)
        return None if value is None else write_number(value)

    def find(self, text: str) -> list[Found]:
        return find_numbers(text, self.unit)

    def supports(self, found_label: str, label: str) -> bool:
        found = read_number(found_label)
        stated = read_number(label)
        if found is None or stated is None:
            return False
        if within(stated, found, self.tolerance):
            return True
        last_place = int(Decimal(write_number(stated)).normalize().as_tuple().exponent)
        return abs(found - stated) <= 10.0**last_place / 2 and within(stated, found, _MOST_ROUNDING)


@dataclass(frozen=True)
class Texts:
    """Also serves for the names of entities, which have no language."""

    language: str = ""

    @property
    def hint(self) -> str:
        return f"Give the text in {_language_name(self.language)}." if self.language else ""

    def read(self, label: str) -> str | None:
        return " ".join(label.split()) or None

    def find(self, text: str) -> list[Found]:
        return []

    def supports(self, found_label: str, label: str) -> bool:
        return label_key(found_label) == label_key(label)


def check_language(tag: str) -> str:
    """The tag, if it is one of BCP 47 for a language that Unicode's CLDR names."""
    tag = tag.strip()
    if not _LANGUAGE_TAG.fullmatch(tag) or not _language_name(tag):
        raise ValueError(f"{tag!r} is no language tag, such as 'en' or 'pt-BR'")
    return tag


@cache
def _language_name(tag: str) -> str:
    from babel import Locale

    names = Locale("en").languages
    return names.get(tag.replace("-", "_")) or names.get(tag.partition("-")[0].lower(), "")
