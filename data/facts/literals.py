"""The dates and quantities in a file of facts, as canonical labels."""

import re

import dspy

from ...errors import InputError
from ...kb.dates import is_ambiguous
from ..rows import Row
from . import numbers
from .relations import Relation

_WITH_UNIT = re.compile(r"(?P<amount>[-+−]?[\d.,' ]*\d)\s?(?:[^\W\d]|[%°℃℉'′]).*")


def typed_label(row: Row, text: str, relation: Relation) -> str:
    """An object in the user's table, where one that cannot be read is refused."""
    if relation.is_number:
        return _typed_quantity(row, text, relation)
    label = relation.read(text)
    if label is None:
        raise row.error(_not_a_date(text))
    return label


def given_label(text: str, relation: Relation) -> str:
    """An object in JSON. Benchmarks and predictions hold anything, so what cannot be read stays as it is."""
    if not relation.is_number:
        return relation.read(text) or text
    has_unit = relation.unit and _WITH_UNIT.fullmatch(text)
    return numbers.plain_number(text) or (has_unit and relation.read(text)) or text


def resaved_label(row: Row, text: str, relation: Relation) -> str:
    """An object in our own CSV, which a spreadsheet may have written in its own way."""
    if relation.is_number:
        return given_label(numbers.resaved_number(row, text), relation)
    if relation.answer == "date" and is_ambiguous(text):
        raise row.error(f"{text!r} may be several dates; format the column as text or as YYYY-MM-DD, or export again")
    return given_label(text, relation)


def canonical_gold(row: dspy.Example, relation: Relation) -> dspy.Example:
    """The row with canonical labels. A date that reads in two ways is refused; "the 1980s" stays as plain text."""
    if not relation.is_literal:
        return row
    objects = [given_label(str(label), relation) for label in row.objects]
    ambiguous = next(filter(is_ambiguous, objects), None) if relation.answer == "date" else None
    if ambiguous:
        raise InputError(f"{row.get('place') or row.get('subject', 'the gold')}: {_not_a_date(ambiguous)}")
    aliases = [[given_label(str(name), relation) for name in names] for names in row.get("aliases") or ()]
    return row.copy(objects=objects, aliases=aliases)


def _typed_quantity(row: Row, text: str, relation: Relation) -> str:
    found = _WITH_UNIT.fullmatch(text)
    if not relation.unit or not found or numbers.plain_number(text):
        return numbers.typed_number(row, text)
    # The amount is in doubt wherever a bare number would be.
    numbers.typed_number(row, found["amount"])
    label = relation.read(text)
    if label is None:
        raise row.error(f"{text!r} cannot be converted to {relation.unit}; write one number, in that unit")
    return label


def _not_a_date(text: str) -> str:
    problem = "may be several dates" if is_ambiguous(text) else "is not a date"
    return f"{text!r} {problem}; write it as 1879-03-14, 1879-03 or 1879"
