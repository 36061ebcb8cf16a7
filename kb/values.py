"""Reading, writing and comparing numbers."""

import re

from .labels import fold

_NUMBER = re.compile(r"(?:(?<![\w])-)?(?:\d{1,3}(?:[, \u00a0\u202f]\d{3})+(?!\d)|\d+)(?:\.\d+)?")
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_NUMBER_WORDS = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
)


def read_number(text: str) -> float | None:
    """The first number in a text, such as 12,500 in "about 12,500 seats"."""
    if found := _NUMBER.search(text):
        scale = _SCALES.get(next(iter(text[found.end() :].lower().split()), ""), 1)
        return float(re.sub(r"[^\d.-]", "", found[0][:30])) * scale
    return next((float(_NUMBER_WORDS.index(word)) for word in fold(text).split() if word in _NUMBER_WORDS), None)


def write_number(value: float) -> str:
    return f"{value:.6f}".rstrip("0").removesuffix(".")


def within(value: float, target: float, tolerance: float) -> bool:
    return abs(value - target) <= tolerance * abs(target) + 1e-9
