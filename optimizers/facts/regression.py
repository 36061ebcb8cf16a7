"""A logistic regression whose weights are shared between relations, as far as their samples allow."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from ...programs.facts.combiner import Weights
from ...programs.facts.features import Features
from . import hyperparameters as hp

RowMasks = Mapping[str, np.ndarray]
"""By relation, which of its rows are meant."""
_POOLED = ""


@dataclass(frozen=True)
class Samples:
    """Training samples from one relation. `rows` says which row each one is about."""

    relation: str
    features: Features
    outcomes: np.ndarray
    rows: np.ndarray
    weight: float


class Regression:
    """One logistic regression whose columns are each feature pooled, and each feature within each relation.

    Args:
        blocks: The samples.
        usual: The pooled weights that stand unless the samples speak against them. Any other is 0.
    """

    def __init__(self, blocks: Sequence[Samples], usual: Mapping[str, float]) -> None:
        self._usual = usual
        self._blocks = blocks
        keys = dict.fromkeys(key for block in blocks for key in _keys(block))
        self._columns = {key: column for column, key in enumerate(keys)}
        self._centre = np.array([usual.get(name, 0) * (owner == _POOLED) / _scale(owner, name) for owner, name in keys])
        self._design: Any = sparse.vstack(list(map(self._design_of, blocks)), format="csr") if blocks else None

    def fit(self, rows: RowMasks) -> Weights:
        if not self._blocks:
            return Weights(pooled={"bias": hp.RARELY_EMPTY_BIAS})
        kept = np.concatenate([rows[block.relation][block.rows] for block in self._blocks])
        outcomes = np.concatenate([block.outcomes for block in self._blocks])[kept]
        weights = np.concatenate([np.full(len(block.rows), block.weight) for block in self._blocks])[kept]
        if not self._usual and (outcomes.all() or not outcomes.any()):
            # With one outcome there is nothing to tell apart, only a rate to estimate.
            odds = (weights[outcomes].sum() + 1) / (weights[~outcomes].sum() + 1)
            return Weights(pooled={"bias": round(float(np.log(odds)), 3)})
        coefficients = _fitted(self._design[kept], outcomes, weights, self._centre)
        by_owner: dict[str, dict[str, float]] = defaultdict(dict)
        for (owner, name), coefficient in zip(self._columns, coefficients, strict=True):
            weight = float(coefficient * _scale(owner, name))
            if abs(weight) >= hp.SMALLEST_WEIGHT:
                by_owner[owner][name] = round(weight, 3)
        return Weights(pooled=by_owner.pop(_POOLED, {}), relations=by_owner)

    def _design_of(self, block: Samples) -> sparse.csr_array:
        keys = _keys(block)
        values = np.array(list(block.features.values()), dtype=float).T
        compact = sparse.csr_array(np.hstack([values, values]) * [_scale(*key) for key in keys])
        columns = np.array([self._columns[key] for key in keys], dtype=np.int32)
        shape = (len(values), len(self._columns))
        return sparse.csr_array((compact.data, columns[compact.indices], compact.indptr), shape=shape)


def _fitted(design: Any, outcomes: np.ndarray, weights: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Ridge logistic regression. scikit-learn's can only shrink towards zero."""

    def loss_and_gradient(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ coefficients
        departure = coefficients - centre
        # Several times as fast as `np.logaddexp`.
        softplus = np.maximum(odds, 0) + np.log(1 + np.exp(-np.abs(odds)))
        probabilities = np.exp(odds - softplus)
        loss = weights @ (softplus - outcomes * odds) + departure @ departure / 2
        return loss, design.T @ (weights * (probabilities - outcomes)) + departure

    return minimize(loss_and_gradient, centre, jac=True, method="L-BFGS-B", options={"ftol": hp.FIT_TOLERANCE}).x


def _keys(block: Samples) -> list[tuple[str, str]]:
    return [(owner, name) for owner in (_POOLED, block.relation) for name in block.features]


def _scale(owner: str, name: str) -> float:
    if owner != _POOLED:
        return hp.RELATION_SCALE
    return hp.MEMBER_SCALE if ": " in name else hp.POOLED_SCALE
