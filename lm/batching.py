"""Making the calls of many rows travel together, while each row's code reads as if it ran alone.

`concurrently` runs each task in a greenlet until the task waits for a model. Once all of them wait, their calls go
out as one batch. No timer or lock is involved, so the batches are the same on every run.
"""

import contextvars
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import dspy
from dspy.utils.exceptions import LMAuthError, LMBillingError, LMConfigurationError, LMError, LMUnsupportedModelError
from greenlet import getcurrent, greenlet

_WINDOW = 512
_FATAL = (LMAuthError, LMBillingError, LMConfigurationError, LMUnsupportedModelError)

type Handler[Item, Result] = Callable[[Sequence[Item]], Sequence[Result | LMError]]


class _Call(NamedTuple):
    handler: Handler[Any, Any]
    item: Any


class _Task(greenlet):
    def __init__(self, work: Callable[[], Any]) -> None:
        super().__init__(lambda _: _outcome_of(work))
        # Without this, a greenlet would lose `dspy.context`.
        self.gr_context = contextvars.copy_context()


def concurrently[Result](tasks: Iterable[Callable[[], Result]]) -> list[Result | LMError]:
    """Each task's result, or the error of the call that ended it. Tasks may call this function in turn."""
    started = list(map(_Task, tasks))
    results: dict[_Task, Any] = {}
    replies: dict[_Task, Any] = dict.fromkeys(started)
    try:
        while replies:
            waiting: dict[_Task, list[_Call]] = {}
            for task, reply in replies.items():
                returned = task.switch(reply)
                if task.dead:
                    results[task] = returned
                else:
                    waiting[task] = returned
            outcomes = iter(_make([call for calls in waiting.values() for call in calls]))
            replies = {task: list(itertools.islice(outcomes, len(calls))) for task, calls in waiting.items()}
    finally:
        for suspended in filter(None, started):
            suspended.throw()
    return [results[task] for task in started]


def streamed[Result](tasks: Iterable[Callable[[], Result]]) -> Iterator[Result | LMError]:
    """The same outcomes for any number of tasks, a window at a time."""
    remaining = iter(tasks)
    while window := list(itertools.islice(remaining, _WINDOW)):
        yield from concurrently(window)


def answered[Result](outcomes: Iterable[Result | LMError]) -> list[Result]:
    """The results. The first failure among them is raised."""
    results = []
    for outcome in outcomes:
        if isinstance(outcome, LMError):
            raise outcome
        results.append(outcome)
    return results


def batched[Item, Result](handler: Handler[Item, Result], item: Item) -> Result:
    """What `handler` makes of the item, which it gets together with those of the other running tasks."""
    [result] = answered(_make([_Call(handler, item)]))
    return result


def in_thread[Result](work: Callable[[], Result]) -> Result:
    """The result of a call that blocks, made beside those of the other running tasks."""
    return batched(_run_in_threads, partial(contextvars.copy_context().run, work))


def _make(calls: list[_Call]) -> list[Any]:
    """Each call's outcome. A task hands its calls up, so that only the outermost caller makes any."""
    current = getcurrent()
    if calls and isinstance(current, _Task) and current.parent is not None:
        return current.parent.switch(calls)
    items = defaultdict(list)
    for call in calls:
        items[call.handler].append(call.item)
    outcomes = {handler: iter(handler(batch)) for handler, batch in items.items()}
    return [next(outcomes[call.handler]) for call in calls]


def _run_in_threads[Result](works: Sequence[Callable[[], Result]]) -> list[Any]:
    if len(works) == 1:
        return [_outcome_of(works[0])]
    with ThreadPoolExecutor(dspy.settings.num_threads) as pool:
        return list(pool.map(_outcome_of, works))


def _outcome_of[Result](work: Callable[[], Result]) -> Result | LMError:
    """The result or the model's error. An error that no other call could escape is raised."""
    try:
        return work()
    except _FATAL:
        raise
    except LMError as error:
        return error
