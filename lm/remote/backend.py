"""The backend for servers and paid APIs: batching, retries and knowing when to give up."""

import itertools
import math
import random
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import cached_property

from dspy.utils.exceptions import (
    ContextWindowExceededError,
    LMAuthError,
    LMBillingError,
    LMConfigurationError,
    LMError,
    LMInvalidRequestError,
    LMTransportError,
    LMUnsupportedModelError,
)

from ..gathering import Gatherer
from ..jobs import Completion, Deliver, Job
from ..presets import Preset
from ..usage import Meter, Price
from .client import LiteLLMClient, price_of
from .errors import classify, redact

_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 120.0
_FIRST_CONTACT_ATTEMPTS = 3
_FAILURES_BEFORE_GIVING_UP = 40
_SMALLEST_SHARE = 16
_REFUSED_PARAMETER = re.compile(r"\b(?:top_)?(logprobs)\b|\b(stop|temperature|seed|top_p)\b")


class RemoteBackend:
    """Runs jobs on a model that litellm reaches.

    Args:
        preset: The model, its addresses and its limits.
        meter: Counts the calls, and may limit their cost.
    """

    def __init__(self, preset: Preset, meter: Meter) -> None:
        self._preset, self._meter = preset, meter
        self._where = redact(f"{preset.model} at {', '.join(preset.api_base) or 'its provider'}")
        self._takes_lists: bool | None = None if preset.completes_text else False
        self._reached = False
        self._failures_in_a_row = 0
        self._quiet_until = 0.0
        self._gatherer = Gatherer(self._run_batch, batches_at_once=self._workers)

    @property
    def identity(self) -> str:
        preset = self._preset
        addresses = sorted(preset.api_base) or preset.addresses_from_environment()
        return f"{preset.model} {preset.completes_text} {addresses} {preset.reasoning_tokens} {preset.unsupported}"

    @cached_property
    def price(self) -> Price | None:
        return price_of(self._preset)

    @cached_property
    def _client(self) -> LiteLLMClient:
        return LiteLLMClient(self._preset)

    def run(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        if self._takes_lists is False:
            self._run_batch(jobs, deliver)
        else:
            self._gatherer.run(jobs, deliver)

    def _run_batch(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        if self._meter.max_cost is not None and self.price is None:
            raise LMConfigurationError(f"{self._where}: a cost limit needs a price; give the model one in a preset")
        abandoned = threading.Event()
        pending = dict(enumerate(jobs))
        if not self._reached:
            # The first request goes alone: it finds a bad key, and what the server refuses, at the cost of one.
            first = dict(itertools.islice(next(self._requests(pending)).items(), 2))
            self._answer(first, deliver, abandoned)
            pending = {position: job for position, job in pending.items() if position not in first}
        pool = ThreadPoolExecutor(self._workers)
        try:
            futures = [pool.submit(self._answer, request, deliver, abandoned) for request in self._requests(pending)]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
        finally:
            # Requests under way are paid for, so they get to finish and reach the cache.
            abandoned.set()
            pool.shutdown(cancel_futures=True)

    @property
    def _workers(self) -> int:
        return self._preset.concurrency * max(1, len(self._preset.api_base))

    def _requests(self, jobs: dict[int, Job]) -> Iterator[dict[int, Job]]:
        """Jobs of equal settings, sorted so that the prompts of a request share a prefix."""
        share = max(_SMALLEST_SHARE, math.ceil(len(jobs) / self._workers))
        size = 1 if self._takes_lists is False else min(share, self._preset.prompts_per_request)
        alike = defaultdict(list)
        for position, job in sorted(jobs.items(), key=lambda item: item[1].messages):
            alike[job.max_tokens, job.temperature, job.top_p, job.seed, job.stop, job.logprobs].append((position, job))
        for group in alike.values():
            for start in range(0, len(group), size):
                yield dict(group[start : start + size])

    def _answer(self, request: dict[int, Job], deliver: Deliver, abandoned: threading.Event) -> bool:
        """Deliver an outcome for each job of one request, and tell whether all were answers."""
        outcome = self._send_with_retries(list(request.values()), abandoned)
        if not isinstance(outcome, LMError):
            if len(request) > 1:
                self._takes_lists = True
            for position, completion in zip(request, outcome, strict=True):
                deliver(position, completion)
            return True
        if len(request) == 1:
            deliver(next(iter(request)), outcome)
            return False
        # One prompt may be at fault, or the server may take no lists: halving finds out which.
        items, middle = list(request.items()), len(request) // 2
        answered = [self._answer(dict(half), deliver, abandoned) for half in (items[:middle], items[middle:])]
        if all(answered) and self._takes_lists is None:
            self._takes_lists = False
        return all(answered)

    def _send_with_retries(self, jobs: list[Job], abandoned: threading.Event) -> list[Completion] | LMError:
        replicas = max(1, len(self._preset.api_base))
        retry = 0
        while not abandoned.wait(max(0.0, self._quiet_until - time.monotonic())):
            left_out = set(self._client.unsupported)
            outcome = self._attempt(jobs, retry)
            if not isinstance(outcome, LMError):
                self._reached, self._failures_in_a_row = True, 0
                return outcome
            if isinstance(outcome, LMAuthError | LMBillingError | LMUnsupportedModelError):
                raise outcome
            if isinstance(outcome, ContextWindowExceededError):
                return outcome
            retry += 1
            if isinstance(outcome, LMInvalidRequestError):
                if refused := {a or b for a, b in _REFUSED_PARAMETER.findall(str(outcome))} - left_out:
                    self._client.unsupported |= refused
                    continue
                return self._count_failure(outcome) if len(jobs) == 1 else outcome
            if isinstance(outcome, LMTransportError):
                if retry >= (self._preset.attempts if self._reached else _FIRST_CONTACT_ATTEMPTS) * replicas:
                    raise LMConfigurationError(outcome.message)
            elif retry >= (self._preset.attempts if len(jobs) == 1 else 2) * replicas:
                return self._count_failure(outcome) if len(jobs) == 1 else outcome
            if outcome.retry_after is not None:
                self._quiet_until = time.monotonic() + min(outcome.retry_after, _LONGEST_PAUSE)
            elif retry % replicas == 0:
                abandoned.wait(min(_FIRST_PAUSE * 2 ** (retry // replicas - 1), 30) * random.uniform(0.5, 1))
        raise LMConfigurationError("the run was abandoned")

    def _count_failure(self, error: LMError) -> LMError:
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP:
            raise LMConfigurationError(f"{error.message}; stopping after {self._failures_in_a_row} failures in a row")
        return error

    def _attempt(self, jobs: list[Job], retry: int) -> list[Completion] | LMError:
        client, price = self._client, self.price or Price()
        knew_of_reasoning = client.reasoning_tokens is not None
        # Two bytes a token is denser than real prompts are.
        most = sum(price.of(len(job.text.encode()) // 2 + 16, client.reply_limit(job)) for job in jobs)
        with self._meter.reserve(most):
            try:
                completions = client.send(jobs, retry)
            except Exception as error:
                return classify(error, self._where, self._preset.api_key_env)
            for completion in completions:
                self._meter.record(completion.input_tokens, completion.output_tokens, self.price)
        if not knew_of_reasoning and client.allow_for_reasoning(completions[0]):
            return self._attempt(jobs, retry)
        return completions
