"""From one subject's evidence to its facts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...kb.linking import Entity
from ...lm.batching import batched
from . import hyperparameters as hp
from .candidates import Candidate, CandidateMatrix
from .combiner import Combiner
from .evidence import Answer, Evidence, uses_probes
from .features import Votes
from .outcome import Fact, RowOutcome
from .priors import RelationStats
from .state import RelationConfig
from .support import wordings_of
from .vote import chosen_by_vote

_UNFORESEEN = Entity("-1e18", "?")


class Decider:
    """Applies one relation's rule. Rows that run concurrently are decided together, since arrays cost little more.

    Args:
        config: The rule, and the members in the order in which they are asked.
        stats: What the training facts say.
        combiner: Without one, or for a relation that was not tuned, confidence is the share of the votes.
    """

    def __init__(self, config: RelationConfig, stats: RelationStats, combiner: Combiner | None) -> None:
        self._config = config
        self._stats = stats
        self._combiner = combiner if config.tuned else None
        self._names = [member.name for member in config.members]

    @property
    def fewest_members(self) -> int:
        """How many members must answer before the rest can be outvoted."""
        size = len(self._names)
        if self._config.rule != "vote":
            return size // 2 + 1
        to_accept = self._config.threshold
        to_reject = size - to_accept + 1
        return min(size, max(to_accept, to_reject))

    def prior(self) -> RowOutcome:
        share = self._stats.share
        return RowOutcome([Fact(each.label, each.id or None, round(share(each), 3), ()) for each in self._config.prior])

    def decide(self, evidence: Evidence) -> RowOutcome:
        """The chosen facts, surest first."""
        return batched(self._decide_all, evidence)

    def is_gated(self, evidence: Evidence) -> bool:
        """Whether the gate alone decides that there is no object. The combiner only weighs it."""
        return self._config.rule == "vote" and (evidence.gate or 0) > 0.5

    def is_settled(self, evidence: Evidence) -> bool:
        """Whether the result stands even if all unasked members answer nothing, or all back everything else."""
        relation = self._config.relation
        # A later number can move a median, a later date can add the day, and a probe can unseat the leader.
        can_be_unseated = uses_probes(self._config.probing) and relation.most_answers == 1
        if relation.tolerance or relation.answer == "date" or can_be_unseated:
            return False
        if not any(answer and answer.is_usable for answer in evidence.answers):
            return False
        return batched(self._are_settled, evidence)

    def _are_settled(self, rows: Sequence[Evidence]) -> list[bool]:
        both = self._labels([*rows, *(_with_rest(row, Answer()) for row in rows)])
        now = both[: len(rows)]
        if_empty = both[len(rows) :]
        steady = [at for at in range(len(rows)) if now[at] == if_empty[at]]
        if_opposed = self._labels([_with_rest(rows[at], _rivals(rows[at], now[at])) for at in steady])
        settled = {at for at, labels in zip(steady, if_opposed, strict=True) if labels == now[at]}
        return [at in settled for at in range(len(rows))]

    def _decide_all(self, rows: Sequence[Evidence]) -> list[RowOutcome]:
        votes = self._votes(rows)
        if self._combiner is None:
            confidence = votes.share * (1 - hp.OUTLIER_DOUBT * votes.matrix.outlier)
            chosen = self._by_vote(votes)
            empty = np.zeros(len(rows))
        else:
            verdict = self._combiner.decide(votes)
            confidence = self._combiner.confidence(verdict.probabilities)
            chosen = verdict.chosen if self._config.rule == "combiner" else self._by_vote(votes)
            empty = verdict.empty
        facts: list[list[Fact]] = [[] for _ in rows]
        for at in sorted(np.flatnonzero(chosen), key=lambda at: -confidence[at]):
            candidate = votes.matrix.candidates[at]
            facts[candidate.row].append(self._fact(candidate, float(confidence[at]), rows[candidate.row]))
        return [
            RowOutcome(found, float(probability) if not found and self._says_none(row) else None)
            for row, found, probability in zip(rows, facts, empty, strict=True)
        ]

    def _says_none(self, evidence: Evidence) -> bool:
        """Whether the gate, or most of the members that replied, say that there is no object."""
        if evidence.dossier:
            # That the documents name no object does not show that there is none.
            return False
        replies = [answer for answer in evidence.answers if answer]
        empty = sum(answer.status == "whole" and not answer.entities for answer in replies)
        return self._config.relation.allow_empty and ((evidence.gate or 0) > 0.5 or 2 * empty > len(replies))

    def _fact(self, candidate: Candidate, confidence: float, evidence: Evidence) -> Fact:
        wordings = Counter(wordings_of(candidate.mentions, evidence))
        quotes = evidence.dossier.quotes(candidate.occurrences) if evidence.dossier else []
        confidence = round(confidence, 3)
        return Fact(
            label=candidate.entity.label,
            id=candidate.entity.id or None,
            confidence=confidence,
            sources=tuple(self._names[mention.member] for mention in candidate.mentions),
            wording=max(wordings, key=wordings.__getitem__, default=""),
            precision=self._config.proof.bound(confidence) if candidate.mentions or quotes else 0.0,
            evidence=quotes,
        )

    def _labels(self, rows: Sequence[Evidence]) -> list[set[str]]:
        if not rows:
            return []
        votes = self._votes(rows)
        if self._combiner and self._config.rule == "combiner":
            chosen = self._combiner.decide(votes).chosen
        else:
            chosen = self._by_vote(votes)
        labels: list[set[str]] = [set() for _ in rows]
        for at in np.flatnonzero(chosen):
            candidate = votes.matrix.candidates[at]
            labels[candidate.row].add(candidate.entity.label)
        return labels

    def _votes(self, rows: Sequence[Evidence]) -> Votes:
        matrix = CandidateMatrix(self._config.relation, self._stats, self._names, rows)
        return Votes(matrix, np.ones(len(self._names), dtype=bool), self._config.probing)

    def _by_vote(self, votes: Votes) -> np.ndarray:
        return chosen_by_vote(votes.matrix, votes.asked, self._config.threshold, self._config.probing)


def _rivals(evidence: Evidence, chosen: set[str]) -> Answer:
    """An answer that backs everything but what is chosen."""
    named = {entity for answer in evidence.answers if answer for entity in answer.entities}
    return Answer([*sorted(entity for entity in named if entity.label not in chosen), _UNFORESEEN])


def _with_rest(evidence: Evidence, answer: Answer) -> Evidence:
    """The evidence, had all unasked members given this answer."""
    unasked = len(evidence.answers) - evidence.asked
    return replace(evidence, answers=[*evidence.answers[: evidence.asked], *[answer] * unasked])
