"""The threshold vote of Biester et al. 2023, for many subsets of the members at once."""

import numpy as np

from .candidates import CandidateMatrix
from .evidence import Probing


def support(matrix: CandidateMatrix, subsets: np.ndarray, probing: Probing = "none") -> np.ndarray:
    """By candidate and subset (the columns of `subsets`): the highest threshold that the candidate meets, or 0.

    A member that failed or abstained is left out: the votes of the others are scaled up to the subset's size.
    Where a relation has one answer, only the leader has support, and a number needs no threshold.
    """
    weights = subsets.astype(np.float32)
    sizes = weights.sum(0)
    votes = (matrix.voted & matrix.passing(probing)[:, None]).astype(np.float32) @ weights
    voters = matrix.answered.astype(np.float32) @ weights
    level = votes * sizes / np.maximum(voters, 1)
    if matrix.relation.most_answers == 1:
        level = _leaders(matrix, votes) * (sizes if matrix.relation.is_number else level)
    return level.astype(np.int16)


def chosen_by_vote(matrix: CandidateMatrix, subset: np.ndarray, threshold: int, probing: Probing) -> np.ndarray:
    return support(matrix, subset[:, None], probing)[:, 0] >= threshold


def _leaders(matrix: CandidateMatrix, votes: np.ndarray) -> np.ndarray:
    """Whether the candidate has its row's most votes. Of equals, the first is the commonest in the training facts."""
    leads = np.zeros(votes.shape, dtype=bool)
    for row in np.unique(matrix.row_of):
        span = matrix.span(row)
        leads[span.start + votes[span].argmax(0), np.arange(votes.shape[1])] = True
    return leads & (votes > 0)
