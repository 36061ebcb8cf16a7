"""Fitting the combiner, pooled over relations."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ...programs.facts.combiner import Combiner, Weights
from ...programs.facts.features import Features, Votes
from ...programs.facts.text_features import is_context
from . import hyperparameters as hp
from .scoring import LabelledCandidates

RowMasks = Mapping[str, np.ndarray]
"""By relation, which of its rows are meant."""
_POOLED = ""


@dataclass(frozen=True)
class _Samples:
    """Training samples from one relation. `rows` says which row each one is about."""

    relation: str
    features: Features
    outcomes: np.ndarray
    rows: np.ndarray
    weight: float


class CombinerFitter:
    """Learns from several subsets of each relation's members, so that one model serves whichever are asked.

    Args:
        relations: The stored answers.
        by_id: Whether ids are scored.
        seed: Seeds the random subsets.
    """

    def __init__(self, relations: Sequence[LabelledCandidates], *, by_id: bool, seed: int) -> None:
        self._relations = relations
        self._by_id = by_id
        rng = np.random.default_rng(seed)
        views = [(labelled, *view) for labelled in relations for view in _views(labelled, rng)]
        self._candidate = _Regression([_candidate_samples(*view) for view in views])
        self._empty = _Regression([_row_samples(*view) for view in views if view[0].config.relation.allow_empty])

    def fit(self, rows: RowMasks) -> Combiner:
        unseen = {}
        for labelled in self._relations:
            found = labelled.matrix.per_row(labelled.right)
            missed = np.maximum(labelled.gold_sizes - found, 0)[rows[labelled.name] & (found > 0) & ~labelled.partial]
            if len(missed):
                unseen[labelled.name] = round(float(missed.mean()), 2)
        candidate = self._candidate.fit(rows)
        return Combiner(candidate=candidate, empty=self._empty.fit(rows), unseen=unseen, by_id=self._by_id)


def _views(labelled: LabelledCandidates, rng: np.random.Generator) -> Iterator[tuple[Votes, float]]:
    """With their weights: the strongest few members, all of them, and for each row some at random."""
    count = len(labelled.members)
    rows = len(labelled.gold)
    place = np.argsort(np.argsort(-labelled.member_f1.mean(0), kind="stable"))
    subsets = [place < size for size in sorted({1, 2, count // 2 or 1, count}) if size <= count]
    for _ in range(hp.RANDOM_VIEWS):
        subsets.append(rng.random((rows, count)).argsort(1) < rng.integers(1, count + 1, (rows, 1)))
    for turn, subset in enumerate(subsets):
        probing = labelled.probings[-1 - turn % len(labelled.probings)]
        is_everyone = subset.ndim == 1 and subset.all()
        yield labelled.votes(subset, probing), hp.FULL_VIEW_WEIGHT if is_everyone else hp.PARTIAL_VIEW_WEIGHT


def _candidate_samples(labelled: LabelledCandidates, votes: Votes, weight: float) -> _Samples:
    row_of = labelled.matrix.row_of
    kept = votes.present & labelled.judged & ((labelled.gold_sizes > 0) | labelled.partial)[row_of]
    features = {name: values[kept] for name, values in votes.candidate_features.items()}
    rare = [name for name in features if is_context(name) and np.count_nonzero(features[name]) < hp.FEWEST_CONTEXTS]
    for name in rare:
        del features[name]
    return _Samples(labelled.name, features, labelled.right[kept], row_of[kept], weight)


def _row_samples(labelled: LabelledCandidates, votes: Votes, weight: float) -> _Samples:
    rows = np.flatnonzero(~labelled.partial | (labelled.gold_sizes > 0))
    features = {name: values[rows] for name, values in votes.row_features.items()}
    return _Samples(labelled.name, features, labelled.gold_sizes[rows] == 0, rows, weight)


class _Regression:
    """One logistic regression whose columns are each feature pooled, and each feature within each relation."""

    def __init__(self, blocks: Sequence[_Samples]) -> None:
        self._blocks = blocks
        keys = dict.fromkeys(key for block in blocks for key in _keys(block))
        self._columns = {key: column for column, key in enumerate(keys)}
        self._design: Any = sparse.vstack(list(map(self._design_of, blocks)), format="csr") if blocks else None

    def fit(self, rows: RowMasks) -> Weights:
        if not self._blocks:
            return Weights(pooled={"bias": hp.RARELY_EMPTY_BIAS})
        kept = np.concatenate([rows[block.relation][block.rows] for block in self._blocks])
        outcomes = np.concatenate([block.outcomes for block in self._blocks])[kept]
        weights = np.concatenate([np.full(len(block.rows), block.weight) for block in self._blocks])[kept]
        if outcomes.all() or not outcomes.any():
            # With one outcome there is nothing to tell apart, only a rate to estimate.
            odds = (weights[outcomes].sum() + 1) / (weights[~outcomes].sum() + 1)
            return Weights(pooled={"bias": round(float(np.log(odds)), 3)})
        model: Any = LogisticRegression(fit_intercept=False, max_iter=300)
        model.fit(self._design[kept], outcomes, sample_weight=weights)
        by_owner: dict[str, dict[str, float]] = defaultdict(dict)
        for (owner, name), coefficient in zip(self._columns, model.coef_[0], strict=True):
            weight = float(coefficient * _scale(owner, name))
            if abs(weight) >= hp.SMALLEST_WEIGHT:
                by_owner[owner][name] = round(weight, 3)
        return Weights(pooled=by_owner.pop(_POOLED, {}), relations=by_owner)

    def _design_of(self, block: _Samples) -> sparse.csr_array:
        keys = _keys(block)
        values = np.array(list(block.features.values()), dtype=float).T
        compact = sparse.csr_array(np.hstack([values, values]) * [_scale(*key) for key in keys])
        columns = np.array([self._columns[key] for key in keys], dtype=np.int32)
        shape = (len(values), len(self._columns))
        return sparse.csr_array((compact.data, columns[compact.indices], compact.indptr), shape=shape)


def _keys(block: _Samples) -> list[tuple[str, str]]:
    return [(owner, name) for owner in (_POOLED, block.relation) for name in block.features]


def _scale(owner: str, name: str) -> float:
    if owner != _POOLED:
        return hp.RELATION_SCALE
    return hp.MEMBER_SCALE if ": " in name else hp.POOLED_SCALE
