"""Optuna studies with two objectives: more F1, and fewer members to ask."""

import hashlib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage


class Studies:
    """Opens studies in memory, or in a journal file from which a later run resumes them."""

    def __init__(self, path: str | Path | None, seed: int) -> None:
        self._seed = seed
        if path:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        self._storage = JournalStorage(JournalFileBackend(str(path))) if path else None

    @contextmanager
    def open(self, name: str, data: Sequence[np.ndarray], *, stored: bool) -> Iterator[optuna.Study]:
        """The study of this name over this data. Other data makes another study, so no stale trial is resumed."""
        digest = hashlib.sha256(b"".join(array.tobytes() for array in data)).hexdigest()[:10]
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        try:
            with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
                yield optuna.create_study(
                    study_name=f"{name} {digest} seed {self._seed}",
                    storage=self._storage if stored else None,
                    directions=["maximize", "minimize"],
                    sampler=optuna.samplers.NSGAIISampler(population_size=16, seed=self._seed),
                    load_if_exists=True,
                )
        finally:
            optuna.logging.set_verbosity(verbosity)


def best_trial(study: optuna.Study) -> optuna.trial.FrozenTrial:
    """The trial with the best F1, and of those the cheapest."""
    finished = study.get_trials(deepcopy=False, states=[optuna.trial.TrialState.COMPLETE])
    return max(finished, key=lambda trial: (round(trial.values[0], 6), -trial.values[1]))
