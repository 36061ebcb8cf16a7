"""Statements as commands for Wikidata's QuickStatements."""

from collections import Counter
from collections.abc import Iterable, Iterator

from .statements import WIKIDATA_ITEM, Statement


def write_quickstatements(found: Iterable[Statement], left_out: Counter[str]) -> str:
    return "".join(dict.fromkeys(_lines(found, left_out)))


def _lines(found: Iterable[Statement], left_out: Counter[str]) -> Iterator[str]:
    """Only ids and numbers are written, so no label can break a line or a column."""
    for statement in found:
        relation = statement.relation
        subject = statement.subject.id
        items = [subject] if relation.is_number else [subject, statement.object.id]
        if not relation.wikidata_property:
            left_out["their relation has no wikidata_property"] += 1
        elif not all(map(WIKIDATA_ITEM.fullmatch, items)):
            left_out["an id is not Wikidata's"] += 1
        elif relation.is_number:
            quantity = statement.object.label + relation.wikidata_unit.replace("Q", "U")
            yield f"{subject}\t{relation.wikidata_property}\t{quantity}\n"
        else:
            first, second = reversed(items) if relation.inverse else items
            yield f"{first}\t{relation.wikidata_property}\t{second}\n"
