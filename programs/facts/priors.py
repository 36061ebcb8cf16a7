"""What the training facts say about a relation, before any model is asked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import dspy

from ...kb.labels import fold, label_key, read_number, write_number
from ...kb.linking import Entity

_PRIOR_CANDIDATES = 6
_PRIOR_SHARE = 0.04
_ROWS_PER_CUE = 50


class Known(NamedTuple):
    """A training row: a subject and all its objects."""

    subject: Entity
    objects: list[Entity]


def known_rows(rows: Sequence[dspy.Example], numeric: Iterable[str] = ()) -> list[Known]:
    """Training rows with each label paired to its id, where the pairing can be trusted."""
    numeric = set(numeric)
    listed: list[tuple[list[str], list[str]]] = [(row.objects, list(row.get("object_ids") or ())) for row in rows]
    in_order = _ids_follow_labels(listed)
    possible: dict[str, set[str]] = {}
    for labels, ids in listed:
        for label in labels if any(ids) else ():
            possible[label] = possible.get(label, set(ids)) & set(ids)

    def linked(labels: list[str], ids: list[str]) -> list[Entity]:
        if len(labels) == len(ids) and (in_order or len(ids) == 1):
            return list(map(Entity, labels, ids))
        sure = (possible.get(label, ()) for label in labels)
        return [Entity(label, min(ids) if len(ids) == 1 else "") for label, ids in zip(labels, sure, strict=True)]

    return [
        Known(
            Entity(row.subject, row.get("subject_id") or ""),
            _numbers(row.objects) if row.relation in numeric else list(dict.fromkeys(linked(*pair))),
        )
        for row, pair in zip(rows, listed, strict=True)
    ]


def _ids_follow_labels(rows: Sequence[tuple[list[str], list[str]]]) -> bool:
    """Some editions list ids in another order than labels, which shows as one label beside different ids."""
    seen: dict[str, str] = {}
    agreements = []
    for labels, ids in rows:
        for label, id in zip(labels, ids, strict=True) if len(labels) == len(ids) else ():
            if id and label in seen and len(ids) > 1:
                agreements.append(seen[label] == id)
            elif id:
                seen.setdefault(label, id)
    return sum(agreements) >= 0.9 * len(agreements)


def _numbers(labels: Sequence[str]) -> list[Entity]:
    written = [write_number(value) for value in map(read_number, labels) if value is not None]
    return [Entity(number, number) for number in written]


class RelationStats:
    """Frequencies and associations among one relation's training rows."""

    def __init__(self, rows: Sequence[Known]) -> None:
        self._size = len(rows)
        self.counts = Counter(entity for row in rows for entity in row.objects)
        self.empty_share = (sum(not row.objects for row in rows) + 0.25) / (len(rows) + 1)
        self._count_of = Counter(entity.key for row in rows for entity in row.objects)
        self._together: dict[str, Counter[str]] = defaultdict(Counter)
        self._named_by: dict[str, list[Entity]] = defaultdict(list)
        self._by_cue: dict[str, list[Known]] = defaultdict(list)
        for row in rows:
            keys = [entity.key for entity in row.objects[:30]]
            for key in keys:
                self._together[key].update(keys)
            for entity in row.objects:
                self._named_by[entity.key].append(row.subject)
            for cue in _cues(row.subject.label):
                self._by_cue[cue].append(row)
        self._subjects = {row.subject.key for row in rows}
        common = self.counts.most_common(_PRIOR_CANDIDATES)
        self.likely = [entity for entity, count in common if count > max(1, _PRIOR_SHARE * len(rows))]
        """Objects so common that they are candidates for any subject."""

    @property
    def is_closed(self) -> bool:
        """Whether a few objects make up nearly all answers, judged by how many were seen only once."""
        total = self.counts.total()
        return total >= 20 and len(self.counts) <= 60 and sum(n == 1 for n in self.counts.values()) <= 0.12 * total

    def share(self, entity: Entity) -> float:
        return self._count_of[entity.key] / (self._size + 1)

    def follows_from(self, entity: Entity, others: Sequence[Entity]) -> float:
        """How often the object came with these others, on average."""
        rates = [
            self._together[other.key][entity.key] / (self._count_of[other.key] + 1)
            for other in others
            if other.key != entity.key and other.key in self._together
        ]
        return sum(rates) / len(others) if rates else 0.0

    def naming(self, subject: Entity) -> list[Entity]:
        """The training subjects that have this subject among their objects."""
        return self._named_by.get(subject.key) or self._named_by.get(label_key(subject.label), [])

    def is_subject(self, entity: Entity) -> bool:
        return entity.key in self._subjects

    def by_resemblance(self, subject: Entity) -> dict[Entity, float]:
        """The objects of subjects whose names share a word, a beginning or an ending, each with its best rate."""
        rates: dict[Entity, float] = {}
        for cue in _cues(subject.label):
            rows = self._by_cue.get(cue, [])[:_ROWS_PER_CUE]
            for entity, count in Counter(entity for row in rows for entity in row.objects).items():
                rates[entity] = max(rates.get(entity, 0.0), count / (len(rows) + 1))
        return rates


def _cues(name: str) -> list[str]:
    words = fold(name).split()
    return sorted({cue for word in words if len(word) > 3 for cue in (f"{word[:5]}-", f"-{word[-4:]}")})
