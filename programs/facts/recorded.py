"""Where an ensemble's answers and ids come from. None of this is saved with a program."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import dspy

from ...data.facts.readers import facts_of
from ...kb.linking import Entity, Search


class Recording:
    """Existing predictions that stand in for a model."""

    def __init__(self, rows: Iterable[dspy.Example]) -> None:
        self._by_id: dict[tuple[str, str], list[Entity]] = {}
        self._by_name: dict[tuple[str, str], tuple[str, list[Entity]]] = {}
        self.has_ids = False
        for row in rows:
            entities = [Entity(fact["label"], fact.get("id") or "") for fact in facts_of(row)]
            relation, id = row.relation.casefold(), row.get("subject_id") or ""
            self._by_id[id, relation] = entities
            self._by_name.setdefault((row.subject, relation), (id, entities))
            self.has_ids |= any(entity.id for entity in entities)

    def find(self, subject: Entity, relation: str) -> list[Entity] | None:
        if subject.id and (subject.id, relation.casefold()) in self._by_id:
            return self._by_id[subject.id, relation.casefold()]
        id, entities = self._by_name.get((subject.label, relation.casefold()), ("", None))
        return None if id and subject.id else entities


@dataclass(frozen=True)
class Sources:
    lms: Mapping[str, Any] = field(default_factory=dict)
    recordings: Mapping[str, Recording] = field(default_factory=dict)
    search: Search | None = None

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self
