"""The combiner's features that compare a row's candidates, where documents are read. Named as in `features.py`."""

from dataclasses import dataclass

import numpy as np

from .candidates import CandidateMatrix
from .support import Support


@dataclass(frozen=True)
class ReadVotes:
    """By candidate: its share of the votes, and the mean probability that the asked readers give it."""

    matrix: CandidateMatrix
    support: Support
    share: np.ndarray
    reader_probability: np.ndarray

    def candidate_features(self) -> dict[str, np.ndarray]:
        features = (reader_odds, reader_share, listed_with_answer)
        return {each.__name__: each(self) for each in features} | self.support.features

    def row_features(self) -> dict[str, np.ndarray]:
        return {each.__name__: each(self) for each in (best_reader_odds, supported_votes)}

    def best_in_row(self, values: np.ndarray) -> np.ndarray:
        """By row."""
        return _greatest(values, self.matrix.row_of, len(self.matrix.rows))

    def best_in_list(self, values: np.ndarray) -> np.ndarray:
        """By candidate, and 0 for one that stands in no list."""
        lists = self.support.list_of
        is_listed = np.bincount(lists, minlength=len(lists)) > 1
        return (_greatest(values, lists, len(lists)) * is_listed)[lists]


def reader_odds(votes: ReadVotes) -> np.ndarray:
    """A reader can tell when a passage holds no answer. Even its small probabilities rank well."""
    return _log_scale(votes.reader_probability)


def reader_share(votes: ReadVotes) -> np.ndarray:
    """If there is an answer, it is the one that the reader likes best."""
    best = votes.best_in_row(votes.reader_probability)[votes.matrix.row_of]
    return np.sqrt(votes.reader_probability / np.maximum(best, 1e-12))


def listed_with_answer(votes: ReadVotes) -> np.ndarray:
    """A reader points at one item of a list, and a small model breaks one off."""
    return votes.best_in_list(np.maximum(reader_share(votes), votes.share))


def best_reader_odds(votes: ReadVotes) -> np.ndarray:
    """The reader finds no answer in the row's passages."""
    return _log_scale(votes.best_in_row(votes.reader_probability))


def supported_votes(votes: ReadVotes) -> np.ndarray:
    """Nothing that the members name stands in the row's passages."""
    return votes.best_in_row(votes.share * votes.matrix.supported)


def _greatest(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    greatest = np.zeros(count)
    np.maximum.at(greatest, groups, values)
    return greatest


def _log_scale(probabilities: np.ndarray) -> np.ndarray:
    """From 0 for one in a million to 2 for certainty."""
    return 2 + np.log10(np.maximum(probabilities, 1e-6)) / 3
