"""The words of dates: those of dates.toml, and dateparser's names of months and weekdays."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_name("dates.toml").read_text("utf-8"))
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_LANGUAGES = tuple(_DATA["languages"].split())
_HOMOGRAPHS = frozenset(_DATA["homographs"].split())
_SHORTEST_FULL_NAME = 4

OPENERS = frozenset(_DATA["openers"].split())
CUES = frozenset(_DATA["cues"].split())
EARLY_CUES = frozenset(_DATA["early_cues"].split())


def pattern(name: str) -> str:
    """One of the file's lists as alternatives, the longest first."""
    return "|".join(map(re.escape, sorted(_DATA[name].split(), key=len, reverse=True)))


def month_of(word: str) -> int | None:
    """The month that a word names, in any of the languages."""
    return _numbers(_MONTHS, ("en",)).get(word.lower()) or _numbers(_MONTHS, _LANGUAGES).get(word.lower())


def is_surely_month(word: str) -> bool:
    """Whether a month's name is one even in running text with no day beside it, as "may" and "set" are not."""
    if word.lower() in _numbers(_MONTHS, ("en",)):
        return word[0].isupper()
    return len(word) >= _SHORTEST_FULL_NAME and word.lower() not in _HOMOGRAPHS


def is_weekday(word: str) -> bool:
    return word.lower() in _numbers(_WEEKDAYS, _LANGUAGES) and not month_of(word)


@cache
def _numbers(english_names: str, languages: tuple[str, ...]) -> dict[str, int]:
    """By each translation, the place of the one name that it stands for."""
    from dateparser.languages.loader import default_loader

    places = defaultdict(set)
    for language in languages:
        translations = default_loader.get_locale(language).info
        for place, name in enumerate(english_names.split(), 1):
            for word in translations[name]:
                places[word.lower()].add(place)
    return {word: min(found) for word, found in places.items() if len(found) == 1}
