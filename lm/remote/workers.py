"""Threads for requests, which a stalled server cannot keep from ending."""

import logging
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait

_log = logging.getLogger("kbprompt")
_GRACE_SECONDS = 5.0
_QUIET_SECONDS = 0.5

_Waiting = queue.SimpleQueue[tuple[Callable[[], object], Future[None]]]


def run_all(tasks: Sequence[Callable[[], object]], workers: int, abandoned: threading.Event) -> None:
    """Run the tasks. The first error or an interrupt sets `abandoned`, drops those not yet begun, and is raised."""
    futures: list[Future[None]] = [Future() for _ in tasks]
    waiting: _Waiting = queue.SimpleQueue()
    for pair in zip(tasks, futures, strict=True):
        waiting.put(pair)
    try:
        for _ in range(min(workers, len(tasks))):
            # Python joins the threads of a ThreadPoolExecutor at exit, however long their server takes.
            threading.Thread(target=_work, args=(waiting,), daemon=True).start()
        for future in wait(futures, return_when=FIRST_EXCEPTION).done:
            future.result()
    finally:
        abandoned.set()
        _let_finish([future for future in futures if not future.cancel()])


def _work(waiting: _Waiting) -> None:
    while True:
        try:
            task, future = waiting.get_nowait()
        except queue.Empty:
            return
        if not future.set_running_or_notify_cancel():
            continue
        try:
            task()
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(None)


def _let_finish(begun: Sequence[Future[None]]) -> None:
    """Requests under way are paid for, so they get a moment to reach the cache."""
    slow = wait(begun, _QUIET_SECONDS).not_done
    if slow:
        _log.warning("waiting up to %g seconds for the requests under way; Ctrl-C stops at once", _GRACE_SECONDS)
        wait(slow, _GRACE_SECONDS)
