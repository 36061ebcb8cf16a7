"""Counting what a run uses, and holding it to a budget."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass

from dspy.utils.exceptions import LMBillingError


class CostLimitError(LMBillingError):
    """A request could take a run past its limit."""


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens."""

    input: float = 0.0
    output: float = 0.0

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 1e6


@dataclass(frozen=True)
class Used:
    """Totals of a run. Cache hits count towards nothing else."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0
    cache_hits: int = 0
    cached_tokens: int = 0
    """What the cache hits would have used."""
    unpriced_calls: int = 0

    def __add__(self, other: Used) -> Used:
        return Used(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __sub__(self, other: Used) -> Used:
        return self + Used(*(-value for value in astuple(other)))


class Meter:
    """Adds up the use of one or more models in `used`.

    Args:
        max_cost: Dollars. No call starts that could take the total past them.
    """

    def __init__(self, max_cost: float | None = None) -> None:
        self.max_cost = max_cost
        self.used = Used()
        self._written_off = 0.0
        self._in_flight: list[float] = []
        self._changed = threading.Condition()

    def add(self, used: Used) -> None:
        with self._changed:
            self.used += used

    def record(self, input_tokens: int, output_tokens: int, price: Price | None) -> None:
        """Count one call to a model."""
        dollars = price.of(input_tokens, output_tokens) if price else 0.0
        self.add(Used(1, input_tokens, output_tokens, dollars, unpriced_calls=int(price is None)))

    def write_off(self, dollars: float) -> None:
        """Hold against the limit what a request may have cost whose reply was lost."""
        with self._changed:
            self._written_off += dollars

    @contextmanager
    def reserve(self, dollars: float) -> Iterator[None]:
        """Set aside a request's greatest cost while it runs, waiting for others to end if that may make room."""
        with self._changed:
            while self.max_cost is not None and self._committed + dollars > self.max_cost:
                if not self._in_flight:
                    raise CostLimitError(self._why_stopped(dollars))
                self._changed.wait()
            self._in_flight.append(dollars)
        try:
            yield
        finally:
            with self._changed:
                self._in_flight.remove(dollars)
                self._changed.notify_all()

    @property
    def _committed(self) -> float:
        return self.used.dollars + self._written_off + sum(self._in_flight)

    def _why_stopped(self, next_call: float) -> str:
        spent = f"${self.used.dollars:.2f}"
        if self._written_off:
            spent += f" and up to ${self._written_off:.2f} for replies that were lost"
        advice = "finished calls are kept, so run again to go on"
        if not self._committed:
            advice = f"that call alone may cost ${next_call:.4f}, so raise the limit"
        return f"stopped at {spent}, as the next call could pass the limit of ${self.max_cost:.2f}; {advice}"
