"""What is said about a row: its facts, which of them pass the floor, and how they stand to the known ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

from ...data.facts.relations import Relation
from ...kb.labels import label_key
from ...kb.linking import Entity
from ...kb.values import within
from .dossier import Quote

RowStatus = Literal["found", "none", "unknown", "withheld"]


class Fact(NamedTuple):
    """One object of a subject.

    Args:
        label: Its name, in the spelling of the known facts where they have it.
        id: None for a label that could not be linked.
        confidence: The probability that it is right.
        sources: The members that named it, as `model#prompt`.
        wording: How most of them wrote it.
        precision: A lower confidence bound on the precision of facts that are at least this confident.
        known: Whether it is one of the known facts, and no prediction.
        evidence: The quotes from the documents that support it, the best first.
        verdict: "accepted" or "rejected", if a reviewer has judged it.
    """

    label: str
    id: str | None
    confidence: float
    sources: tuple[str, ...]
    wording: str = ""
    precision: float = 0.0
    known: bool = False
    evidence: Sequence[Quote] = ()
    verdict: str = ""

    @property
    def prior_only(self) -> bool:
        """Whether it is guessed from other subjects' facts, with no member or passage behind it."""
        return not (self.sources or self.known or self.evidence or self.verdict)


@dataclass(frozen=True)
class RowOutcome:
    """`none_probability` is None unless the members, or the gate, say that the subject has no object."""

    facts: list[Fact] = field(default_factory=list)
    none_probability: float | None = None
    withheld: list[Fact] = field(default_factory=list)
    conflicts: list[Fact] = field(default_factory=list)
    rejected: list[Fact] = field(default_factory=list)
    is_none_withheld: bool = False

    @property
    def status(self) -> RowStatus:
        if self.facts:
            return "found"
        if self.withheld or self.is_none_withheld:
            return "withheld"
        return "unknown" if self.none_probability is None else "none"

    def above(self, floor: float) -> Self:
        """Without what cannot be shown to reach the floor."""
        return replace(
            self,
            facts=[fact for fact in self.facts if fact.precision >= floor],
            withheld=[fact for fact in self.facts if fact.precision < floor],
            is_none_withheld=self.none_probability is not None and self.none_probability < floor,
        )

    def beside_known(self, objects: Sequence[Entity], relation: Relation) -> RowOutcome:
        """The known objects in place of the prediction. What the members named besides them is a conflict."""
        facts = []
        for entity in objects:
            known = Fact(entity.label, entity.id or None, 1.0, (), precision=1.0, known=True)
            same = next((fact for fact in self.facts if is_same(fact, entity, relation)), known)
            facts.append(known._replace(sources=same.sources, evidence=same.evidence))
        named = [fact for fact in self.facts if not fact.prior_only]
        conflicts = [fact for fact in named if not any(is_same(fact, entity, relation) for entity in objects)]
        return RowOutcome(facts, none_probability=None if facts else 1.0, conflicts=conflicts)


def is_same(fact: Fact, entity: Entity, relation: Relation) -> bool:
    if relation.is_number:
        is_rounded = bool(relation.unit) and relation.supports(entity.label, fact.label)
        return is_rounded or within(float(fact.label), float(entity.label), relation.tolerance)
    if relation.is_literal:
        # A day does not contradict its year, nor a year its day.
        return relation.supports(fact.label, entity.label) or relation.supports(entity.label, fact.label)
    if fact.id and entity.id:
        return fact.id == entity.id
    return label_key(fact.label) == label_key(entity.label)
