"""Scoring every subset, threshold and use of probing for the vote, as section 2.4 of the paper does."""

from functools import cached_property

import numpy as np

from .choices import Choice
from .scoring import LabelledCandidates


class VoteEnumeration:
    """Every vote of a relation, scored once for each row. Time and memory double with each member.

    Args:
        labelled: The stored answers.
        sizes: How many members a subset may have.
    """

    def __init__(self, labelled: LabelledCandidates, sizes: range) -> None:
        self._labelled = labelled
        self._sizes = sizes
        count = len(labelled.members)
        every = (np.arange(1, 2**count) >> np.arange(count)[:, None]) & 1 > 0
        self._subsets = every[:, np.isin(every.sum(0), sizes)]

    def best_of_each_size(self, rows: np.ndarray) -> dict[Choice, float]:
        """Smallest first, with their mean F1 on the rows that the mask marks."""
        means = (rows / rows.sum()).astype(np.float32) @ self._scores
        best = {}
        for size in self._sizes:
            columns = np.flatnonzero(self._subsets.sum(0) == size)
            table = means[:, :size, columns]
            # Among equals the first wins, which is the one with the least probing.
            probing, threshold, column = np.argwhere(table >= table.max() - 1e-6)[0]
            members = tuple(np.flatnonzero(self._subsets[:, columns[column]]).tolist())
            choice = Choice("vote", members, int(threshold) + 1, self._labelled.probings[probing])
            best[choice] = round(float(table.max()), 6)
        return best

    @cached_property
    def _scores(self) -> np.ndarray:
        """F1 by probing, threshold, row and subset."""
        return np.stack([self._labelled.vote_f1(self._subsets, probing) for probing in self._labelled.probings])
