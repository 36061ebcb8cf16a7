"""Repeating the whole search on each fold, to learn how it does on rows that it has not seen."""

from collections.abc import Callable, Sequence

import numpy as np

from ...programs.facts.combiner import Combiner
from . import hyperparameters as hp
from .choices import Choice, Outcome
from .combiner_fit import CombinerFitter
from .scoring import LabelledCandidates

Choose = Callable[[np.ndarray, Combiner], Choice]
"""Makes a choice from the rows that a mask marks, and a combiner that was fitted on those."""


class CrossValidation:
    """Each relation's rows in folds, and for each fold a combiner that was fitted without it.

    Args:
        relations: The stored answers.
        fitter: Fits the combiners.
        seed: Seeds the folds.
    """

    def __init__(self, relations: Sequence[LabelledCandidates], fitter: CombinerFitter, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._folds = {labelled.name: rng.permutation(len(labelled.gold)) % hp.FOLDS for labelled in relations}
        self._combiners = [
            fitter.fit({name: folds != fold for name, folds in self._folds.items()}) for fold in range(hp.FOLDS)
        ]

    def held_out(self, labelled: LabelledCandidates, choose: Choose) -> Outcome:
        """What a way of choosing does on each row, when it chooses without that row's fold."""
        folds = self._folds[labelled.name]
        by_fold = [
            Outcome.of(choose(folds != fold, combiner), labelled, combiner)
            for fold, combiner in enumerate(self._combiners)
        ]
        return Outcome.held_out(by_fold, folds, labelled.matrix.row_of)
