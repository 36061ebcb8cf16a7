"""A probability for each candidate, and from those the set with the best expected F1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..base import Record
from .candidates import CandidateMatrix, Probing

Features = dict[str, np.ndarray]


class Weights(Record):
    """A logistic model: weights pooled over all relations, plus each relation's departures from them."""

    pooled: dict[str, float]
    relations: dict[str, dict[str, float]] = {}

    def probabilities(self, relation: str, features: Features) -> np.ndarray:
        own = self.relations.get(relation, {})
        weights = np.array([self.pooled.get(name, 0.0) + own.get(name, 0.0) for name in features])
        return 1 / (1 + np.exp(-np.clip(weights @ np.array(list(features.values())), -30, 30)))


@dataclass(frozen=True)
class Verdict:
    """By candidate: its probability, and whether it is chosen. By row: the F1 to expect."""

    probabilities: np.ndarray
    chosen: np.ndarray
    expected: np.ndarray


class Combiner(Record):
    """`candidate` gives the chance that a candidate is right if the row has any answer; `empty` that it has none."""

    candidate: Weights
    empty: Weights
    unseen: dict[str, float] = {}
    """By relation, how many right objects a row has that are not among its candidates."""
    by_id: bool = False
    """Whether the score counts ids, so that an unlinked label neither helps nor harms it."""
    calibration: tuple[float, float] = (1.0, 0.0)
    """The slope and offset, in log-odds, that turn a chosen fact's chance into its confidence."""

    def confidence(self, probabilities: np.ndarray) -> np.ndarray:
        bounded, (slope, offset) = np.clip(probabilities, 1e-3, 1 - 1e-3), self.calibration
        return 1 / (1 + np.exp(-slope * np.log(bounded / (1 - bounded)) - offset))

    def decide(self, tally: CandidateMatrix, asked: np.ndarray, members: Sequence[str], probing: Probing) -> Verdict:
        relation = tally.relation
        candidate, row, present = features(tally, asked, members, probing)
        given_any = self.candidate.probabilities(relation.name, candidate) * present
        empty = self.empty.probabilities(relation.name, row) * relation.allow_empty
        if relation.most_answers == 1:
            given_any /= np.maximum(1, tally.per_row(given_any))[tally.row_of]
        probabilities = given_any * (1 - empty[tally.row_of])
        counted = tally.traits["linked"] if self.by_id else 1
        chosen, expected = _best_sets(tally, given_any * counted, empty, self.unseen.get(relation.name, 0.0))
        if self.by_id:
            room = (tally.per_row(chosen) < relation.most_answers)[tally.row_of]
            chosen |= (counted == 0) & (probabilities >= 0.5) & room
        return Verdict(probabilities, chosen, expected)


