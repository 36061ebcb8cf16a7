"""Sorting known facts by relation, into those that teach and those that are tuned on."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import dspy

from ...data.facts.ids import plain_id
from ...data.facts.literals import canonical_gold
from ...data.facts.readers import as_gold, require_gold, require_numbers
from ...data.facts.relations import Catalogue, Relation
from ...errors import InputError
from ...kb.labels import label_key
from . import hyperparameters as hp

Rows = list[dspy.Example]


@dataclass(frozen=True)
class Split:
    """One relation's rows. No subject is both taught and tuned on."""

    relation: Relation
    known: Rows
    taught: Rows
    tuning: Rows
    reviewed: Rows = field(default_factory=list)


def by_relation(rows: Sequence[dspy.Example], catalogue: Catalogue, *, skip_unknown: bool) -> dict[str, Rows]:
    """Checked rows, under the catalogue's spelling of their relation."""
    if rows:
        require_gold(list(rows), "the set of known facts")
    grouped: dict[str, Rows] = defaultdict(list)
    for number, row in enumerate(rows, 1):
        place = row.get("place") or f"example {number}"
        if lacking := [name for name in ("subject", "relation", "objects") if name not in row]:
            raise InputError(f"{place}: an example needs `{lacking[0]}`")
        if isinstance(row.objects, str):
            raise InputError(f"{place}: `objects` must be a list of labels")
        if skip_unknown and not catalogue.get(row.relation):
            continue
        try:
            relation = catalogue[row.relation]
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        row = canonical_gold(row.copy(place=place), relation) if relation.is_literal else row
        if relation.is_number:
            require_numbers(row)
        labels = list(map(str, row.objects))
        ids = [plain_id(id or "") for id in row.get("object_ids") or ()]
        subject_id = plain_id(row.get("subject_id") or "")
        grouped[relation.name].append(
            row.copy(relation=relation.name, objects=labels, object_ids=ids, subject_id=subject_id)
        )
    return defaultdict(list, {name: as_gold(checked) for name, checked in grouped.items()})


def split(relation: Relation, train: Rows, val: Rows | None, tune_rows: int | None, seed: int) -> Split:
    """Without `val`, part of `train` is set aside. The relation comes to allow at least what its facts show."""
    rng = random.Random(f"{seed} {relation.name}")
    if val is None:
        spare = len(train) - min(hp.FEWEST_TAUGHT_ROWS, len(train) // 2)
        tuning = rng.sample(train, min(tune_rows or min(hp.USUAL_TUNING_ROWS, len(train) // 2), spare))
    else:
        tuning = rng.sample(val, min(tune_rows or len(val), len(val)))
    held = {label_key(row.subject) for row in val or tuning}
    taught = [row for row in train if label_key(row.subject) not in held]
    if train and val and not taught:
        raise InputError(f"every training row of {relation.name} is also a tuning row; leave out --val")
    sizes = [len(row.objects) for row in (*train, *(val or ()))]
    limits = {"max_answers": max([relation.max_answers, *sizes]), "allow_empty": relation.allow_empty or 0 in sizes}
    return Split(relation.model_copy(update=limits), [*taught, *val] if val else train, taught, tuning)
