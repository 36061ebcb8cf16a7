"""Numbers with units: reading one in the unit that was asked for, and finding them in running text."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from . import numerals, units
from .date_search import find_dates
from .values import Found, read_quantity, write_number

_LONGEST_TEXT = 400
_FEWEST_DIGITS = 3
_MOST_UNIT_WORDS = 4
_NUMBER_WORD = rf"(?:{'|'.join(numerals.NUMBER_WORDS)})\b"
_AMOUNT = re.compile(
    rf"""
    (?: (?<![\w.,^]) (?:(?<![^\s(\[:~≈])[-−+])? (?=\.?\d) \d* (?:[.,]\d+|[\u00a0\u2009\u202f ]\d{{3}}(?![\d,]))*
        (?:[eE][-+]?\d{{1,3}}|\ ?[x×]\ ?10\^-?\d{{1,3}})?
        (?:\s(?:{"|".join(word for word in numerals.SCALES if word.isascii())})\b|[MB]\b(?=\ [a-z]))?
      | \b(?i:{_NUMBER_WORD}(?:(?:[-\ ]|(?<=hundred)\ and\ ){_NUMBER_WORD})*)
    )""",
    re.VERBOSE,
)
_UNIT_WORD = re.compile(
    r"""(?:-|[ \xa0\u2009\u202f]{0,3})(?:(?:sq|cu)\.|°?[^\W\d_]+(?:\^?[23](?!\d|[.,]\d))?|[%°℃℉'"′″’”/])"""
)
_NEXT_PART = re.compile(r",?\s{0,3}(?:and )?(?=\d)")
_RANGE = re.compile(r"\s?[-–]\s?| to | or | and ")
_TRAILER = re.compile(rf" (?:{'|'.join(map(re.escape, units.TRAILERS))})$")
_RESTATED = re.compile(r"(.+?) \(([^()]*\d[^()]*)\)")
_GOES_ON = re.compile(r"\s\w")
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b|(?<=\d{3}0)s\b")
_RESTATED_TOLERANCE = 0.05


class _Part(NamedTuple):
    """An amount with the unit after it, if it has one. "6 ft 2 in" has two parts."""

    amount: float
    digits: int
    unit: str
    end: int


@lru_cache(maxsize=65536)
def read_measure(text: str, unit: str, language: str | None = "en") -> float | None:
    """The quantity that a text is, in this unit. A bare number is taken to be in it already.

    Args:
        text: Such as "29,032 feet", "6 ft 2 in" or "8,849 m (29,032 ft)".
        unit: What to convert to.
        language: That of the text. If it is not known, "1.234" is no number.
    """
    if len(text) > _LONGEST_TEXT:
        return None
    text = _TRAILER.sub("", " ".join(text.split()).removesuffix("."))
    restated = _RESTATED.fullmatch(text)
    if restated:
        return _agreed(*(read_measure(each, unit, language) for each in restated.groups()))
    amount = _AMOUNT.search(text)
    if not amount or not all(
        word.rstrip(".") in numerals.APPROXIMATIONS for word in text[: amount.start()].lower().split()
    ):
        return None
    parts = _parts(text, amount, language)
    if not parts or parts[-1].end != len(text):
        return None
    return _converted(parts, unit)


def find_numbers(text: str, unit: str) -> list[Found]:
    """The numbers in English text, but for those of a day or a month. With a unit, they are converted to it."""
    dates = [date for date in find_dates(text) if not date.label.isdecimal()]
    found = _measures(text, unit) if unit else _counts(text)
    return [each for each in found if not any(date.start <= each.start < date.end for date in dates)]


def _amounts(text: str) -> Iterator[re.Match[str]]:
    return (amount for amount in _AMOUNT.finditer(text) if not _ORDINAL.match(text, amount.end()))


def _counts(text: str) -> Iterator[Found]:
    for amount in _amounts(text):
        value = _value(amount[0], "en")
        if value is not None:
            yield Found(*amount.span(), write_number(value))


def _measures(text: str, unit: str) -> Iterator[Found]:
    end = 0
    for amount in _amounts(text):
        if amount.start() < end or _is_money(text, amount.start()):
            continue
        parts = _parts(text, amount, "en")
        if not parts:
            continue
        end = parts[-1].end
        if not parts[0].unit:
            parts = _bare_parts(text, amount, parts[0])
        value = _converted(parts, unit) if parts else None
        if value is not None:
            yield Found(amount.start(), end, write_number(value))


def _is_money(text: str, start: int) -> bool:
    return text[max(0, start - 2) : start].rstrip()[-1:] in numerals.CURRENCIES


def _bare_parts(text: str, amount: re.Match[str], part: _Part) -> list[_Part]:
    """A number with no unit of its own has that of its range, and is no measure if it counts something."""
    joiner = _RANGE.match(text, part.end)
    other = _AMOUNT.match(text, joiner.end()) if joiner else None
    if other:
        unit, _ = _unit_at(text, other.end())
        if unit:
            return [part._replace(unit=unit)]
    word = _UNIT_WORD.match(text, (other or amount).end())
    is_counting = word and (word[0][0].isalpha() or numerals.is_plural(word[0].strip()))
    return [] if is_counting or amount[0][0].isalpha() else [part]


def _parts(text: str, amount: re.Match[str], language: str | None) -> list[_Part]:
    first = _part(text, amount, language)
    if first is None:
        return []
    parts = [first]
    while first.unit and (gap := _NEXT_PART.match(text, parts[-1].end)):
        following = _AMOUNT.match(text, gap.end())
        part = _part(text, following, language, is_further=True) if following else None
        if part is None or not _is_remainder(part, parts[-1]):
            break
        parts.append(part)
    return parts


def _part(text: str, amount: re.Match[str], language: str | None, *, is_further: bool = False) -> _Part | None:
    value = _value(amount[0], language)
    if value is None:
        return None
    unit, end = _unit_at(text, amount.end(), is_further=is_further)
    digits = len(re.sub(r"\D", "", re.split("[eEx×]", amount[0])[0]).lstrip("0"))
    return _Part(value, digits, unit, end)


def _is_remainder(part: _Part, whole: _Part) -> bool:
    """Whether a part is less than one of the unit before it, as the inches after feet are."""
    if not part.unit or not whole.amount.is_integer() or whole.amount < 0:
        return False
    share = units.convert(part.amount, part.unit, whole.unit)
    return share is not None and 0 <= share < 1 and part.unit != whole.unit


@lru_cache(maxsize=65536)
def _value(amount: str, language: str | None) -> float | None:
    return read_quantity(amount, language)


def _unit_at(text: str, start: int, *, is_further: bool = False) -> tuple[str, int]:
    """The longest name of a unit that begins here, and where it ends."""
    ends = [start]
    while len(ends) <= _MOST_UNIT_WORDS and (word := _UNIT_WORD.match(text, ends[-1])):
        # Other words are not worth looking up, and most numbers in a text are followed by one.
        if word[0].strip() in numerals.FUNCTION_WORDS and word[0].strip() != "in":
            break
        ends.append(word.end())
    for end in reversed(ends[1:]):
        name = text[start:end].strip().lstrip("-")
        is_word = name in units.ORDINARY_WORDS or (name == "in" and not is_further and _GOES_ON.match(text, end))
        if not is_word and units.is_unit(name):
            return name, end
    return "", start


def _converted(parts: Sequence[_Part], unit: str) -> float | None:
    if not parts[0].unit:
        return parts[0].amount
    values = [units.convert(part.amount, part.unit, unit) for part in parts]
    if None in values:
        return None
    total = sum(filter(None, values))
    if total == parts[0].amount:
        return total
    # A conversion adds no knowledge, so it adds no digits. Nor does it lose the tenths of a degree to float noise.
    digits = max(_FEWEST_DIGITS, sum(part.digits for part in parts))
    is_noise = abs(total) < 1e-11 and units.convert(0, parts[0].unit, unit) != 0
    rounded = Decimal(0 if is_noise else f"{total:.{digits}g}")
    return float(rounded) if rounded.is_finite() else None


def _agreed(stated: float | None, restated: float | None) -> float | None:
    """A quantity that is given again in brackets stands only if the two agree."""
    if stated is None or restated is None:
        return None
    return stated if abs(stated - restated) <= _RESTATED_TOLERANCE * abs(stated) else None
