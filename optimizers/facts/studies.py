"""Running Optuna's sampler over a search space, for more F1 at less cost."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import optuna
from optuna.trial import FixedTrial

from . import hyperparameters as hp
from .choices import Choice
from .journal import Journal
from .space import SearchSpace

Objectives = tuple[float, float]
"""An estimate of F1, and the calls that a row takes."""


@contextmanager
def quiet_optuna() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)


class Studies:
    """Runs studies in memory, or in a journal from which a later run resumes them.

    Args:
        trials: How many the sampler proposes in a study, after its warm start.
        journal: The file for the studies that have a name.
        seed: Seeds the sampler.
    """

    def __init__(self, trials: int, journal: str | Path | None, seed: int) -> None:
        self._trials = trials
        self._seed = seed
        self._journal = Journal(journal) if journal else None

    def pareto_front(
        self,
        space: SearchSpace,
        objective: Callable[[Choice], Objectives],
        warm_start: Sequence[Choice],
        name: str | None = None,
    ) -> dict[Choice, Objectives]:
        """The choices that no other trial beats in both F1 and cost, in the order in which they were found."""
        sampler = optuna.samplers.NSGAIISampler(population_size=hp.POPULATION, seed=self._seed)
        study = optuna.create_study(directions=["maximize", "minimize"], sampler=sampler)
        journal = self._journal if name else None
        name = f"{name} seed {self._seed}"
        earlier = journal.trials(name) if journal else []
        study.add_trials(earlier)
        for choice in warm_start[len(earlier) :]:
            study.enqueue_trial(space.params(choice))
        remembering = cache(objective)
        remaining = len(warm_start) + self._trials - len(earlier)
        study.optimize(lambda trial: remembering(space.suggest(trial)), n_trials=max(0, remaining))
        if journal:
            journal.add(name, study.trials[len(earlier) :])
        return {space.suggest(FixedTrial(trial.params)): tuple(trial.values) for trial in study.best_trials}  # pyright: ignore
