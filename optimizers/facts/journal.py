"""The file in which Optuna's finished trials are kept, so that a later run goes on from them."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import optuna
from filelock import FileLock
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import FrozenTrial, TrialState

_log = logging.getLogger("kbprompt")


class Journal:
    """Opens whatever a killed run left. A damaged file is set aside, since its trials take seconds to repeat."""

    def __init__(self, path: str | Path) -> None:
        self._path = Path(path)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._storage = self._open()
        except ValueError, LookupError, TypeError, AssertionError, RuntimeError:
            aside = self._path.replace(self._path.with_name(f"{self._path.name}.damaged"))
            _log.warning("%s was damaged, and is now %s; the search begins anew", self._path, aside.name)
            self._storage = self._open()

    def trials(self, name: str) -> list[FrozenTrial]:
        return self._study(name).get_trials(states=[TrialState.COMPLETE])

    def add(self, name: str, trials: Sequence[FrozenTrial]) -> None:
        self._study(name).add_trials(trials)

    def _study(self, name: str) -> optuna.Study:
        directions: Any = ["maximize", "minimize"]
        return optuna.create_study(study_name=name, storage=self._storage, directions=directions, load_if_exists=True)

    def _open(self) -> JournalStorage:
        # Optuna's own lock is a link that outlives a killed process. The system releases this one.
        lock: Any = FileLock(self._path.with_name(f".{self._path.name}.lock"))
        with lock:
            if self._path.exists() and self._path.read_bytes()[-1:] not in (b"", b"\n"):
                raise ValueError("the last line is torn")
        return JournalStorage(JournalFileBackend(str(self._path), lock))
