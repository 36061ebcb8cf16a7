"""A probability for each candidate, and from those the set with the best expected F1."""

from dataclasses import dataclass

import numpy as np

from ..learned import Record
from . import hyperparameters as hp
from .candidates import CandidateMatrix
from .features import Features, Votes


class Weights(Record):
    """A logistic model: weights pooled over all relations, plus each relation's departures from them."""

    pooled: dict[str, float]
    relations: dict[str, dict[str, float]] = {}

    def probabilities(self, relation: str, features: Features) -> np.ndarray:
        own = self.relations.get(relation, {})
        names = [name for name in features if name == "bias" or name in own or name in self.pooled]
        weights = np.array([self.pooled.get(name, 0.0) + own.get(name, 0.0) for name in names])
        return _sigmoid(weights @ np.array([features[name] for name in names]))


@dataclass(frozen=True)
class Verdict:
    """By candidate: its probability, and whether it is chosen. By row: the probability that it has no object."""

    probabilities: np.ndarray
    chosen: np.ndarray
    empty: np.ndarray


class Combiner(Record):
    """Weighs the votes, the probes and the training facts."""

    candidate: Weights
    """Gives the probability that a candidate is right, if its row has any object."""
    empty: Weights
    """Gives the probability that a row has no object."""
    unseen: dict[str, float] = {}
    """By relation, how many right objects a row has that are not among its candidates."""
    by_id: bool = False
    """Whether the score counts ids, so that an unlinked label neither helps nor harms it."""
    calibration: tuple[float, float] = (1.0, 0.0)
    """The slope and offset, in log-odds, that turn a chosen fact's probability into its confidence."""

    def confidence(self, probabilities: np.ndarray) -> np.ndarray:
        slope, offset = self.calibration
        return _sigmoid(slope * log_odds(probabilities) + offset)

    def decide(self, votes: Votes) -> Verdict:
        matrix = votes.matrix
        relation = matrix.relation
        if_any = self.candidate.probabilities(relation.name, votes.candidate_features) * votes.present
        empty = self.empty.probabilities(relation.name, votes.row_features) * relation.allow_empty
        if relation.most_answers == 1:
            if_any /= np.maximum(1, matrix.per_row(if_any))[matrix.row_of]
        # Few tuning rows hold a wild value, so this is not left to be learned.
        if_any *= 1 - hp.OUTLIER_DOUBT * matrix.outlier
        probabilities = if_any * (1 - empty[matrix.row_of])
        counted = matrix.linked | (not self.by_id)
        chosen = _best_sets(matrix, if_any * counted, empty, self.unseen.get(relation.name, 0.0))
        has_room = (matrix.per_row(chosen) < relation.most_answers)[matrix.row_of]
        chosen |= ~counted & (probabilities >= 0.5) & has_room
        chosen &= votes.backed | _may_be_guessed(votes, chosen)[matrix.row_of]
        return Verdict(probabilities, chosen, empty)


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    bounded = np.clip(probabilities, 1e-3, 1 - 1e-3)
    return np.log(bounded / (1 - bounded))


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(values, -30, 30)))


def _may_be_guessed(votes: Votes, chosen: np.ndarray) -> np.ndarray:
    """By row: common objects never fill in for members that name nothing, or make an answer longer than any known."""
    matrix = votes.matrix
    return (matrix.per_row(votes.named) > 0) & (matrix.per_row(chosen) <= matrix.stats.most_objects)


def _best_sets(matrix: CandidateMatrix, probabilities: np.ndarray, empty: np.ndarray, unseen: float) -> np.ndarray:
    """For each row, the likeliest k candidates with the k of best expected F1, where k = 0 scores if gold is empty."""
    rows = matrix.row_of
    most = matrix.relation.most_answers
    order = np.lexsort((-probabilities, rows))
    place = np.arange(len(rows)) - matrix.starts[rows]
    ranked = np.zeros((len(matrix.rows), place.max(initial=0) + 1))
    ranked[rows, place] = probabilities[order]

    # F1 is 2 * right / (size + gold). Given that one candidate is right, gold is it and the expected others.
    sizes = np.arange(1, ranked.shape[1] + 1)
    right = ranked.cumsum(1)
    own = (ranked**2).cumsum(1) / np.maximum(right, 1e-9)
    gold = 1 + np.minimum(ranked.sum(1, keepdims=True) - own + unseen, most - 1)
    f1 = np.where((sizes <= most) & (ranked > 0), 2 * right / (sizes + gold), -1) * (1 - empty[:, None])

    by_size = np.column_stack([empty, f1])
    chosen = np.zeros(len(rows), dtype=bool)
    chosen[order] = place < by_size.argmax(1)[rows]
    return chosen
