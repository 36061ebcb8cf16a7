"""Merging the members' lists, so that spellings of one object share their votes."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...data.facts.relations import Relation
from ...kb.dates import Date, read_date
from ...kb.labels import fold, label_key
from ...kb.linking import Entity, other_spelling, qualified
from ...kb.values import within
from .evidence import Answer


class Mention(NamedTuple):
    """A member's naming of an object: where in its list, and how probable the tokens were."""

    member: int
    rank: int
    probability: float | None


_Named = list[tuple[Entity, Mention]]


def merged(answers: Sequence[Answer | None], relation: Relation) -> dict[Entity, list[Mention]]:
    """Each distinct object with its mentions, at most one by each member."""
    named = [
        (entity, Mention(member, rank, answer.probabilities[rank] if answer.probabilities else None))
        for member, answer in enumerate(answers)
        if answer
        for rank, entity in enumerate(answer.entities)
    ]
    if relation.is_number:
        return _by_value(named, relation.tolerance)
    if relation.answer == "date":
        return _by_date(named)
    if relation.answer == "text":
        return _by_text(named)
    usual = _usual_spellings({entity for entity, _ in named}, relation.object_types)
    first_with_key: dict[str, Entity] = {}
    by_member: dict[Entity, dict[int, Mention]] = {}
    for entity, mention in named:
        spelling = first_with_key.setdefault(usual[entity].key, usual[entity])
        by_member.setdefault(spelling, {}).setdefault(mention.member, mention)
    return {entity: list(mentions.values()) for entity, mentions in by_member.items()}


def _usual_spellings(entities: set[Entity], types: Sequence[str]) -> dict[Entity, Entity]:
    def precedence(entity: Entity) -> tuple:
        """Linked spellings go first so that others can join them, and "Najaf Governorate" before a bare "Najaf"."""
        is_typed = not set(fold(entity.label).split()).isdisjoint(types)
        return not entity.id, not is_typed, len(entity.label), entity

    standing: dict[str, Entity] = {}
    usual = {}
    for entity in sorted(entities, key=precedence):
        usual[entity] = _twin(entity, standing, types) or entity
        standing.setdefault(label_key(entity.label), usual[entity])
    return usual


def _twin(entity: Entity, standing: Mapping[str, Entity], types: Sequence[str]) -> Entity | None:
    """Another spelling of the same object. Namesakes stay apart, and a qualifier never gives way to an id."""
    twin = other_spelling(entity.label, standing, types)
    if entity.id:
        is_namesake = twin and label_key(twin.label) == label_key(entity.label)
        return None if is_namesake else twin
    name, qualifier = qualified(entity.label)
    # "Kyoto, Japan" is a Kyoto, but "University of California, Davis" is not the University of California.
    if twin is None and qualifier and len(name.split()) <= 2:
        bare = standing.get(label_key(name))
        return bare if bare and not bare.id else None
    return twin


def _by_text(named: _Named) -> dict[Entity, list[Mention]]:
    """Texts that differ only in case, accents or punctuation, each in its commonest spelling."""
    groups: dict[str, _Named] = {}
    for entity, mention in named:
        groups.setdefault(label_key(entity.label), []).append((entity, mention))
    texts = {}
    for group in groups.values():
        [(usual, _)] = Counter(entity for entity, _ in group).most_common(1)
        texts[usual] = _one_each([mention for _, mention in group])
    return texts


def _by_date(named: _Named) -> dict[Entity, list[Mention]]:
    """Each date has the votes of those that contain it or lie within it."""
    dated = [(date, mention) for entity, mention in named if (date := read_date(entity.label))]
    clusters = {}
    while dated:
        centre = _finest_supported([date for date, _ in dated])
        agreeing = [(date, mention) for date, mention in dated if date.contains(centre) or centre.contains(date)]
        clusters[Entity(centre.label, centre.label)] = _one_each([mention for _, mention in agreeing])
        dated = [pair for pair in dated if pair not in agreeing]
    return clusters


def _finest_supported(dates: Sequence[Date]) -> Date:
    """The commonest year, narrowed to a month and then to a day while half of its votes name one, with no tie."""
    [(year, _)] = Counter(date.year for date in dates).most_common(1)
    centre = Date(year)
    for part in ("month", "day"):
        agreeing = [date for date in dates if date.contains(centre) or centre.contains(date)]
        leaders = statistics.multimode(getattr(date, part) for date in agreeing if getattr(date, part))
        if len(leaders) != 1 or 2 * sum(getattr(date, part) == leaders[0] for date in agreeing) < len(agreeing):
            break
        centre = centre._replace(**{part: leaders[0]})
    return centre


def _one_each(mentions: Sequence[Mention]) -> list[Mention]:
    first: dict[int, Mention] = {}
    for mention in mentions:
        first.setdefault(mention.member, mention)
    return list(first.values())


def _by_value(named: _Named, tolerance: float) -> dict[Entity, list[Mention]]:
    """Numbers within the tolerance of one another, densest cluster first, each named by its median."""
    clusters = {}
    while named:
        centre = _densest([float(entity.label) for entity, _ in named], tolerance)
        near = [pair for pair in named if within(float(pair[0].label), centre, tolerance)]
        by_value = sorted((entity for entity, _ in near), key=lambda entity: float(entity.label))
        clusters[by_value[(len(near) - 1) // 2]] = [mention for _, mention in near]
        named = [pair for pair in named if pair not in near]
    return clusters


def _densest(values: Sequence[float], tolerance: float) -> float:
    """The value with the most others near it, and of those the closest to the median."""
    median = statistics.median(values)
    return max(values, key=lambda v: (sum(within(other, v, tolerance) for other in values), -abs(v - median)))
