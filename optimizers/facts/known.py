"""Pairing the labels of training rows with their ids."""

from collections.abc import Iterable, Sequence

import dspy

from ...kb.linking import Entity
from ...programs.facts.priors import KnownRow


def known_rows(rows: Sequence[dspy.Example], literal: Iterable[str] = ()) -> list[KnownRow]:
    """Training rows with each label paired to its id, where the pairing can be trusted.

    The labels of the `literal` relations are canonical, and are their own ids.
    """
    literal = set(literal)
    listed: list[tuple[list[str], list[str]]] = [(row.objects, list(row.get("object_ids") or ())) for row in rows]
    in_order = _ids_follow_labels(listed)
    possible: dict[str, set[str]] = {}
    for labels, ids in listed:
        for label in labels if any(ids) else ():
            possible[label] = possible.get(label, set(ids)) & set(ids)

    def linked(labels: list[str], ids: list[str]) -> list[Entity]:
        if len(labels) == len(ids) and (in_order or len(ids) == 1):
            return list(map(Entity, labels, ids, strict=True))
        sure = (possible.get(label, ()) for label in labels)
        return [Entity(label, min(ids) if len(ids) == 1 else "") for label, ids in zip(labels, sure, strict=True)]

    return [
        KnownRow(
            Entity(row.subject, row.get("subject_id") or ""),
            _values(row.objects) if row.relation in literal else list(dict.fromkeys(linked(*pair))),
        )
        for row, pair in zip(rows, listed, strict=True)
    ]


def _ids_follow_labels(rows: Sequence[tuple[list[str], list[str]]]) -> bool:
    """Some editions list ids in another order than labels, which shows as a label beside another of its row's ids."""
    seen: dict[str, str] = {}
    agreements = []
    for labels, ids in rows:
        for label, id in zip(labels, ids, strict=True) if len(labels) == len(ids) else ():
            # A namesake has an id of its own. Only the usual id in another place shows another order.
            if id and seen.get(label) in ids and len(ids) > 1:
                agreements.append(seen[label] == id)
            elif id:
                seen.setdefault(label, id)
    return sum(agreements) >= 0.9 * len(agreements)


def _values(labels: Sequence[str]) -> list[Entity]:
    return [Entity(label, label) for label in dict.fromkeys(labels)]
