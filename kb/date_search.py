"""The dates in running text. Each number is tried as a year, and the words around it are then read."""

import re

from . import date_words, numerals
from .dates import AD, BC, DAY, GAP, IN_CHARACTERS, MONTH, Date, read_date
from .values import Found

_REACH = 36
_PLAUSIBLE_YEARS = range(1000, 2200)
_LONGEST_SEASON = 12
_FIGURES = re.compile(
    rf"""(?=\d)(?:
        (?P<whole> \d+(?P<mark>[-/.])\d\d?(?P=mark)\d+
            | \d\d?\.\ \d\d?\.\ \d{{4}}
            | {IN_CHARACTERS.replace(" ", "[ ]")}
        )
        | (?P<fraction> \d+(?:[.:]\d+|,\d{{3}}(?!\d))+ )
        | \d+
    )""",
    re.VERBOSE,
)
_DAY_FIRST = re.compile(rf"(?<![\w.,]){DAY}{GAP}{MONTH}{GAP}\Z")
_MONTH_FIRST = re.compile(rf"\b{MONTH}{GAP}(?:(?:the )?{DAY}{GAP})?\Z")
_ERA_BEFORE = re.compile(rf"\b(?:{AD})\s?\Z")
_ERA_AFTER = re.compile(rf"(?:\s{{1,3}}|(?<=\d\d))(?:(?P<bc>{BC})|{AD})(?!\w)")
_BC_AFTER_RANGE = re.compile(rf"(?:\s?[-–—]\s?| to | and )(?:c\. ?)?\d{{1,4}}\s?(?:{BC})(?!\w)")
_MONTH_AFTER = re.compile(r"-(0[1-9]|1[0-2])(?![\w-])")
_WORD_BEFORE = re.compile(r"(\w+|\S)\.?\s*\Z")
_WORD_AFTER = re.compile(r"(?:-|[ \xa0\u202f]{0,3})([^\W\d_]+|[%°€])")


def find_dates(text: str) -> list[Found]:
    """Each end of a range is a date. One that is impossible or ambiguous gives nothing, not even its year."""
    dates = []
    for figures in _FIGURES.finditer(text):
        if figures["whole"]:
            found = _in_figures(text, figures)
        elif not figures["fraction"] and len(figures[0]) <= 4:
            found = _around_year(text, *figures.span())
        else:
            continue
        if found:
            dates.append(found)
    return dates


def _in_figures(text: str, figures: re.Match[str]) -> Found | None:
    era = _ERA_AFTER.match(text, figures.end())
    end = era.end() if era else figures.end()
    date = read_date(text[figures.start() : end])
    return Found(figures.start(), end, date.label) if date else None


def _around_year(text: str, start: int, end: int) -> Found | None:
    digits = text[start:end]
    era_before = _search_back(_ERA_BEFORE, text, start)
    era_after = _ERA_AFTER.match(text, end)
    is_bc = bool(era_after["bc"] if era_after else not era_before and _BC_AFTER_RANGE.match(text, end))
    has_era = bool(era_before or era_after or is_bc)
    if not has_era and (len(digits) < 3 or text[end : end + 1].isalpha()):
        return None
    start = era_before.start() if era_before else start
    end = era_after.end() if era_after else end
    date = Date(-int(digits) if is_bc else int(digits))
    named = _named_month(text, start)
    if named and (has_era or len(digits) == 4 or not _is_counting(text, end)):
        start = named.start()
        date = Date(date.year, date_words.month_of(named["name"]) or 0, int(named["day"] or 0))
    elif not has_era:
        return _lone_year(text, start, end)
    return Found(start, end, date.label) if date.exists else None


def _named_month(text: str, end: int) -> re.Match[str] | None:
    """The month, with its day if it has one, that stands before a year."""
    for shape in (_DAY_FIRST, _MONTH_FIRST):
        found = _search_back(shape, text, end)
        if found and date_words.month_of(found["name"]) and (found["day"] or date_words.is_surely_month(found["name"])):
            return found
    return None


def _lone_year(text: str, start: int, end: int) -> Found | None:
    year = int(text[start:end])
    if text[start - 1 : start].isalpha() or not _is_year(year, _word_before(text, start), _word_after(text, end)):
        return None
    month = _MONTH_AFTER.match(text, end)
    # In running text, 2004-05 is a season.
    if month and (int(month[1]) - year) % 100 > _LONGEST_SEASON:
        return Found(start, month.end(), Date(year, int(month[1])).label)
    return Found(start, end, Date(year).label)


def _is_year(number: int, before: str, after: str) -> bool:
    if before in numerals.CURRENCIES or before == "#" or _is_measure(after):
        return False
    if number in _PLAUSIBLE_YEARS:
        return before in date_words.CUES or not numerals.is_plural(after)
    stands_alone = not after or after in numerals.FUNCTION_WORDS
    return 100 <= number < _PLAUSIBLE_YEARS.start and before in date_words.EARLY_CUES and stands_alone


def _is_counting(text: str, end: int) -> bool:
    """As in "in March 300 men left"."""
    after = _word_after(text, end)
    return numerals.is_plural(after) or _is_measure(after)


def _is_measure(word: str) -> bool:
    return any(word in words for words in (numerals.MEASURES, numerals.UNITS, numerals.SCALES, numerals.CURRENCIES))


def _word_before(text: str, end: int) -> str:
    found = _search_back(_WORD_BEFORE, text, end)
    return found[1].lower() if found else ""


def _word_after(text: str, start: int) -> str:
    found = _WORD_AFTER.match(text, start)
    return found[1] if found else ""


def _search_back(pattern: re.Pattern[str], text: str, end: int) -> re.Match[str] | None:
    return pattern.search(text, max(0, end - _REACH), end)
