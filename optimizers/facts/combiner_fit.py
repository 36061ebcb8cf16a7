"""Fitting the combiner, pooled over relations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from ...programs.facts.candidates import Probing
from ...programs.facts.combiner import Combiner, Features, Weights, features, weights_of
from .scoring import LabelledCandidates

_RANDOM_VIEWS = 3
# A feature's scale sets how far its weight may stray from zero: pooled weights freely, a relation's own less so.
_POOLED_SCALE = 2.0
_MEMBER_SCALE = 0.7
_RELATION_SCALE = 0.8


@dataclass(frozen=True)
class _Block:
    relation: int
    features: Features
    outcomes: np.ndarray
    rows: np.ndarray
    weights: np.ndarray


class CombinerFitter:
    """Learns from several subsets of each relation's members, so that one model serves whichever are asked."""

    def __init__(self, relations: Sequence[LabelledCandidates], *, by_id: bool, seed: int) -> None:
        self._relations, self._by_id = relations, by_id
        rng = np.random.default_rng(seed)
        candidates, empties = [], []
        for at, graded in enumerate(relations):
            tally, has_answer = graded.tally, graded.sizes > 0
            for asked, probing, weight in _views(graded, rng):
                by_candidate, by_row, present = features(tally, asked, graded.members, probing)
                keep = present & has_answer[tally.row_of]
                kept = {name: values[keep] for name, values in by_candidate.items()}
                candidates.append(_Block(at, kept, graded.right[keep], tally.row_of[keep], np.full(keep.sum(), weight)))
                if graded.policy.relation.allow_empty:
                    rows = np.arange(len(has_answer))
                    empties.append(_Block(at, by_row, ~has_answer, rows, np.full(len(rows), weight)))
        names = [graded.name for graded in relations]
        self._candidate, self._empty = _Problem(candidates, names), _Problem(empties, names)

    def fit(self, rows: Sequence[np.ndarray]) -> Combiner:
        """The combiner learned on the rows that each relation's mask marks."""
        unseen = {}
        for graded, mask in zip(self._relations, rows, strict=True):
            found = graded.tally.per_row(graded.right)
            if (hit := mask & (found > 0)).any():
                unseen[graded.name] = round(float(np.maximum(graded.sizes - found, 0)[hit].mean()), 2)
        return Combiner(
            candidate=self._candidate.fit(rows), empty=self._empty.fit(rows), unseen=unseen, by_id=self._by_id
        )


def calibrated(combiner: Combiner, probabilities: np.ndarray, right: np.ndarray) -> Combiner:
    """The combiner, with its confidence corrected by how often the facts that it stated on other rows were right."""
    # Pseudo-facts that are exactly as right as they claim keep a few real ones from bending the line far.
    anchors = np.linspace(0.05, 0.95, 10)
    odds = logit(np.clip(np.concatenate([probabilities, anchors, anchors]), 1e-3, 1 - 1e-3))
    outcomes = np.concatenate([right, np.ones(10), np.zeros(10)])
    weights = np.concatenate([np.ones(len(right)), 4 * anchors, 4 * (1 - anchors)])
    model: Any = LogisticRegression(C=1e4).fit(odds[:, None], outcomes, sample_weight=weights)
    line = (round(float(model.coef_[0, 0]), 3), round(float(model.intercept_[0]), 3))
    return combiner.model_copy(update={"calibration": line})


def _views(graded: LabelledCandidates, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, Probing, float]]:
    """All members; the strongest few, as they are likely to be asked; and for each row, some at random."""
    count, rows, probings = len(graded.members), len(graded.gold), graded.probings
    strength = np.argsort(np.argsort(-graded.member_f1.mean(0), kind="stable"))
    views = [(strength < size, 0.4 if size == count else 0.12) for size in sorted({1, 2, count // 2 or 1, count})]
    for _ in range(_RANDOM_VIEWS):
        views.append((rng.random((rows, count)).argsort(1) < rng.integers(1, count + 1, (rows, 1)), 0.12))
    for turn, (asked, weight) in enumerate(views):
        yield asked, probings[-1 - turn % len(probings)], weight


class _Problem:
    """One logistic regression whose columns are each feature pooled, and each feature within each relation."""

    def __init__(self, blocks: Sequence[_Block], relations: Sequence[str]) -> None:
        self._blocks, self._columns = blocks, {}
        parts = []
        for block in blocks:
            values = np.array(list(block.features.values()), dtype=float).T
            keys = [(owner, name) for owner in ("", relations[block.relation]) for name in block.features]
            columns = np.array([self._columns.setdefault(key, len(self._columns)) for key in keys])
            part = sparse.csr_array(np.hstack([values, values]) * [_scale(*key) for key in keys])
            parts.append((part.data, columns[part.indices].astype(np.int32), part.indptr))
        shaped = [sparse.csr_array(part, shape=(len(part[2]) - 1, len(self._columns))) for part in parts]
        self._matrix = sparse.vstack(shaped, format="csr") if blocks else None

    def fit(self, rows: Sequence[np.ndarray]) -> Weights:
        if self._matrix is None:
            return Weights(pooled={"bias": -3.0})
        keep = np.concatenate([rows[block.relation][block.rows] for block in self._blocks])
        outcomes = np.concatenate([block.outcomes for block in self._blocks])[keep]
        weights = np.concatenate([block.weights for block in self._blocks])[keep]
        if len(set(outcomes)) < 2:
            # With one outcome there is nothing to tell apart, only a rate to estimate.
            odds = (weights[outcomes].sum() + 1) / (weights[~outcomes].sum() + 1)
            return Weights(pooled=weights_of({"bias": np.log(odds)}))
        model = LogisticRegression(fit_intercept=False, max_iter=300, tol=1e-4)
        coefficients = model.fit(self._matrix[keep], outcomes, sample_weight=weights).coef_[0]  # pyright: ignore
        by_owner: dict[str, dict[str, float]] = {}
        for (owner, name), column in self._columns.items():
            by_owner.setdefault(owner, {})[name] = coefficients[column] * _scale(owner, name)
        rounded = {owner: weights_of(values) for owner, values in by_owner.items()}
        return Weights(pooled=rounded.pop(""), relations=rounded)


def _scale(owner: str, name: str) -> float:
    return _RELATION_SCALE if owner else _MEMBER_SCALE if ": " in name else _POOLED_SCALE
