"""The DSPy engine that puts a cache in front of a backend and takes many requests at once."""

import asyncio
import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from dspy.lm15 import Request, Response, Usage
from dspy.utils.exceptions import LMConfigurationError, LMError

from .batching import batched
from .cache import ReplyCache
from .jobs import Backend, Completion, Deliver, Job
from .usage import Meter, Used

_log = logging.getLogger("kbprompt")
_WITHOUT = {
    "temperature": "it samples as it likes, and a run without the cache may give other answers",
    "logprobs": "confidence cannot draw on token probabilities",
    "seed": "its samples cannot be repeated without the cache",
    "structured_output": "its lists are read from free text",
}


class Engine:
    """An engine for `dspy.LM`. Calls that are made concurrently reach its backend as one batch.

    Args:
        name: The model's name, as `connect` takes it.
        backend: What runs the model.
        meter: Counts the cache hits.
        cache_dir: Where replies are kept, if anywhere.
        store: Whether new replies join the cache.
        has_address: Whether the user said where the model is served.
    """

    def __init__(
        self,
        name: str,
        backend: Backend,
        meter: Meter,
        cache_dir: Path | None,
        *,
        store: bool = True,
        has_address: bool = False,
    ) -> None:
        self.name = name
        self.backend = backend
        self.meter = meter
        self.has_address = has_address
        self._cache = ReplyCache(cache_dir, backend.identity) if cache_dir else None
        self._store = store
        self._dropped: frozenset[str] = frozenset()
        self._lock = threading.Lock()

    @property
    def dropped(self) -> frozenset[str]:
        """The parameters, such as "temperature", that replies so far were made without. Cached replies count too."""
        return self._dropped

    def complete(self, request: Request) -> Response:
        return batched(self.complete_many, request)

    def complete_many(self, requests: Sequence[Request]) -> list[Response | LMError]:
        """Answer requests in order. Equal requests cost one call, and one that fails leaves the rest standing."""
        jobs = [Job.from_request(request) for request in requests]
        outcomes: dict[Job, Response | LMError] = {}
        missing: list[Job] = []
        saved = 0
        for job in dict.fromkeys(jobs):
            if self._cache and (known := self._cache.get(job)):
                self._notice_dropped(known)
                outcomes[job] = known.to_response(self.name, cached=True)
                saved += known.input_tokens + known.output_tokens
            else:
                missing.append(job)
        self.meter.add(Used(cache_hits=len(jobs) - len(missing), cached_tokens=saved))

        def deliver(position: int, outcome: Completion | LMError) -> None:
            job = missing[position]
            if isinstance(outcome, LMError):
                outcomes[job] = outcome
                return
            self._notice_dropped(outcome)
            if self._cache and self._store:
                self._cache.put(job, outcome)
            outcomes[job] = outcome.to_response(self.name, cached=False)

        if missing:
            self.backend.run(missing, deliver)
        return list(_charged_once(jobs, outcomes))

    def _notice_dropped(self, completion: Completion) -> None:
        with self._lock:
            new = set(completion.dropped) - self._dropped
            self._dropped |= new
        for parameter in sorted(new):
            effect = _WITHOUT.get(parameter, "the server's default holds")
            _log.warning("%s is called without %s, so %s", self.name, parameter, effect)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        # Copies of a program share the weights, the connections and the meter.
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return self.load_state, (self.dump_state(),)

    def dump_state(self) -> dict[str, Any]:
        """Never the address, which may hold a key."""
        return {"name": self.name, "has_address": self.has_address}

    @classmethod
    def load_state(cls, state: dict[str, Any]) -> Any:
        from . import connect

        name = state["name"]
        if state.get("has_address"):
            return cls(name, _Unaddressed(name), Meter(), None, has_address=True)
        return connect(name).engine


@dataclass(frozen=True)
class _Unaddressed:
    """Stands for a server of the user's in a saved model. Without its address, the name could lead elsewhere."""

    identity: str

    def run(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        raise LMConfigurationError(f"{self.identity} was saved without its address; connect it again, with api_base")


def _charged_once(jobs: Sequence[Job], outcomes: dict[Job, Response | LMError]) -> Iterator[Response | LMError]:
    """Each job's outcome. A repeated job used no tokens."""
    seen: set[Job] = set()
    for job in jobs:
        outcome = outcomes[job]
        if job in seen and isinstance(outcome, Response):
            outcome = replace(outcome, usage=Usage(0, 0))
        seen.add(job)
        yield outcome


class AsyncEngine:
    """The same engine for `acall`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def complete(self, request: Request) -> Response:
        return await asyncio.to_thread(self._engine.complete, request)

    def dump_state(self) -> dict[str, Any]:
        return self._engine.dump_state()

    @classmethod
    def load_state(cls, state: dict[str, Any]) -> Self:
        return cls(Engine.load_state(state))
