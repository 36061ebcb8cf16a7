"""The DSPy engine that puts a cache in front of a backend and takes many requests at once."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from dspy.lm15 import Request, Response
from dspy.utils.exceptions import LMError

from .cache import ReplyCache
from .jobs import Backend, Completion, Job
from .usage import Meter, Used


class Engine:
    """An engine for `dspy.LM`. Programs find `complete_many` on it and send whole batches."""

    def __init__(self, name: str, backend: Backend, meter: Meter, cache_dir: Path | None, *, store: bool = True):
        self.name = name
        self.backend = backend
        self.meter = meter
        self.has_address = False
        """Whether the user said where the model is served."""
        self._cache = ReplyCache(cache_dir, backend.identity) if cache_dir else None
        self._store = store

    def complete(self, request: Request) -> Response:
        [outcome] = self.complete_many([request])
        if isinstance(outcome, LMError):
            raise outcome
        return outcome

    def complete_many(self, requests: Sequence[Request]) -> list[Response | LMError]:
        """Answer requests in order. Equal requests cost one call, and one that fails leaves the rest standing."""
        jobs = [Job.from_request(request) for request in requests]
        outcomes: dict[Job, Response | LMError] = {}
        missing: list[Job] = []
        saved = 0
        for job in dict.fromkeys(jobs):
            if self._cache and (known := self._cache.get(job)):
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
            if self._cache and self._store:
                self._cache.put(job, outcome)
            outcomes[job] = outcome.to_response(self.name, cached=False)

        if missing:
            self.backend.run(missing, deliver)
        return [outcomes[job] for job in jobs]

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        # Copies of a program share the weights, the connections and the meter.
        return self

    def dump_state(self) -> dict[str, Any]:
        return {"name": self.name}

    @classmethod
    def load_state(cls, state: dict[str, Any]) -> Any:
        from . import connect

        return connect(state["name"]).engine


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
