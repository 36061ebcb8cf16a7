"""Statements as commands for Wikidata's QuickStatements."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ...kb.dates import Date
from .iris import web_address
from .statements import NO_SUBJECT_ID, UNLINKED, WIKIDATA_ITEM, Statement

_PRECISIONS = {"year": 9, "month": 10, "day": 11}
_LONGEST_TEXT = 1500
# The format has no escapes. A bar may stand for a tab, two for a line break, and /* begins an edit summary.
_UNSAFE = re.compile(r'["|\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]|/\*')
_LANGUAGE = re.compile(r"[a-z-]+")


class _Unwritable(Exception):
    """Holds the reason."""


def write_quickstatements(found: Iterable[Statement], left_out: Counter[str]) -> str:
    return "".join(dict.fromkeys(_lines(found, left_out)))


def _lines(found: Iterable[Statement], left_out: Counter[str]) -> Iterator[str]:
    for statement in found:
        try:
            claim = _claim(statement)
        except _Unwritable as reason:
            left_out[str(reason)] += 1
            continue
        # The sources on one line make one reference, so each further reference repeats the claim.
        references = list(filter(None, map(_reference, statement.evidence)))
        for reference in references or [[]]:
            yield "\t".join([*claim, *reference]) + "\n"


def _claim(statement: Statement) -> list[str]:
    relation = statement.relation
    if not relation.is_literal and not statement.object.id:
        raise _Unwritable(UNLINKED)
    if not statement.subject.id:
        raise _Unwritable(NO_SUBJECT_ID)
    if not relation.wikidata_property:
        raise _Unwritable("their relation has no wikidata_property")
    subject = _item(statement.subject.id)
    if relation.is_literal:
        return [subject, relation.wikidata_property, _value(statement)]
    if relation.inverse:
        return [_item(statement.object.id), relation.wikidata_property, subject]
    return [subject, relation.wikidata_property, _item(statement.object.id)]


def _item(id: str) -> str:
    if not WIKIDATA_ITEM.fullmatch(id):
        raise _Unwritable("an id is not Wikidata's")
    return id


def _value(statement: Statement) -> str:
    relation = statement.relation
    label = statement.object.label
    if statement.date:
        return _time(statement.date)
    if not relation.is_number:
        return _text(label, relation.language.lower())
    if relation.unit and not relation.wikidata_unit:
        raise _Unwritable("their relation has a unit but no wikidata_unit")
    return label + relation.wikidata_unit.replace("Q", "U")


def _time(date: Date) -> str:
    """Unlike RDF, Wikibase has no year 0, so -0044 is 44 BC."""
    return f"{date.year:+05}-{date.month:02}-{date.day:02}T00:00:00Z/{_PRECISIONS[date.precision]}"


def _text(text: str, language: str) -> str:
    if not _is_safe(text):
        raise _Unwritable('their text is too long for QuickStatements, or holds ", | or /*')
    if language and not _LANGUAGE.fullmatch(language):
        raise _Unwritable("QuickStatements does not take their language tag")
    return f'{language}:"{text}"' if language else f'"{text}"'


def _reference(quote: dict[str, Any]) -> list[str]:
    """The reference URL, page and quotation. Nothing for a document without a web address."""
    address = web_address(quote.get("address"))
    if not _is_safe(address):
        return []
    cells = ["S854", _text(address, "")]
    page = str(quote.get("page") or "")
    if _is_safe(page):
        cells += ["S304", _text(page, "")]
    words = " ".join(quote["quote"].split())
    if _is_safe(words):
        # A quotation needs a language, and a document's is undetermined.
        cells += ["S1683", _text(words, "und")]
    return cells


def _is_safe(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_TEXT and not _UNSAFE.search(text)
