"""The backend for servers and paid APIs: batching, retries and knowing when to give up."""

import itertools
import math
import random
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from dspy.utils.exceptions import (
    ContextWindowExceededError,
    LMAuthError,
    LMBillingError,
    LMConfigurationError,
    LMError,
    LMInvalidRequestError,
    LMServerError,
    LMTransportError,
    LMUnsupportedModelError,
)

from ..gathering import Gatherer
from ..jobs import Completion, Deliver, Job
from ..presets import Preset
from ..usage import CostLimitError, Meter, Price
from .client import Call, LiteLLMClient, is_listed_as_reasoning, price_of
from .errors import classify, may_be_billed, redact
from .negotiation import Negotiator
from .replies import UnusableReply
from .workers import run_all

_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 120.0
_FIRST_CONTACT_ATTEMPTS = 3
_FAILURES_BEFORE_GIVING_UP = 40
_SMALLEST_SHARE = 16
_ABANDONED = "the run was abandoned"
_KEY_ADVICE = (
    "a provider's key goes to no other address, unless a preset names its variable in api_key_env "
    "or a variable such as OPENAI_BASE_URL holds that address"
)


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
        try:
            return LiteLLMClient(self._preset)
        except Exception as error:
            failure = classify(error, self._where, self._preset.api_key_env)
        raise failure

    @cached_property
    def _negotiator(self) -> Negotiator:
        return Negotiator(self._preset, is_listed_as_reasoning(self._preset))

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
        tasks = [partial(self._answer, request, deliver, abandoned) for request in self._requests(pending)]
        run_all(tasks, self._workers, abandoned)

    @property
    def _workers(self) -> int:
        return self._preset.concurrency * max(1, len(self._preset.api_base))

    def _requests(self, jobs: dict[int, Job]) -> Iterator[dict[int, Job]]:
        """Jobs of equal settings, sorted so that the prompts of a request share a prefix."""
        share = max(_SMALLEST_SHARE, math.ceil(len(jobs) / self._workers))
        size = 1 if self._takes_lists is False else min(share, self._preset.prompts_per_request)
        alike = defaultdict(list)
        for position, job in sorted(jobs.items(), key=lambda item: item[1].messages):
            sampling = (job.temperature, job.top_p, job.seed)
            alike[job.max_tokens, sampling, job.stop, job.logprobs, job.list_limit is None].append((position, job))
        for group in alike.values():
            for start in range(0, len(group), size):
                yield dict(group[start : start + size])

    def _answer(self, request: dict[int, Job], deliver: Deliver, abandoned: threading.Event) -> bool:
        """Deliver an outcome for each job of one request, and tell whether all were answers."""
        try:
            outcome = self._send_with_retries(list(request.values()), abandoned)
        except CostLimitError:
            if len(request) == 1:
                raise
            return self._answer_in_halves(request, deliver, abandoned)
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
        all_answered = self._answer_in_halves(request, deliver, abandoned)
        if all_answered and self._takes_lists is None:
            self._takes_lists = False
        return all_answered

    def _answer_in_halves(self, request: dict[int, Job], deliver: Deliver, abandoned: threading.Event) -> bool:
        items = list(request.items())
        middle = len(items) // 2
        answered = [self._answer(dict(half), deliver, abandoned) for half in (items[:middle], items[middle:])]
        return all(answered)

    def _send_with_retries(self, jobs: list[Job], abandoned: threading.Event) -> list[Completion] | LMError:
        replicas = max(1, len(self._preset.api_base))
        retry = 0
        while not abandoned.wait(max(0.0, self._quiet_until - time.monotonic())):
            outcome = self._negotiate(jobs, retry, abandoned)
            if not isinstance(outcome, LMError):
                self._reached = True
                self._failures_in_a_row = 0
                return outcome
            if isinstance(outcome, LMAuthError | LMBillingError | LMUnsupportedModelError):
                raise self._with_advice(outcome)
            if isinstance(outcome, ContextWindowExceededError):
                return outcome
            if isinstance(outcome, LMInvalidRequestError):
                return self._count_failure(outcome) if len(jobs) == 1 else outcome
            retry += 1
            if isinstance(outcome, LMTransportError):
                if retry >= (self._preset.attempts if self._reached else _FIRST_CONTACT_ATTEMPTS) * replicas:
                    raise LMConfigurationError(outcome.message)
            elif retry >= (self._preset.attempts if len(jobs) == 1 else 2) * replicas:
                return self._count_failure(outcome) if len(jobs) == 1 else outcome
            if outcome.retry_after is not None:
                self._quiet_until = time.monotonic() + min(outcome.retry_after, _LONGEST_PAUSE)
            elif retry % replicas == 0:
                abandoned.wait(min(_FIRST_PAUSE * 2 ** (retry // replicas - 1), 30) * random.uniform(0.5, 1))
        raise LMConfigurationError(_ABANDONED)

    def _count_failure(self, error: LMError) -> LMError:
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP:
            raise LMConfigurationError(f"{error.message}; stopping after {self._failures_in_a_row} failures in a row")
        return error

    def _with_advice(self, error: LMError) -> LMError:
        if isinstance(error, LMUnsupportedModelError) and self._preset.when_missing:
            return LMUnsupportedModelError(f"{error.message}; {self._preset.when_missing}")
        if isinstance(error, LMAuthError) and self._client.withholds_key:
            return LMAuthError(f"{self._where}: the server wants a key; {_KEY_ADVICE}")
        return error

    def _negotiate(self, jobs: list[Job], retry: int, abandoned: threading.Event) -> list[Completion] | LMError:
        """Make the request, and make it again for as long as other terms promise a better outcome."""
        terms = self._negotiator.opening(jobs[0])
        while True:
            call = self._client.prepare(jobs, terms)
            outcome = self._attempt(call, retry, abandoned)
            if isinstance(outcome, LMError):
                terms = self._negotiator.after_error(jobs[0], terms, call.sent, outcome)
            else:
                terms = self._negotiator.after_reply(jobs[0], terms, call.sent, outcome[0])
            if terms is None:
                return outcome

    def _attempt(self, call: Call, retry: int, abandoned: threading.Event) -> list[Completion] | LMError:
        most = call.greatest_cost(self.price or Price())
        with self._meter.reserve(most):
            # The wait for room under the limit may have outlasted the run.
            if abandoned.is_set():
                raise LMConfigurationError(_ABANDONED)
            try:
                reply = self._client.send(call, retry)
            except Exception as error:
                failure = classify(error, self._where, self._preset.api_key_env)
                if may_be_billed(error, failure):
                    self._meter.write_off(most)
                return failure
            # A reply is paid for whether or not it can be used.
            for input_tokens, output_tokens in reply.token_counts():
                self._meter.record(input_tokens, output_tokens, self.price)
        try:
            return reply.completions()
        except UnusableReply as error:
            return LMServerError(f"{self._where}: {error}")
        except AttributeError, KeyError, TypeError, ValueError:
            return LMServerError(f"{self._where}: the reply is garbled")
