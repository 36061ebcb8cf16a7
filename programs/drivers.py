"""Running plans: one at a time, asynchronously, or many in step so that their calls travel together."""

import asyncio
import contextvars
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import dspy
from dspy.utils.exceptions import LMAuthError, LMBillingError, LMConfigurationError, LMError, LMUnsupportedModelError

from .calls import Call, Plan, T

_FATAL = (LMAuthError, LMBillingError, LMConfigurationError, LMUnsupportedModelError)
_WINDOW = 512

Stage = Callable[[str], None]
_listener: contextvars.ContextVar[Stage | None] = contextvars.ContextVar("listener", default=None)


@dataclass(frozen=True, slots=True)
class _Done:
    result: Any


def run(plan: Plan[T]) -> T:
    """Run one plan. Its calls go through the `dspy.LM`, with its history and callbacks."""
    step = _advance(plan, None)
    while not isinstance(step, _Done):
        step = _advance(plan, _in_threads(step))
    return step.result


async def run_async(plan: Plan[T]) -> T:
    async def send(call: Call) -> Any:
        try:
            return await call.lm.acall(call.request())
        except LMError as error:
            return _survivable(error)

    # A plan may block between calls, while it looks a label up or loads the encoder.
    step = await asyncio.to_thread(_advance, plan, None)
    while not isinstance(step, _Done):
        step = await asyncio.to_thread(_advance, plan, await asyncio.gather(*map(send, step)))
    return step.result


def run_many(plans: Iterable[Plan[T]], window: int = _WINDOW) -> Iterator[T | LMError]:
    """Run plans a window at a time, and yield in order each one's result, or the error that ended it."""
    remaining = iter(plans)
    while batch := list(itertools.islice(remaining, window)):
        results: dict[int, Any] = {}
        outcomes: dict[int, Any] = dict.fromkeys(range(len(batch)))
        while outcomes:
            waiting: dict[int, list[Call]] = {}
            with dspy.context(trace=None):
                for position, received in outcomes.items():
                    try:
                        step = _advance(batch[position], received)
                    except LMError as error:
                        step = _Done(_survivable(error))
                    if isinstance(step, _Done):
                        results[position] = step.result
                    else:
                        waiting[position] = step
            responses = iter(_in_bulk([call for calls in waiting.values() for call in calls]))
            outcomes = {position: list(itertools.islice(responses, len(calls))) for position, calls in waiting.items()}
        yield from (results[position] for position in range(len(batch)))


def run_all(plans: Iterable[Plan[T]]) -> list[T]:
    """Every plan's result; the first that failed raises."""
    results = []
    for result in run_many(plans):
        if isinstance(result, LMError):
            raise result
        results.append(result)
    return results


@contextmanager
def listening(listener: Stage) -> Iterator[None]:
    """Have `listener` told what the optimizers are doing."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(stage: str) -> None:
    if listener := _listener.get():
        listener(stage)


def _advance(plan: Plan[Any], outcomes: Any) -> list[Call] | _Done:
    try:
        return plan.send(outcomes)
    except StopIteration as stop:
        return _Done(stop.value)


def _survivable(error: LMError) -> LMError:
    """The error, unless no other call could succeed either."""
    if isinstance(error, _FATAL):
        raise error
    return error


def _send(call: Call) -> Any:
    try:
        return call.lm(call.request())
    except LMError as error:
        return _survivable(error)


def _in_threads(calls: Sequence[Call]) -> list[Any]:
    if len(calls) < 2:
        return [_send(call) for call in calls]
    pool = ThreadPoolExecutor(max(dspy.settings.num_threads, min(len(calls), 12) if calls[0].engine else 0))
    try:
        # A plain thread would lose `dspy.context`.
        futures = [pool.submit(contextvars.copy_context().run, _send, call) for call in calls]
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


def _in_bulk(calls: Sequence[Call]) -> list[Any]:
    by_engine: dict[Any, list[int]] = defaultdict(list)
    for position, call in enumerate(calls):
        by_engine[call.engine].append(position)
    outcomes: dict[int, Any] = {}
    for engine, positions in by_engine.items():
        share = [calls[position] for position in positions]
        answers = engine.complete_many([call.request() for call in share]) if engine else _in_threads(share)
        outcomes.update(zip(positions, answers, strict=True))
    return [outcomes[position] for position in range(len(calls))]
