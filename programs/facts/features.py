"""The combiner's features. A function's name is its weight's name in a saved program, and its docstring is its reason.

Each is scaled to about ±1, so that one penalty suits them all.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from .candidates import CandidateMatrix
from .evidence import Probing, uses_gate, uses_probes
from .reading_features import ReadVotes

Features = dict[str, np.ndarray]
Feature = Callable[["Votes"], np.ndarray]


class Votes:
    """A candidate matrix, had only some of its members been asked.

    Args:
        matrix: The candidates.
        asked: A mask of the members, for all rows or for each.
        probing: Whether the probes and the gate count.
    """

    def __init__(self, matrix: CandidateMatrix, asked: np.ndarray, probing: Probing) -> None:
        self.matrix = matrix
        self.asked = asked
        self.probing: Probing = probing
        # By row and member.
        self.whole = matrix.whole & asked
        self.abstained = matrix.abstained & asked
        self.listed = (matrix.length > 0) & asked
        self.said_empty = self.whole & ~self.listed
        # By candidate and member.
        asked_about = np.broadcast_to(asked, self.whole.shape)[matrix.row_of]
        self.voted = matrix.voted & asked_about
        self.answered = matrix.answered & asked_about
        # By candidate.
        self.count = self.voted.sum(1)
        self.voters = np.maximum(self.answered.sum(1), 1)
        self.share = self.count / self.voters
        self.named = self.count > 0
        self.present = self.named | matrix.suggested
        self.reading = None
        if matrix.support:
            reader_probability = _mean(matrix.support.reader_probability, asked_about, 0)
            self.reading = ReadVotes(matrix, matrix.support, self.share, reader_probability)
            self.present |= reader_probability > 0
        self.backed = self.named | matrix.supported
        """Whether a member or a passage stands behind the candidate."""

    @cached_property
    def candidate_features(self) -> Features:
        features = {"bias": np.ones(len(self.count))} | {each.__name__: each(self) for each in _CANDIDATE_FEATURES}
        if self.reading:
            features |= self.reading.candidate_features()
        # Members differ in how far a vote, and a silence, can be trusted.
        scale = 1 / np.sqrt(self.voters)
        for at, name in self._members():
            features[f"for: {name}"] = self.voted[:, at] * scale
            features[f"against: {name}"] = (self.answered[:, at] & ~self.voted[:, at]) * scale
        return features

    @cached_property
    def row_features(self) -> Features:
        features = {"bias": np.ones(len(self.whole))} | {each.__name__: each(self) for each in _ROW_FEATURES}
        if self.reading:
            features |= self.reading.row_features()
        # Some members never give an empty answer, and others give it too readily.
        scale = 1 / np.sqrt(self.speakers)
        for at, name in self._members():
            features[f"empty: {name}"] = (self.said_empty[:, at] | self.abstained[:, at]) * scale
            features[f"answered: {name}"] = self.listed[:, at] * scale
        return features

    @cached_property
    def speakers(self) -> np.ndarray:
        """By row: the members that gave a whole list or abstained, and at least 1."""
        return np.maximum((self.whole | self.abstained).sum(1), 1)

    @cached_property
    def row_agreement(self) -> np.ndarray:
        """By candidate: the share that an average vote in its row was part of."""
        per_row = self.matrix.per_row
        return (per_row(self.share * self.count) / np.maximum(per_row(self.count), 1))[self.matrix.row_of]

    @cached_property
    def mean_token_probability(self) -> np.ndarray:
        """By candidate, or NaN."""
        return _mean(self.matrix.probability, self.voted, np.nan)

    @cached_property
    def mean_co_occurrence(self) -> np.ndarray:
        return _mean(self.matrix.co_occurrence, self.whole[self.matrix.row_of], 0)

    def _members(self) -> list[tuple[int, str]]:
        ever_asked = np.flatnonzero(np.atleast_2d(self.asked).any(0)).tolist()
        return [(at, self.matrix.members[at]) for at in ever_asked]


# Is a candidate right, if its row has any object?


def vote_share(votes: Votes) -> np.ndarray:
    """The paper's signal: wordings agree on what the model knows."""
    return votes.share


def vote_count(votes: Votes) -> np.ndarray:
    """Five of five says more than one of one."""
    return np.log1p(votes.count)


def agreement(votes: Votes) -> np.ndarray:
    """Where the lists differ throughout, the model is guessing, even at what several of them share."""
    return votes.row_agreement * votes.named


