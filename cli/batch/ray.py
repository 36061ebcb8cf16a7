"""Running `predict` over Ray Data."""

import itertools
import json
import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from dspy.utils.exceptions import LMError

from ...errors import InputError, KBPromptError, RunError
from ...lm import Meter
from ...paths import is_pipe
from ...programs.base import Program
from ...programs.loading import from_state
from ..options import PredictOptions
from ..session import Session
from ..tasks import task_of_program
from .records import Failure, Numbered, predicted

_ROWS_PER_TASK = 256
_TASKS_PER_CPU = 8


@contextmanager
def on_cluster(
    address: str, options: PredictOptions, program: Program, meter: Meter
) -> Iterator[Callable[[Iterable[Numbered]], Iterator[dict[str, Any] | Failure]]]:
    """A function that predicts rows on the cluster's workers, and yields their outcomes in order."""
    if options.models.max_cost is not None or options.wikidata:
        raise InputError("--max-cost and --wikidata hold within one process, so they cannot go with --ray")
    if any(map(is_pipe, options.answers)):
        raise InputError("each worker reads --answers itself, so with --ray they must be files")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
        import ray.data
    except ImportError:
        raise InputError('--ray needs the "ray" extra') from None
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise RunError(f"cannot reach the Ray cluster at {address}: {error}") from None
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order, context.enable_progress_bars = True, False
    # The program's state holds the lexicon by now, and the rows their names.
    documents = tuple(path.resolve() for path in options.documents)
    for_workers = replace(options, program=options.program.resolve(), lexicon=None, graph=(), documents=documents)
    setup = pickle.dumps((for_workers, json.dumps(program.dump_state())))
    workers = int(ray.cluster_resources().get("CPU", 1))

    def spread(rows: Iterable[Numbered]) -> Iterator[dict[str, Any] | Failure]:
        remaining = iter(rows)
        while window := list(itertools.islice(remaining, workers * _TASKS_PER_CPU * _ROWS_PER_TASK)):
            size = min(_ROWS_PER_TASK, len(window) // (2 * workers) + 1)
            tasks = [{"rows": pickle.dumps(window[at : at + size])} for at in range(0, len(window), size)]
            data = ray.data.from_items(tasks, override_num_blocks=len(tasks))
            for done in data.map(partial(_work, setup=setup)).iter_rows():
                outcomes, used, error = pickle.loads(done["result"])
                meter.add(used)
                yield from outcomes
                if error:
                    raise RunError(error)

    try:
        yield spread
    finally:
        ray.shutdown()


@lru_cache(maxsize=1)
def _prepared(setup: bytes) -> tuple[PredictOptions, Program, Meter]:
    """Ray reuses its workers, so each one loads the program and connects its models once."""
    options, state = pickle.loads(setup)
    program, current = from_state(json.loads(state)), Session(options.models)
    task_of_program(program).bind(program, options, current)
    return options, program, current.meter


def _work(task: dict[str, Any], setup: bytes) -> dict[str, bytes]:
    options, program, meter = _prepared(setup)
    before, outcomes, error = meter.used, [], None
    try:
        outcomes.extend(predicted(program, options, pickle.loads(task["rows"])))
    except (KBPromptError, LMError) as failure:
        error = str(failure)
    return {"result": pickle.dumps((outcomes, meter.used - before, error))}
