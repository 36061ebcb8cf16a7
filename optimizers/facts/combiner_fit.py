"""Fitting the combiner, pooled over relations."""

import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...programs.facts.combiner import Combiner
from ...programs.facts.features import Votes
from ...programs.facts.text_features import is_context
from . import hyperparameters as hp
from .regression import Regression, RowMasks, Samples
from .scoring import LabelledCandidates

_READING_WEIGHTS = Path(__file__).with_name("reading_weights.toml")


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
        reads = any(labelled.matrix.support for labelled in relations)
        usual = tomllib.loads(_READING_WEIGHTS.read_text("utf-8")) if reads else {}
        self._candidate = Regression([_candidate_samples(*view) for view in views], usual)
        self._empty = Regression([_row_samples(*view) for view in views if view[0].config.relation.allow_empty], {})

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


def _candidate_samples(labelled: LabelledCandidates, votes: Votes, weight: float) -> Samples:
    row_of = labelled.matrix.row_of
    kept = votes.present & labelled.judged & ((labelled.gold_sizes > 0) | labelled.partial)[row_of]
    features = {name: values[kept] for name, values in votes.candidate_features.items()}
    rare = [name for name in features if is_context(name) and np.count_nonzero(features[name]) < hp.FEWEST_CONTEXTS]
    for name in rare:
        del features[name]
    return Samples(labelled.name, features, labelled.right[kept], row_of[kept], weight)


def _row_samples(labelled: LabelledCandidates, votes: Votes, weight: float) -> Samples:
    rows = np.flatnonzero(~labelled.partial | (labelled.gold_sizes > 0))
    features = {name: values[rows] for name, values in votes.row_features.items()}
    return Samples(labelled.name, features, labelled.gold_sizes[rows] == 0, rows, weight)
