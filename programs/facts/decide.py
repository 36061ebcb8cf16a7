"""From one subject's evidence to its facts."""

from dataclasses import dataclass, replace

import numpy as np

from ...kb.linking import Entity
from .candidates import Answer, CandidateMatrix, Evidence
from .combiner import Combiner
from .priors import RelationStats
from .state import RelationConfig
from .vote import support

_UNFORESEEN = Entity("-1e18", "?")


@dataclass(frozen=True, slots=True)
class Fact:
    """One predicted object. `id` is None for a label that could not be linked."""

    label: str
    id: str | None
    confidence: float
    sources: tuple[str, ...]
    """The members that named it, as `model#prompt`."""

    @property
    def prior_only(self) -> bool:
        """Whether it rests on the training facts alone, with no member behind it."""
        return not self.sources


def prior_facts(policy: RelationConfig, knowledge: RelationStats) -> list[Fact]:
    return [Fact(entity.label, entity.id or None, round(knowledge.share(entity), 3), ()) for entity in policy.prior]


def decide(
    policy: RelationConfig, knowledge: RelationStats, combiner: Combiner | None, evidence: Evidence
) -> list[Fact]:
    """The chosen facts, surest first. Without a combiner, confidence is the share of the votes."""
    tally = CandidateMatrix(policy.relation, knowledge, [evidence])
    asked, names = np.ones(len(policy.members), dtype=bool), [member.name for member in policy.members]
    chosen = support(tally, 0, asked[:, None], policy.probing)[:, 0] >= policy.threshold
    probabilities = tally.voted.sum(1) / np.maximum(tally.heard.sum(1), 1)
    if combiner and policy.tuned:
        verdict = combiner.decide(tally, asked, names, policy.probing)
        probabilities = combiner.confidence(verdict.probabilities)
        chosen = verdict.chosen if policy.rule == "combiner" else chosen
    facts = []
    for at in sorted(np.flatnonzero(chosen), key=lambda at: -probabilities[at]):
        label, id = tally.candidates[at]
        sources = tuple(name for name, voted in zip(names, tally.voted[at], strict=True) if voted)
        facts.append(Fact(label, id or None, round(float(probabilities[at]), 3), sources))
    return facts


def is_settled(
    policy: RelationConfig, knowledge: RelationStats, combiner: Combiner | None, evidence: Evidence, asked: int
) -> bool:
    """Whether the result stands even if all unasked members answer nothing, or all back everything else."""
    if policy.relation.tolerance or (policy.probing in ("probe", "both") and policy.relation.most_answers == 1):
        # A later number can move a median, and a probe can unseat the leader.
        return False

    def result(rest: Answer | None) -> set[str]:
        answers = [*evidence.answers[:asked], *[rest] * (len(policy.members) - asked)]
        return {fact.label for fact in decide(policy, knowledge, combiner, replace(evidence, answers=answers))}

    now = result(None)
    if now != result(Answer()):
        return False
    named = {entity for answer in evidence.answers if answer for entity in answer.entities}
    return now == result(Answer([*sorted(entity for entity in named if entity.label not in now), _UNFORESEEN]))
