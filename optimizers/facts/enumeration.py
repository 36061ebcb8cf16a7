"""The search for one relation's subset of members, threshold and use of probing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from ...programs.facts.candidates import Probing
from .scoring import LabelledCandidates
from .studies import Studies, best_trial

EXHAUSTIVE_MEMBERS = 12


@dataclass(frozen=True)
class Vote:
    subset: np.ndarray
    threshold: int
    probing: Probing
    front: list[tuple[int, float]]
    """The best F1 that the study found for each number of members."""


class VoteSearch:
    """Up to twelve members it scores every combination; past that, Optuna samples `trials` of them."""

    def __init__(
        self, graded: LabelledCandidates, studies: Studies, *, smallest: int, largest: int, trials: int
    ) -> None:
        self._graded, self._studies, self._trials = graded, studies, trials
        self._count = len(graded.members)
        self._largest = min(largest, self._count)
        self._smallest = min(smallest, self._largest)
        self._space: dict[str, BaseDistribution] = {
            **{name: CategoricalDistribution([False, True]) for name in graded.members},
            "threshold": IntDistribution(1, self._count),
            "probing": CategoricalDistribution(graded.probings),
        }

    def best(self, rows: np.ndarray, *, stored: bool = False) -> Vote:
        """The best vote on the rows that the mask `rows` marks."""
        graded, tally = self._graded, self._graded.tally
        limits = np.array([self._smallest, self._largest, *"".join(graded.members).encode()])
        data = [
            rows,
            limits,
            graded.right,
            graded.counted,
            graded.sizes,
            tally.voted,
            tally.heard,
            tally.probes,
            tally.gates,
        ]
        with self._studies.open(graded.name, data, stored=stored) as study:
            if self._count > EXHAUSTIVE_MEMBERS:
                self._sample(study, rows)
            elif len(study.trials) <= self._largest - self._smallest:
                study.add_trials(self._best_of_each_size(rows))
            trials, winner = study.get_trials(deepcopy=False), best_trial(study)
        front: dict[int, float] = {}
        for f1, size in (trial.values for trial in trials if trial.values):
            front[int(size)] = max(front.get(int(size), 0), round(f1, 4))
        found = winner.user_attrs or winner.params
        subset = np.array([found[name] for name in graded.members])
        return Vote(subset, found["threshold"], found["probing"], sorted(front.items()))

    @cached_property
    def _subsets(self) -> np.ndarray:
        every = (np.arange(1, 2**self._count) >> np.arange(self._count)[:, None]) & 1 > 0
        return every[:, (every.sum(0) >= self._smallest) & (every.sum(0) <= self._largest)]

    @cached_property
    def _scores(self) -> np.ndarray:
        """F1 by row, probing, threshold and subset. Every fold's search is a mean over some of its rows."""
        return np.stack([self._graded.vote_f1(self._subsets, probing) for probing in self._graded.probings], axis=1)

    def _best_of_each_size(self, rows: np.ndarray) -> list[optuna.trial.FrozenTrial]:
        means = np.tensordot((rows / rows.sum()).astype(np.float32), self._scores, 1)
        trials = []
        for size in range(self._smallest, self._largest + 1):
            columns = np.flatnonzero(self._subsets.sum(0) == size)
            table = means[:, :size, columns]
            # Among equals the first wins, which is the one with the least probing.
            probing, threshold, column = np.unravel_index(np.argmax(table >= table.max() - 1e-6), table.shape)
            params = self._params(self._subsets[:, columns[column]], int(threshold) + 1, self._graded.probings[probing])
            values = [float(table[probing, threshold, column]), size]
            trials.append(optuna.trial.create_trial(params=params, distributions=self._space, values=values))
        return trials

    def _params(self, subset: Sequence[bool] | np.ndarray, threshold: int, probing: Probing) -> dict[str, Any]:
        flags = dict(zip(self._graded.members, map(bool, subset), strict=True))
        return flags | {"threshold": threshold, "probing": probing}

    def _sample(self, study: optuna.Study, rows: np.ndarray) -> None:
        """The sampler proposes subsets; each is scored at every threshold, and its best is kept with the trial."""
        graded = self._graded
        strongest = np.argsort(-graded.member_f1[rows].mean(0), kind="stable")

        def objective(trial: optuna.Trial) -> tuple[float, int]:
            wanted = [trial.suggest_categorical(name, [False, True]) for name in graded.members]
            size = min(max(sum(wanted), self._smallest), self._largest)
            subset = np.isin(np.arange(self._count), sorted(strongest, key=lambda at: not wanted[at])[:size])
            table = np.array([graded.vote_f1(subset[:, None], use)[rows, :, 0].mean(0) for use in graded.probings])
            probing, threshold = np.unravel_index(table.argmax(), table.shape)
            for name, value in self._params(subset, int(threshold) + 1, graded.probings[probing]).items():
                trial.set_user_attr(name, value)
            return float(table.max()), size

        if not study.trials:
            for size in range(self._smallest, self._largest + 1):
                study.enqueue_trial({name: at in strongest[:size] for at, name in enumerate(graded.members)})
        finished = study.get_trials(deepcopy=False, states=[optuna.trial.TrialState.COMPLETE])
        study.optimize(objective, n_trials=max(0, self._trials - len(finished)))
