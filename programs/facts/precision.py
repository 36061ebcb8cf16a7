"""The precision floor: what the held-out facts prove about facts of some confidence."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..learned import Record
from . import hyperparameters as hp


class Level(NamedTuple):
    """The held-out facts that were at least this confident."""

    confidence: float
    precision: float
    sample_size: float
    """How many independent facts they are worth. Those about one subject tend to be right or wrong together."""

    def lower_bound(self, growth: float = 1) -> float:
        """Wilson's bound on the precision, had the sample been `growth` times as large."""
        n = self.sample_size * growth
        p = self.precision
        z = hp.BOUND_Z
        return (p + z * z / (2 * n) - z * math.sqrt(p * (1 - p) / n + z * z / (4 * n * n))) / (1 + z * z / n)


class PrecisionProof(Record):
    """Held-out facts by confidence: those of all relations, which give the bound, and one relation's own."""

    pooled: list[Level] = []
    own: list[Level] | None = None
    """None where they were not kept apart."""

    def bound(self, confidence: float) -> float:
        """A lower confidence bound on the precision of the relation's facts that are at least this confident."""
        proven = max((self._bound_at(level) for level in self.pooled if level.confidence <= confidence), default=0)
        # Sure facts must not carry a doubtful one over the floor.
        ceiling = 1 - (1 - confidence) / hp.MOST_ERROR_OVER_FLOOR
        return math.floor(1000 * min(proven, ceiling)) / 1000

    def growth_to_prove(self, floor: float) -> float | None:
        """How many times as many tuning rows would prove the floor, if they went as these did. None if none would."""
        promising = [level for level in self.pooled if level.precision > floor]
        growths = (step / 10 for step in range(10, 10 * hp.MOST_GROWTH))
        proving = (growth for growth in growths if any(level.lower_bound(growth) >= floor for level in promising))
        return next(proving, None)

    def _bound_at(self, level: Level) -> float:
        """Other relations can narrow the interval, but cannot vouch for one whose own facts were wrong or absent."""
        if self.own is None:
            return level.lower_bound()
        own = _at(self.own, level.confidence)
        own_estimate = (own.precision * own.sample_size + 0.5) / (own.sample_size + 1) if own else 0
        return min(level.lower_bound(), own_estimate)


def fewest_facts_to_prove(floor: float) -> int:
    """How many held-out facts it takes, even if all are right."""
    return math.ceil(hp.BOUND_Z**2 * floor / max(1 - floor, 1e-6))


def _at(levels: Sequence[Level], confidence: float) -> Level | None:
    return next((level for level in levels if level.confidence == confidence), None)
