"""The words of numbers: spelled numbers, scale words, and what else may stand around digits."""

import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_name("numerals.toml").read_text("utf-8"))

APPROXIMATIONS = frozenset(_DATA["approximations"].split())
CURRENCIES = frozenset(_DATA["currencies"].split())
SPOILERS = frozenset(_DATA["spoilers"].split())
UNSPACED_SPOILERS: list[str] = _DATA["unspaced_spoilers"].split()
UNITS = frozenset(_DATA["units"].split())
MEASURES = frozenset(_DATA["measures"].split())
AFTER_METRES = frozenset(_DATA["after_metres"].split())
NUMBER_WORDS: list[str] = _DATA["number_words"].split()
FUNCTION_WORDS = frozenset(_DATA["function_words"].split())
SCALES: dict[str, int] = _DATA["scales"]
SUFFIXES: dict[str, int] = _DATA["suffixes"]
_SPELLED_LANGUAGES = _DATA["spelled_languages"].split()
_PLURALS = frozenset(_DATA["plurals"].split())
_HOMOGRAPHS = frozenset(_DATA["homographs"].split())


def is_unspaced(text: str) -> bool:
    """Whether a text begins in Chinese, Japanese, Korean or Thai script, where words touch."""
    return "\u2e80" <= text[:1] <= "\ud7af" or "\u0e00" <= text[:1] <= "\u0e7f"


def is_plural(word: str) -> bool:
    """Whether a number before this English word is likely to count it."""
    if not word.islower() or word in FUNCTION_WORDS:
        return False
    return word in _PLURALS or (word.endswith("s") and not word.endswith(("ss", "us", "is")))


def spelled(words: str, language: str | None = None) -> int | None:
    """The number that these words spell, in the given language or in any that is known."""
    from text_to_num import text2num

    if words.lower() in _HOMOGRAPHS or not words.replace("-", "").replace(" ", "").isalpha():
        return None
    for each in _SPELLED_LANGUAGES:
        if language in (None, each):
            try:
                return text2num(words.lower(), each)
            except ValueError:
                continue
    return None


@cache
def scale_words() -> dict[str, set[int]]:
    """The powers of ten that a word means. Some have several, as "billion" has."""
    from babel import Locale

    powers = defaultdict(set)
    for language in _DATA["scale_languages"].split():
        formats = Locale.parse(language).compact_decimal_formats
        for patterns in (*formats["long"].values(), *formats["short"].values()):
            for magnitude, pattern in patterns.items():
                shape = pattern.pattern.partition(";")[0]
                word = " ".join(shape.translate(str.maketrans("", "", "0'.\u200f")).lower().split())
                if word and "0" in shape:
                    powers[word].add(len(magnitude) - shape.count("0"))
    for word, power in SCALES.items():
        powers[word].add(power)
    return dict(powers)
