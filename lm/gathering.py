"""Joining the jobs of callers in different threads, such as `dspy.Evaluate`'s, into one batch."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from dspy.utils.exceptions import LMError

from .jobs import Completion, Deliver, Job

_GATHER_SECONDS = 0.005


class _Caller(NamedTuple):
    jobs: Sequence[Job]
    deliver: Deliver
    done: Future[None]


class Gatherer:
    """The first caller to get a turn waits a moment, then runs the jobs of everyone who is waiting by then.

    Args:
        run: Runs one batch.
        batches_at_once: How many batches may be under way.
    """

    def __init__(self, run: Callable[[Sequence[Job], Deliver], None], batches_at_once: int) -> None:
        self._run = run
        self._turns = threading.Semaphore(batches_at_once)
        self._lock = threading.Lock()
        self._waiting: list[_Caller] = []

    def run(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        caller = _Caller(jobs, deliver, Future())
        with self._lock:
            self._waiting.append(caller)
            is_first = len(self._waiting) == 1
        if is_first:
            self._lead()
        caller.done.result()

    def _lead(self) -> None:
        callers: list[_Caller] = []
        try:
            with self._turns:
                time.sleep(_GATHER_SECONDS)
                callers = self._take_waiting()
                self._serve(callers)
        except BaseException as error:
            # Even an interrupt while waiting must release the others.
            for caller in callers or self._take_waiting():
                caller.done.set_exception(error)
        else:
            for caller in callers:
                caller.done.set_result(None)

    def _take_waiting(self) -> list[_Caller]:
        with self._lock:
            callers, self._waiting = self._waiting, []
        return callers

    def _serve(self, callers: Sequence[_Caller]) -> None:
        routes = [(caller.deliver, position) for caller in callers for position in range(len(caller.jobs))]

        def route(at: int, outcome: Completion | LMError) -> None:
            deliver, position = routes[at]
            deliver(position, outcome)

        self._run([job for caller in callers for job in caller.jobs], route)
