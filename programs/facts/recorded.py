"""Existing predictions that stand in for a model."""

from collections.abc import Iterable

import dspy

from ...data.facts.readers import facts_of
from ...kb.linking import Entity


class Recording:
    """One member's answers, by subject and relation.

    Args:
        rows: Predictions, as `read_facts` returns them.
    """

    def __init__(self, rows: Iterable[dspy.Example]) -> None:
        self._by_id: dict[tuple[str, str], list[Entity]] = {}
        self._by_name: dict[tuple[str, str], tuple[str, list[Entity]]] = {}
        self.has_ids = False
        for row in rows:
            entities = [Entity(fact["label"], fact.get("id") or "") for fact in facts_of(row)]
            relation = row.relation.casefold()
            id = row.get("subject_id") or ""
            self._by_id[id, relation] = entities
            self._by_name.setdefault((row.subject, relation), (id, entities))
            self.has_ids |= any(entity.id for entity in entities)

    def find(self, subject: Entity, relation: str) -> list[Entity] | None:
        """The recorded objects. A namesake with another id is not the subject."""
        if subject.id and (subject.id, relation.casefold()) in self._by_id:
            return self._by_id[subject.id, relation.casefold()]
        id, entities = self._by_name.get((subject.label, relation.casefold()), ("", None))
        return None if id and subject.id else entities
