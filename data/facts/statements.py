"""The facts that can be stated in a knowledge base."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import dspy

from ...errors import InputError
from ...kb.dates import Date, read_date
from ...kb.linking import Entity
from .literals import given_label
from .numbers import plain_number
from .readers import facts_of
from .relations import Catalogue, Relation
from .verdicts import is_accepted

WIKIDATA_ITEM = re.compile(r"Q[1-9]\d*")
UNLINKED = "their object is unlinked"
NO_SUBJECT_ID = "their subject has no id"
_SCORES = ("confidence", "precision")


@dataclass(frozen=True)
class Statement:
    """A value's label is canonical. An id may be lacking only where a document or a reviewer vouches for the fact."""

    subject: Entity
    relation: Relation
    object: Entity
    evidence: Sequence[dict[str, Any]] = ()
    scores: Mapping[str, float] = field(default_factory=dict)
    """Its `confidence` and `precision`, if it has them."""

    @property
    def date(self) -> Date | None:
        return read_date(self.object.label) if self.relation.answer == "date" else None


def statements(rows: Iterable[dspy.Example], catalogue: Catalogue, left_out: Counter[str]) -> Iterator[Statement]:
    for row in rows:
        relation = catalogue.get(row.relation)
        if relation is None:
            raise InputError(f"{row.place}: {row.relation!r} is not a built-in relation; pass its --catalogue")
        subject = Entity(row.subject, row.subject_id)
        for fact in facts_of(row):
            label = _canonical(fact["label"], relation)
            needs_ids = not fact.get("evidence") and not is_accepted(fact)
            if fact.get("prior_only"):
                left_out["they rest on the prior alone"] += 1
            elif label is None:
                left_out[f"their object is no {relation.answer}"] += 1
            elif needs_ids and not relation.is_literal and not fact["id"]:
                left_out[UNLINKED] += 1
            elif needs_ids and not subject.id:
                left_out[NO_SUBJECT_ID] += 1
            else:
                scores = {name: fact[name] for name in _SCORES if name in fact}
                yield Statement(subject, relation, Entity(label, fact["id"]), fact.get("evidence") or (), scores)


def _canonical(label: str, relation: Relation) -> str | None:
    if relation.is_number:
        return plain_number(given_label(label, relation))
    return relation.read(label) if relation.is_literal else label