def features(
    tally: CandidateMatrix, asked: np.ndarray, members: Sequence[str], probing: Probing
) -> tuple[Features, Features, np.ndarray]:
    """Features by candidate and by row had only the members `asked` answered, and which candidates there would be.

    `asked` is one mask for all rows, or one for each.
    """
    rows, traits = tally.row_of, tally.traits
    asked = np.broadcast_to(asked, tally.whole.shape)
    voted, heard = tally.voted & asked[rows], tally.heard & asked[rows]
    votes, voters = voted.sum(1), np.maximum(heard.sum(1), 1)
    share, backed = votes / voters, votes > 0
    whole, abstained = tally.whole & asked, tally.abstained & asked
    spoke = np.maximum((whole | abstained).sum(1), 1)
    said_empty = whole & (tally.length == 0)
    top_share = np.zeros(len(tally.rows))
    np.maximum.at(top_share, rows, share)
    chance = _mean(tally.chance, voted)
    agreement = tally.per_row(share * votes) / np.maximum(tally.per_row(votes), 1)
    probe = _log_odds(tally.probes if probing in ("probe", "both") else np.full(len(rows), np.nan)) * backed
    gate = _log_odds(tally.gates if probing in ("gate", "both") else np.full(len(tally.rows), np.nan))
    candidate = {
        "bias": np.ones(len(rows)),
        "backed": backed,
        "share": share,
        "votes": np.log1p(votes),
        "alone": (voters == 1) * backed,
        "against": np.log1p(voters - votes),
        "unanimous": (share == 1) * np.log(voters),
        "behind": top_share[rows] - share,
        "agreement": agreement[rows] * backed,
        "agreement if unbacked": agreement[rows] * ~backed,
        "rank": np.nan_to_num(_mean(1 / (1 + tally.rank), voted)),
        "list length": np.nan_to_num(np.log(_mean(tally.length[rows], voted))),
        "rivals": np.log1p(tally.per_row(backed))[rows] / 2,
        "token chance": np.nan_to_num(np.sqrt(chance) - 0.5),
        "empty votes": (said_empty.sum(1) / spoke)[rows],
        "abstentions": (abstained.sum(1) / spoke)[rows],
        "frequency": np.log(traits["share"] + 0.01) / 2 + 2,
        "frequency if unbacked": (np.log(traits["share"] + 0.01) / 2 + 2) * ~backed,
        "seen": (traits["share"] > 0) * backed,
        "company": _mean(tally.company, whole[rows], 0.0) * 2,
        "unlinked": (1 - traits["linked"]) * backed,
        "probe": probe,
    } | {
        name: traits[name] for name in ("resemblance", "mirrored", "denied", "is_subject", "overlap", "typed", "short")
    }
    row = {
        "bias": np.ones(len(tally.rows)),
        "usually empty": _log_odds(np.full(len(tally.rows), tally.knowledge.empty_share)) * 2,
        "empty votes": said_empty.sum(1) / spoke,
        "answers given": np.log1p((tally.length * asked > 0).sum(1)),
        "abstentions": abstained.sum(1) / spoke,
        "top share": top_share,
        "agreement": agreement,
        "empty chance": _log_odds(_mean(tally.empty_chance, whole)),
        "token chance": np.nan_to_num(np.sqrt(tally.per_row(np.nan_to_num(chance) * share))),
        "gate": gate,
    }
    for at in np.flatnonzero(asked.any(0)).tolist():
        name = members[at]
        candidate[f"for: {name}"] = voted[:, at] / np.sqrt(voters)
        candidate[f"against: {name}"] = (heard[:, at] & ~voted[:, at]) / np.sqrt(voters)
        row[f"empty: {name}"] = (said_empty[:, at] | abstained[:, at]) / np.sqrt(spoke)
        row[f"answered: {name}"] = (asked[:, at] & (tally.length[:, at] > 0)) / np.sqrt(spoke)
    return candidate, row, backed | (traits["from_prior"] > 0)


def _mean(values: np.ndarray, where: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    where = where & ~np.isnan(values)
    counts = where.sum(1)
    return np.where(counts > 0, np.where(where, values, 0).sum(1) / np.maximum(counts, 1), otherwise)


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Scaled to about ±1.5, and 0 where there is no reading."""
    bounded = np.clip(np.nan_to_num(probabilities, nan=0.5), 0.01, 0.99)
    return np.log(bounded / (1 - bounded)) / 3


def _best_sets(
    tally: CandidateMatrix, probabilities: np.ndarray, empty: np.ndarray, unseen: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the likeliest k candidates with the k of best expected F1, where k = 0 scores if gold is empty."""
    rows, most = tally.row_of, tally.relation.most_answers
    order = np.lexsort((-probabilities, rows))
    place = np.arange(len(rows)) - tally.starts[rows]
    ranked = np.zeros((len(tally.rows), place.max(initial=0) + 1))
    ranked[rows, place] = probabilities[order]
    total, sizes = ranked.sum(1, keepdims=True), np.arange(1, ranked.shape[1] + 1)
    right = ranked.cumsum(1)
    # F1 is 2 * right / (size + gold). Given that one candidate is right, gold is it and the expected others.
    own = (ranked**2).cumsum(1) / np.maximum(right, 1e-9)
    gold = 1 + np.minimum(total - own + unseen, most - 1)
    f1 = np.where((sizes <= most) & (ranked > 0), 2 * right / (sizes + gold), -1) * (1 - empty[:, None])
    options = np.column_stack([empty, f1])
    chosen = np.zeros(len(rows), dtype=bool)
    chosen[order] = place < options.argmax(1)[rows]
    return chosen, options.max(1)


def weights_of(values: Mapping[str, float]) -> dict[str, float]:
    """Rounded for the saved file, without those too small to matter."""
    return {name: round(float(value), 3) for name, value in values.items() if abs(value) >= 0.005}
