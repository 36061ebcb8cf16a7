"""A review's rows as tuning rows. Only their judged facts are known to be right or wrong."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import dspy

from ...data.facts.relations import Catalogue
from ...errors import InputError
from ...kb.labels import label_key
from ...kb.linking import Entity
from ...programs.facts.review import ReviewedRow
from .splits import Rows, Split


def judged_rows(review: Sequence[dspy.Example], catalogue: Catalogue, *, skip_unknown: bool) -> dict[str, Rows]:
    """By relation, each with the accepted facts as its objects, and with `rejected`."""
    rows: dict[str, Rows] = defaultdict(list)
    for row in review:
        if skip_unknown and not catalogue.get(row.relation):
            continue
        try:
            name = catalogue[row.relation].name
        except InputError as error:
            raise InputError(f"{row.get('place', 'the review')}: {error}") from None
        accepted = _entities(row.accepted)
        gold = {"objects": [each.label for each in accepted], "object_ids": [each.id for each in accepted]}
        rows[name].append(row.copy(relation=name, rejected=_entities(row.rejected), is_partial=True, **gold))
    return rows


def with_review(split: Split, judged: Rows, seed: int) -> Split:
    """A known subject is not tuned on again, since it may be an example, and its facts are all known."""
    known = {label_key(row.subject) for row in split.known}
    new = [row for row in judged if label_key(row.subject) not in known]
    tuning = [*split.tuning, *new]
    if new:
        random.Random(seed).shuffle(tuning)
    return replace(split, tuning=tuning, reviewed=judged)


def reviewed_row(row: dspy.Example) -> ReviewedRow:
    subject = Entity(row.subject, row.get("subject_id") or "")
    return ReviewedRow(subject, list(map(Entity, row.objects, row.object_ids, strict=False)), row.rejected)


def _entities(facts: Sequence[dict[str, str]]) -> list[Entity]:
    return [Entity(fact["label"], fact.get("id") or "") for fact in facts]
