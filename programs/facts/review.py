"""What a reviewer said about predicted facts, and what that does to later predictions."""

from dataclasses import replace
from typing import NamedTuple

from ...data.facts.relations import Relation
from ...kb.labels import label_key
from ...kb.linking import Entity
from .dossier import Dossier
from .outcome import Fact, RowOutcome, is_same


class ReviewedRow(NamedTuple):
    """A subject's judged facts. It may have other objects, which nobody has judged."""

    subject: Entity
    accepted: list[Entity]
    rejected: list[Entity]


def reviewed(outcome: RowOutcome, review: ReviewedRow, relation: Relation, dossier: Dossier | None) -> RowOutcome:
    """Without the rejected facts, and with every accepted one, whether or not it was predicted again."""

    def is_rejected(fact: Fact) -> bool:
        return any(_is_judged(fact, entity) for entity in review.rejected)

    def is_open(fact: Fact) -> bool:
        return not is_rejected(fact) and not any(is_same(fact, entity, relation) for entity in review.accepted)

    named = [*outcome.facts, *outcome.conflicts]
    accepted = [_accepted(entity, named, dossier) for entity in review.accepted]
    others = list(filter(is_open, outcome.facts))
    if accepted and relation.most_answers == 1:
        others = [fact for fact in others if fact.known]
    return replace(
        outcome,
        facts=accepted + others,
        conflicts=list(filter(is_open, outcome.conflicts)),
        rejected=[fact._replace(verdict="rejected") for fact in named if is_rejected(fact)],
    )


def _is_judged(fact: Fact, entity: Entity) -> bool:
    if fact.id and entity.id:
        return fact.id == entity.id
    return label_key(entity.label) in (label_key(fact.label), label_key(fact.wording))


def _accepted(entity: Entity, named: list[Fact], dossier: Dossier | None) -> Fact:
    quotes = dossier.quotes(dossier.occurrences([entity.label])) if dossier else []
    unnamed = Fact(entity.label, entity.id or None, 1.0, (), evidence=quotes)
    fact = next((fact for fact in named if _is_judged(fact, entity)), unnamed)
    return fact._replace(confidence=1.0, precision=1.0, verdict="accepted")