def agreement_if_unnamed(votes: Votes) -> np.ndarray:
    """A common object that nobody named is worth a guess only where the members seem not to know."""
    return votes.row_agreement * ~votes.named


def rank(votes: Votes) -> np.ndarray:
    """A list begins with what the model knows, and ends with padding."""
    return _mean(1 / (1 + votes.matrix.rank), votes.voted, 0)


def token_probability(votes: Votes) -> np.ndarray:
    """Tells a recalled name from an invented one, even with a single member."""
    return np.nan_to_num(np.sqrt(votes.mean_token_probability) - 0.5)


def probe(votes: Votes) -> np.ndarray:
    """The model's second opinion, from the yes/no question about this candidate."""
    return _log_odds(votes.matrix.probes) * votes.named * uses_probes(votes.probing)


def frequency(votes: Votes) -> np.ndarray:
    """Objects that are common in the training facts are common in new ones."""
    return np.log(votes.matrix.frequency + 0.01) / 2 + 2


def seen(votes: Votes) -> np.ndarray:
    """A named object that the training facts have at all is of the right kind, and is spelt as the gold spells it."""
    return (votes.matrix.frequency > 0) * votes.named


def co_occurrence(votes: Votes) -> np.ndarray:
    """Objects come in groups, such as the neighbours of neighbouring countries."""
    return 2 * votes.mean_co_occurrence


def co_occurrence_if_unnamed(votes: Votes) -> np.ndarray:
    """A group also tells what a list left out: who plays the guitar often sings."""
    return 2 * votes.mean_co_occurrence * ~votes.named


def symmetric(votes: Votes) -> np.ndarray:
    """A training fact says so the other way round."""
    return votes.matrix.symmetric


def unlinked(votes: Votes) -> np.ndarray:
    """A label that no id was found for is more often made up."""
    return ~votes.matrix.linked * votes.named


def is_subject(votes: Votes) -> np.ndarray:
    """A small model that does not know repeats the subject."""
    return votes.matrix.is_subject


def brevity(votes: Votes) -> np.ndarray:
    """A long label is more often a description, and a single word more often the wrong namesake."""
    return 1 / votes.matrix.words


_CANDIDATE_FEATURES: tuple[Feature, ...] = (
    *(vote_share, vote_count, agreement, agreement_if_unnamed, rank, token_probability, probe),
    *(frequency, seen, co_occurrence, co_occurrence_if_unnamed, symmetric),
    *(unlinked, is_subject, brevity),
)


# Does a row have no object?


def empty_share(votes: Votes) -> np.ndarray:
    """Members that say so, which is not the same as not knowing."""
    return votes.said_empty.sum(1) / votes.speakers


def lists_given(votes: Votes) -> np.ndarray:
    """Each member that names something speaks against it."""
    return np.log1p(votes.listed.sum(1))


def seen_objects(votes: Votes) -> np.ndarray:
    """A model that has nothing to name invents something, which the training facts seldom have."""
    return np.minimum(1, votes.matrix.per_row(seen(votes) * votes.share))


def object_probability(votes: Votes) -> np.ndarray:
    """An invented object also has less probable tokens."""
    return np.sqrt(votes.matrix.per_row(np.nan_to_num(votes.mean_token_probability) * votes.share))


def empty_probability(votes: Votes) -> np.ndarray:
    """A small model seldom writes [], but comes closer to it where it should."""
    return _log_odds(_mean(votes.matrix.empty_probability, votes.whole, np.nan))


def gate(votes: Votes) -> np.ndarray:
    """The answer to the relation's own question for this, such as whether the subject is alive."""
    return _log_odds(votes.matrix.gates) * uses_gate(votes.probing)


_ROW_FEATURES: tuple[Feature, ...] = (
    empty_share,
    lists_given,
    seen_objects,
    object_probability,
    empty_probability,
    gate,
)


def _mean(values: np.ndarray, where: np.ndarray, otherwise: float) -> np.ndarray:
    """Over the members that `where` marks and that have a value."""
    where = where & ~np.isnan(values)
    counts = where.sum(1)
    return np.where(counts > 0, np.where(where, values, 0).sum(1) / np.maximum(counts, 1), otherwise)


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    """0 where there is no reading."""
    bounded = np.where(np.isnan(probabilities), 0.5, probabilities).clip(0.01, 0.99)
    return np.log(bounded / (1 - bounded)) / 3
