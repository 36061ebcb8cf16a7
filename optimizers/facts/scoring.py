"""A relation's stored answers beside the gold, so that any choice can be scored without a model."""

from collections.abc import Sequence
from functools import cached_property

import dspy
import numpy as np
from scipy import sparse

from ...kb.labels import label_key
from ...kb.linking import Entity
from ...metrics.facts import right_objects
from ...programs.facts.candidates import CandidateMatrix
from ...programs.facts.evidence import Probing
from ...programs.facts.features import Votes
from ...programs.facts.state import RelationConfig
from ...programs.facts.vote import support


class LabelledCandidates:
    """A candidate matrix with each candidate marked right or wrong.

    Args:
        config: The relation, with the matrix's members and its answer without a model.
        matrix: The candidates.
        gold: The right answers, one for each row of the matrix.
        by_id: Whether ids are scored. An unlinked label then counts neither for nor against F1.
    """

    def __init__(
        self, config: RelationConfig, matrix: CandidateMatrix, gold: Sequence[dspy.Example], *, by_id: bool
    ) -> None:
        self.config = config
        self.matrix = matrix
        self.gold = gold
        self.name = config.relation.name
        self.members = matrix.members
        self._by_id = by_id and not config.relation.is_literal
        self._votes: dict[tuple[bytes, Probing], Votes] = {}

    @cached_property
    def right(self) -> np.ndarray:
        """By candidate."""
        marks = []
        for row, gold in enumerate(self.gold):
            marks += self._marks([each.entity for each in self.matrix.candidates[self.matrix.span(row)]], gold)
        return np.array(marks, dtype=bool)

    @cached_property
    def counted(self) -> np.ndarray:
        """By candidate: whether choosing it changes F1."""
        return (self.matrix.linked | (not self._by_id)) & self.judged

    @cached_property
    def partial(self) -> np.ndarray:
        """By row: whether it comes from a review, which tells nothing of the objects that it did not judge."""
        return np.array([bool(row.get("is_partial")) for row in self.gold], dtype=bool)

    @cached_property
    def judged(self) -> np.ndarray:
        """By candidate: whether it is known to be right or wrong."""
        judged = self.right | ~self.partial[self.matrix.row_of]
        for at in np.flatnonzero(~judged):
            candidate = self.matrix.candidates[at]
            rejected = {key for each in self.gold[candidate.row].rejected for key in (each.key, label_key(each.label))}
            judged[at] = candidate.entity.key in rejected
        return judged

    @cached_property
    def gold_sizes(self) -> np.ndarray:
        return np.array([len(set(row.object_ids) - {""} if self._by_id else row.objects) for row in self.gold])

    @cached_property
    def probings(self) -> list[Probing]:
        """The uses of probing that the stored answers allow, cheapest first."""
        probed = not np.isnan(self.matrix.probes).all()
        gated = not np.isnan(self.matrix.gates).all()
        possible: dict[Probing, bool] = {"none": True, "gate": gated, "probe": probed, "both": probed and gated}
        return [probing for probing in possible if possible[probing]]

    @cached_property
    def prior_f1(self) -> np.ndarray:
        """By row, with no model."""
        prior = [entity for entity in self.config.prior if entity.id or not self._by_id]
        right = np.array([sum(self._marks(prior, row)) for row in self.gold])
        return _f1(right, np.array(len(prior)), self.gold_sizes)

    @cached_property
    def member_f1(self) -> np.ndarray:
        """By row and member, each member alone."""
        return self.vote_f1(np.eye(len(self.members), dtype=bool))[0]

    def by_strength(self, rows: np.ndarray) -> list[int]:
        """The members' positions, the best alone on these rows first."""
        return np.argsort(-self.member_f1[rows].mean(0), kind="stable").tolist()

    def strongest(self, rows: np.ndarray, count: int) -> tuple[int, ...]:
        return tuple(sorted(self.by_strength(rows)[:count]))

    def votes(self, subset: np.ndarray, probing: Probing) -> Votes:
        """The votes of these members, whose features are worked out once."""
        key = (subset.tobytes(), probing)
        if key not in self._votes:
            self._votes[key] = Votes(self.matrix, subset, probing)
        return self._votes[key]

    def f1(self, chosen: np.ndarray) -> np.ndarray:
        """By row, with these candidates."""
        chosen = chosen & self.counted
        return _f1(self.matrix.per_row(chosen & self.right), self.matrix.per_row(chosen), self.gold_sizes)

    def vote_f1(self, subsets: np.ndarray, probing: Probing = "none") -> np.ndarray:
        """By threshold (from 1), row and subset (the columns of `subsets`)."""
        levels = support(self.matrix, subsets, probing)
        sum_counted = self._row_sums(self.counted)
        sum_right = self._row_sums(self.counted & self.right)
        gold = self.gold_sizes[:, None].astype(np.float32)
        scores = []
        for threshold in range(1, subsets.sum(0).max() + 1):
            kept = (levels >= threshold).astype(np.float32)
            scores.append(_f1(sum_right @ kept, sum_counted @ kept, gold))
        return np.array(scores)

    def _row_sums(self, included: np.ndarray) -> sparse.csr_array:
        """The matrix that sums the included candidates of each row."""
        at = np.flatnonzero(included)
        entries = (np.ones(len(at), np.float32), (self.matrix.row_of[at], at))
        return sparse.csr_array(entries, shape=(len(self.gold), len(included)))

    def _marks(self, entities: Sequence[Entity], gold: dspy.Example) -> list[bool]:
        return right_objects(entities, gold, self.config.relation, by_id=self._by_id)


def _f1(right: np.ndarray, predicted: np.ndarray, gold: np.ndarray) -> np.ndarray:
    total = predicted + gold
    return np.where(total > 0, 2 * right / np.maximum(total, 1), 1)
