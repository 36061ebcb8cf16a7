"""Repeating the whole search on each fold, to learn how it does on rows that it has not seen."""

from collections.abc import Callable, Sequence

import numpy as np

from . import hyperparameters as hp
from .choices import Choice, Outcome
from .combiner_fit import CombinerFitter
from .scoring import LabelledCandidates

Choose = Callable[[np.ndarray], Choice]
"""Makes a choice from the rows that a mask marks."""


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
        self._outcomes: dict[tuple[str, Choice], Outcome] = {}
        self.combiners = [
            fitter.fit({name: folds != fold for name, folds in self._folds.items()}) for fold in range(hp.FOLDS)
        ]

    def outcome(self, labelled: LabelledCandidates, choice: Choice) -> Outcome:
        """What a choice does on each row, with the combiner that has not seen that row."""
        key = (labelled.name, choice)
        if key not in self._outcomes:
            by_fold = [Outcome.of(choice, labelled, combiner) for combiner in self.combiners]
            self._outcomes[key] = Outcome.joined(by_fold, self._folds[labelled.name], labelled.matrix.row_of)
        return self._outcomes[key]

    def held_out(self, labelled: LabelledCandidates, choose: Choose) -> Outcome:
        """What a way of choosing does on each row, when it chooses without that row's fold."""
        folds = self._folds[labelled.name]
        by_fold = [self.outcome(labelled, choose(folds != fold)) for fold in range(hp.FOLDS)]
        return Outcome.joined(by_fold, folds, labelled.matrix.row_of)
