"""The backend that runs a model in this process."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..jobs import Completion, Deliver, Job
from ..usage import Meter, Price

if TYPE_CHECKING:
    from dspy.utils.exceptions import LMError

    from .model import LoadedModel

_GATHER_SECONDS = 0.005


class LocalBackend:
    """Gathers the jobs of concurrent callers into one batch. The weights load on the first job."""

    price = Price()

    def __init__(self, source: str, meter: Meter) -> None:
        self._source, self._meter = source, meter
        self._waiting: list[tuple[Sequence[Job], Deliver, Future[None]]] = []
        self._turn = threading.Lock()

    @property
    def identity(self) -> str:
        folder = Path(self._source)
        if not folder.is_dir():
            return f"hub {self._source}"
        # Weights saved again under the same name are another model.
        files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir())
        return f"folder {folder.resolve()} {files}"

    @cached_property
    def _model(self) -> "LoadedModel":
        from .model import LoadedModel

        return LoadedModel(self._source)

    def run(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        done: Future[None] = Future()
        self._waiting.append((jobs, deliver, done))
        # Whoever gets the turn works for everyone who is waiting by then.
        with self._turn:
            if not done.done():
                time.sleep(_GATHER_SECONDS)
                self._serve([self._waiting.pop() for _ in range(len(self._waiting))])
        done.result()

    def _serve(self, callers: list[tuple[Sequence[Job], Deliver, Future[None]]]) -> None:
        routes = [(deliver, position) for jobs, deliver, _ in callers for position in range(len(jobs))]

        def route(at: int, outcome: "Completion | LMError") -> None:
            if isinstance(outcome, Completion):
                self._meter.record(outcome.input_tokens, outcome.output_tokens, self.price)
            deliver, position = routes[at]
            deliver(position, outcome)

        try:
            self._model.run([job for jobs, _, _ in callers for job in jobs], route)
        except BaseException as error:
            for _, _, done in callers:
                done.set_exception(error)
        else:
            for _, _, done in callers:
                done.set_result(None)
