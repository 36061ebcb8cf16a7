"""What the training facts say about a relation, before any model is asked."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ...kb.labels import label_key
from ...kb.linking import Entity
from . import hyperparameters as hp
from .outliers import KnownRange


class KnownRow(NamedTuple):
    """A training row: a subject and all its objects."""

    subject: Entity
    objects: list[Entity]


class RelationStats:
    """Frequencies and associations among one relation's training rows."""

    def __init__(self, rows: Sequence[KnownRow]) -> None:
        self._rows = rows
        self.counts = Counter(entity for row in rows for entity in row.objects)
        self._counts_by_key = Counter(entity.key for row in rows for entity in row.objects)

    @cached_property
    def most_objects(self) -> int:
        return max((len(row.objects) for row in self._rows), default=0)

    @cached_property
    def likely(self) -> list[Entity]:
        """Objects so common that they are candidates for any subject."""
        least = max(1, hp.LEAST_PRIOR_SHARE * len(self._rows))
        return [entity for entity, count in self.counts.most_common(hp.PRIOR_CANDIDATES) if count > least]

    @property
    def is_closed(self) -> bool:
        """Whether a few objects make up nearly all answers, judged by how many were seen only once."""
        facts = self.counts.total()
        singletons = sum(count == 1 for count in self.counts.values())
        return (
            facts >= hp.CLOSED_FEWEST_FACTS
            and len(self.counts) <= hp.CLOSED_MOST_OBJECTS
            and singletons <= hp.CLOSED_MOST_SINGLETONS * facts
        )

    def share(self, entity: Entity) -> float:
        return self._counts_by_key[entity.key] / (len(self._rows) + 1)

    def outlier(self, entity: Entity) -> float:
        """0 for a number or a date inside the known range, growing to 1 far outside it. 0 for anything else."""
        return self._range.outlier(entity.label) if _is_value(entity) else 0.0

    def co_occurrence(self, entity: Entity, others: Sequence[Entity]) -> float:
        """How often the object came with these others, on average."""
        key = entity.key
        beside = self._pair_counts.get(key)
        if not beside or not others:
            return 0.0
        keys = (other.key for other in others)
        return sum(beside[other] / (self._counts_by_key[other] + 1) for other in keys if other != key) / len(others)

    def known_row(self, subject: Entity) -> KnownRow | None:
        """The subject's own row. A namesake with another id is not the subject, and one of several cannot be told."""
        if subject.id and (row := self._rows_by_id.get(subject.id)):
            return row
        namesakes = self._rows_by_label.get(label_key(subject.label), [])
        possible = [row for row in namesakes if not (subject.id and row.subject.id)]
        return possible[0] if len(possible) == 1 else None

    def subjects_with(self, entity: Entity) -> list[Entity]:
        """The training subjects that have this entity among their objects."""
        return self._subjects_by_object.get(entity.key) or self._subjects_by_object.get(label_key(entity.label), [])

    @cached_property
    def _range(self) -> KnownRange:
        return KnownRange([entity.label for entity in self.counts.elements() if _is_value(entity)])

    @cached_property
    def _pair_counts(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for row in self._rows:
            keys = [entity.key for entity in row.objects[: hp.CO_OCCURRING_OBJECTS]]
            for key in keys:
                counts[key].update(keys)
        return counts

    @cached_property
    def _subjects_by_object(self) -> dict[str, list[Entity]]:
        subjects = defaultdict(list)
        for row in self._rows:
            for entity in row.objects:
                subjects[entity.key].append(row.subject)
        return subjects

    @cached_property
    def _rows_by_id(self) -> dict[str, KnownRow]:
        return {row.subject.id: row for row in self._rows}

    @cached_property
    def _rows_by_label(self) -> dict[str, list[KnownRow]]:
        rows = defaultdict(list)
        for row in self._rows:
            rows[label_key(row.subject.label)].append(row)
        return rows


def _is_value(entity: Entity) -> bool:
    """A value is its own id."""
    return entity.id == entity.label
