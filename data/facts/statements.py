"""The facts that can be stated in a knowledge base."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import dspy

from ...errors import InputError
from ...kb.linking import Entity
from .numbers import plain_number
from .readers import facts_of
from .relations import Catalogue, Relation

WIKIDATA_ITEM = re.compile(r"Q[1-9]\d*")


@dataclass(frozen=True)
class Statement:
    """The subject has an id. So has the object, unless its label is a plain decimal."""

    subject: Entity
    relation: Relation
    object: Entity


def statements(rows: Iterable[dspy.Example], catalogue: Catalogue, left_out: Counter[str]) -> Iterator[Statement]:
    for row in rows:
        relation = catalogue.get(row.relation)
        if relation is None:
            raise InputError(f"{row.place}: {row.relation!r} is not a built-in relation; pass its --catalogue")
        for fact in facts_of(row):
            label = plain_number(fact["label"]) if relation.is_number else fact["label"]
            if fact.get("prior_only"):
                left_out["they rest on the prior alone"] += 1
            elif label is None:
                left_out["their object is no number"] += 1
            elif not relation.is_number and not fact["id"]:
                left_out["their object is unlinked"] += 1
            elif not row.subject_id:
                left_out["their subject has no id"] += 1
            else:
                yield Statement(Entity(row.subject, row.subject_id), relation, Entity(label, fact["id"]))
