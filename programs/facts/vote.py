"""The threshold vote, for many subsets of the members at once."""

import numpy as np

from .candidates import CandidateMatrix, Probing


def support(tally: CandidateMatrix, row: int, subsets: np.ndarray, probing: Probing = "none") -> np.ndarray:
    """The highest threshold that each of a row's candidates meets in each subset (M by S); 0 for none.

    A member that failed or abstained is left out: the votes of the others are scaled up to the subset's size.
    Where a relation has one answer, only the leader has support, and a number needs no threshold.
    """
    span = slice(tally.starts[row], tally.starts[row + 1])
    weights, sizes = subsets.astype(np.float32), subsets.sum(0, dtype=np.float32)
    votes = (tally.voted[span] & tally.passing(probing)[span, None]).astype(np.float32) @ weights
    level = votes
    if not tally.heard[span].all():
        level = votes * sizes // np.maximum(tally.heard[span].astype(np.float32) @ weights, 1)
    if tally.relation.most_answers == 1 and len(votes):
        leads = (np.arange(len(votes))[:, None] == votes.argmax(0)) & (votes > 0)
        level = leads * (sizes if tally.relation.is_number else level)
    return level.astype(np.int16)
