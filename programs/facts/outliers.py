"""How far a number or a date lies outside those that are known."""

import math
from collections.abc import Sequence

import numpy as np

from ...kb.dates import read_date

_FEWEST_VALUES = 5
# One known value in this many is set aside at each end, since it may be a typo.
_TRIMMED_ONE_IN = 50
# At this many interquartile ranges outside the known values, the score is 0.63.
_WIDTH = 2
_LEAST_LOG_SPREAD = 0.01


class KnownRange:
    """The range of some canonical labels. Those that are neither numbers nor dates are passed over."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._values = np.sort([value for value in map(_position, labels) if value is not None])
        has_dates = any(_number(label) is None and read_date(label) for label in labels)
        self._is_positive = not has_dates and bool((self._values > 0).all())

    def outlier(self, label: str) -> float:
        """0 inside the range, growing to 1 far outside it."""
        value = _position(label)
        if value is None or len(self._values) < _FEWEST_VALUES:
            return 0.0
        if self._is_positive and value < 0:
            return 1.0
        if self._is_positive and value > 0:
            return _score(math.log(value), np.log(self._values), _LEAST_LOG_SPREAD)
        return _score(value, self._values, 0)


def _score(value: float, known: np.ndarray, least_spread: float) -> float:
    trimmed = len(known) // _TRIMMED_ONE_IN
    low = known[trimmed]
    high = known[-1 - trimmed]
    distance = max(low - value, value - high, 0)
    first, third = np.quantile(known, [0.25, 0.75])
    # Most known values may be equal, and even all of them.
    spread = max(third - first or high - low or 1, least_spread)
    widths = min(distance / (_WIDTH * spread), 10)
    return 1 - math.exp(-(widths**2))


def _position(label: str) -> float | None:
    number = _number(label)
    if number is not None:
        return number
    date = read_date(label)
    return date.in_years if date else None


def _number(label: str) -> float | None:
    try:
        number = float(label)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
