"""Dates with their precision, and reading one. Nothing that a text leaves out is filled in.

dateparser supplies the names of months. Its parser is not used: it guesses at 03/04/1879, takes missing parts from
today, and knows no era.
"""

import calendar
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from . import date_words

Precision = Literal["year", "month", "day"]

BC = date_words.pattern("before_christ")
AD = date_words.pattern("common_era")
DAY = rf"(?P<day>\d\d?)(?:{date_words.pattern('ordinals')}|\.)?"
MONTH = r"(?P<name>[^\W\d_]{3,12})\.?"
GAP = rf"(?:,?\s{{1,3}}(?:(?:{date_words.pattern('joiners')})\s)?|[-/,])"
IN_CHARACTERS = r"(?P<year>\d{3,4}) ?[年년](?: ?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日일])?)?"

_LONGEST_TEXT = 80
_LATEST_YEAR = 2999
_FEWEST_YEAR_DIGITS = 3
_YEAR = r"(?P<year>\d{1,4})"
_ERA = re.compile(rf"(?<![^\W\d])(?:(?P<bc>{BC})|{AD})(?![^\W\d])", re.I)
_TIME = re.compile(
    r"(?<=\d)(?:T|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?:Z| UTC|[-+]\d\d:?\d\d)?$", re.I
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})")
_TWO_DIGIT_YEAR = re.compile(r"\d\d?([-/.])\d\d?\1\d\d|(\d\d?-)?[^\W\d]{3}-\d\d")
_SHAPES = [
    re.compile(shape)
    for shape in (
        r"\+?(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<year>\d{4})-(?P<month>\d\d)",
        r"(?P<month>\d\d?)/(?P<year>\d{4})",
        _YEAR,
        rf"{DAY}{GAP}{MONTH}{GAP}{_YEAR}",
        rf"{MONTH}{GAP}(?:(?:the )?{DAY}{GAP})?{_YEAR}",
        rf"(?P<year>\d{{4}}){GAP}{MONTH}(?:{GAP}{DAY})?",
        IN_CHARACTERS,
    )
]


class Date(NamedTuple):
    """A year, a month or a day. What is not known is 0, and the year -44 is 44 BC."""

    year: int
    month: int = 0
    day: int = 0

    @property
    def precision(self) -> Precision:
        if self.day:
            return "day"
        return "month" if self.month else "year"

    @property
    def label(self) -> str:
        """As in ISO 8601, but with "BC" for a sign, since standards differ on whether -0044 is 44 or 45 BC."""
        digits = f"{abs(self.year):04}{self._after_year}"
        return f"{digits} BC" if self.year < 0 else digits

    @property
    def iso(self) -> str:
        """As in ISO 8601 and XSD 1.1, where 1 BC is the year 0000."""
        year = self._astronomical_year
        return f"{'-' if year < 0 else ''}{abs(year):04}{self._after_year}"

    @property
    def in_years(self) -> float:
        """Roughly where it begins, on a scale of years."""
        return self._astronomical_year + max(self.month - 1, 0) / 12 + max(self.day - 1, 0) / 366

    @property
    def exists(self) -> bool:
        if not self.year or self.year > _LATEST_YEAR or self.month > 12:
            return False
        if not self.month:
            return not self.day
        # Leap years repeat every 400 years, and the calendar module knows none before 1.
        return self.day <= calendar.monthrange(2000 + self._astronomical_year % 400, self.month)[1]

    def contains(self, other: Date) -> bool:
        """Whether the other is this date, or lies within it."""
        return self.year == other.year and self.month in (0, other.month) and self.day in (0, other.day)

    @property
    def _astronomical_year(self) -> int:
        return self.year + 1 if self.year < 0 else self.year

    @property
    def _after_year(self) -> str:
        return "".join(f"-{part:02}" for part in (self.month, self.day) if part)


@lru_cache(maxsize=65536)
def read_date(text: str) -> Date | None:
    """The date that a text is. None for a range, a guess, an impossible date, and one that reads in two ways."""
    if len(text) > _LONGEST_TEXT:
        return None
    eras = list(_ERA.finditer(text))
    bare = _bare(_ERA.sub(" ", text))
    date = _year_last(bare) or _by_shape(bare, has_era=bool(eras))
    if date is None or len(eras) > 1:
        return None
    if eras and eras[0]["bc"]:
        date = date._replace(year=-date.year)
    return date if date.exists else None


def finest(labels: Iterable[str]) -> Date | None:
    """The date that all the others contain, as "1879" contains "March 1879". None if they disagree."""
    dates = [read_date(label) for label in labels]
    known = [date for date in dates if date]
    if not known or len(known) < len(dates):
        return None
    last = max(known)
    return last if all(date.contains(last) for date in known) else None


def is_ambiguous(text: str) -> bool:
    """Whether a text is a date that reads in several ways, as 03/04/1879 and 14/03/79 do."""
    bare = _bare(text)
    found = _YEAR_LAST.fullmatch(bare)
    if found:
        return found[1] != found[3] and _year_last(bare) is None
    return bool(_TWO_DIGIT_YEAR.fullmatch(bare))


def _bare(text: str) -> str:
    """Without a weekday, an "on the", the time of day and the punctuation around it."""
    words = text.strip().strip(".,;()\"'").split()
    while len(words) > 1 and words[0][0].isalpha() and _is_opener(words[0].rstrip(".,")):
        words = words[1:]
    return _TIME.sub("", " ".join(words))


def _is_opener(word: str) -> bool:
    return word.lower() in date_words.OPENERS or (not date_words.month_of(word) and date_words.is_weekday(word))


def _year_last(text: str) -> Date | None:
    """Day and month in figures may stand in either order, so only one order may be possible."""
    found = _YEAR_LAST.fullmatch(text)
    if not found:
        return None
    month, day = sorted((int(found[1]), int(found[3])))
    if not month or (day <= 12 and day != month):
        return None
    return Date(int(found[4]), month, day)


def _by_shape(text: str, *, has_era: bool) -> Date | None:
    found = next(filter(None, (shape.fullmatch(text) for shape in _SHAPES)), None)
    if not found or (len(found["year"]) < _FEWEST_YEAR_DIGITS and not has_era):
        return None
    parts = found.groupdict()
    month = date_words.month_of(parts["name"]) if "name" in parts else int(parts.get("month") or 0)
    # Wikidata writes a year as 1879-00-00, but 1999-00 is a season.
    if month is None or (parts.get("month") and not month and not parts.get("day")):
        return None
    return Date(int(found["year"]), month, int(parts.get("day") or 0))
