"""A relation's stored answers beside the gold, so that any choice can be scored without a model."""

from collections.abc import Sequence
from functools import cached_property

import dspy
import numpy as np

from ...kb.linking import Entity
from ...metrics.facts import right_labels
from ...programs.facts.candidates import CandidateMatrix, Probing
from ...programs.facts.state import RelationConfig
from ...programs.facts.vote import support


class LabelledCandidates:
    """A tally with each candidate marked right or wrong. By id, an unlinked label does not count in F1."""

    def __init__(
        self, policy: RelationConfig, tally: CandidateMatrix, gold: Sequence[dspy.Example], *, by_id: bool
    ) -> None:
        self.policy, self.tally, self.gold = policy, tally, gold
        self.name = policy.relation.name
        self.members = [member.name for member in policy.members]
        self._by_id = by_id and not policy.relation.is_number
        self.sizes = np.array([len(set(row.object_ids) - {""} if self._by_id else row.objects) for row in gold])
        spans = zip(gold, tally.starts[:-1], tally.starts[1:], strict=True)
        marks = [mark for row, start, end in spans for mark in self._marks(tally.candidates[start:end], row)]
        self.right = np.array(marks, dtype=bool)
        self.counted = tally.traits["linked"] > 0 if self._by_id else np.ones(len(marks), dtype=bool)

    def _marks(self, entities: Sequence[Entity], row: dspy.Example) -> list[bool]:
        relation = self.policy.relation
        by_label = right_labels(
            [entity.label for entity in entities], row, relation.tolerance if relation.is_number else None
        )
        if not self._by_id:
            return by_label
        return [
            entity.id in row.object_ids if entity.id else mark for entity, mark in zip(entities, by_label, strict=True)
        ]

    @property
    def probings(self) -> list[Probing]:
        """The uses of probing that the stored answers allow, cheapest first."""
        probed, gated = not np.isnan(self.tally.probes).all(), not np.isnan(self.tally.gates).all()
        options: list[tuple[Probing, bool]] = [
            ("none", True),
            ("gate", gated),
            ("probe", probed),
            ("both", probed and gated),
        ]
        return [probing for probing, possible in options if possible]

    def f1(self, chosen: np.ndarray) -> np.ndarray:
        """Each row's F1 with these candidates."""
        chosen = chosen & self.counted
        return _f1(self.tally.per_row(chosen & self.right), self.tally.per_row(chosen), self.sizes)

    @cached_property
    def prior_f1(self) -> np.ndarray:
        prior = [entity for entity in self.policy.prior if entity.id or not self._by_id]
        return _f1(np.array([sum(self._marks(prior, row)) for row in self.gold]), np.array(len(prior)), self.sizes)

    def vote_f1(self, subsets: np.ndarray, probing: Probing = "none") -> np.ndarray:
        """F1 by row, threshold (from 1) and subset (the columns of `subsets`)."""
        thresholds = np.arange(1, subsets.sum(0).max() + 1, dtype=np.int16)[:, None]
        scores = np.empty((len(self.gold), len(thresholds), subsets.shape[1]), dtype=np.float32)
        for row, size in enumerate(self.sizes):
            span = slice(self.tally.starts[row], self.tally.starts[row + 1])
            in_play = self.counted[span] & self.tally.voted[span].any(1)
            kept = support(self.tally, row, subsets, probing)[in_play, None] >= thresholds
            right = kept[self.right[span][in_play]].sum(0, dtype=np.int16)
            scores[row] = _f1(right, kept.sum(0, dtype=np.int16), np.int16(size))
        return scores

    def chosen_by_vote(self, subset: np.ndarray, threshold: int, probing: Probing) -> np.ndarray:
        levels = [support(self.tally, row, subset[:, None], probing)[:, 0] for row in range(len(self.gold))]
        return np.concatenate(levels) >= threshold

    @cached_property
    def member_f1(self) -> np.ndarray:
        """F1 by row and member, each member alone."""
        return self.vote_f1(np.eye(len(self.members), dtype=bool))[:, 0]


def _f1(right: np.ndarray, predicted: np.ndarray, gold: np.ndarray | np.int16) -> np.ndarray:
    total = predicted + gold
    return np.where(total > 0, 2 * right / np.maximum(total, 1), 1)
