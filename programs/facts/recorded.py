"""Existing predictions that stand in for a model."""

from collections.abc import Iterable

import dspy

from ...data.facts.readers import facts_of
from ...kb.linking import Entity
from .evidence import Answer


class Recording:
    """One member's answers, by subject and relation.

    Args:
        rows: Predictions, as `read_facts` returns them.
    """

    def __init__(self, rows: Iterable[dspy.Example]) -> None:
        self._by_id: dict[tuple[str, str], Answer] = {}
        self._by_name: dict[tuple[str, str], tuple[str, Answer]] = {}
        self.has_ids = False
        for row in rows:
            answer = _answer(row)
            relation = row.relation.casefold()
            id = row.get("subject_id") or ""
            self._by_id[id, relation] = answer
            self._by_name.setdefault((row.subject, relation), (id, answer))
            self.has_ids |= any(entity.id for entity in answer.entities)

    def find(self, subject: Entity, relation: str) -> Answer | None:
        """The answer as it was recorded. A namesake with another id is not the subject."""
        if subject.id and (subject.id, relation.casefold()) in self._by_id:
            return self._by_id[subject.id, relation.casefold()]
        id, answer = self._by_name.get((subject.label, relation.casefold()), ("", None))
        return None if id and subject.id else answer


def _answer(row: dspy.Example) -> Answer:
    entities = [Entity(fact["label"], fact.get("id") or "") for fact in facts_of(row)]
    is_silent = not entities and row.get("status") in ("unknown", "withheld")
    return Answer(entities, "abstained" if is_silent else "whole")
