"""Reading, writing and comparing numbers."""

import math
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from . import numerals

_LONGEST_TEXT = 400
_MOST_UNIT_WORDS = 4
_PLAIN = re.compile(r"[-+]?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_DIGITS = re.compile(r"(?P<digits>[-+]?\.?\d+(?:[.,]\d+|[ ']\d{3}(?!\d))*)(?:[eE](?P<power>[-+]?\d{1,3}))?")
_TIMES_TEN = re.compile(r" ?[x×*·] ?10(?:\^|(?=[⁻⁰¹²³⁴-⁹]))([-⁻]?[\d⁰¹²³⁴-⁹]+)")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_ENGLISH_SCALES = {*numerals.SCALES, *numerals.SUFFIXES}
_VARIANTS = str.maketrans("−–’٫٬，", "--'.',")


class Found(NamedTuple):
    """A value in running text: `text[start:end]` is how it is written, and `label` its canonical form."""

    start: int
    end: int
    label: str


def read_number(text: str) -> float | None:
    """The number that a text is, such as 12,500 for "about 12,500 seats". None for a range, a bound or a sentence.

    "1.234" and "1,234" are read as in English, so whatever `write_number` writes reads back.
    """
    if _PLAIN.fullmatch(text):
        return _finite(Decimal(text))
    return read_quantity(text, "en")


def read_quantity(text: str, language: str | None) -> float | None:
    """As `read_number`, in a text of this language. If that is not known, "1.234" is no number."""
    if len(text) > _LONGEST_TEXT:
        return None
    text = " ".join(text.translate(_VARIANTS).split()).removesuffix(".")
    text = _TIMES_TEN.sub(lambda found: "e" + unicodedata.normalize("NFKC", found[1]).translate(_VARIANTS), text)
    found = _DIGITS.search(text)
    if not found:
        return _spelled(text.split(), language)
    before = [word.rstrip(".") for word in text[: found.start()].lower().split()]
    if not all(word in numerals.APPROXIMATIONS or word in numerals.CURRENCIES for word in before):
        return None
    scale, rest = _scale(text[found.end() :], is_english=language in (None, "en") and "," not in found["digits"][-3:])
    is_money = not numerals.CURRENCIES.isdisjoint(before)
    if scale is None or not _is_unit(rest) or (is_money and rest.split()[:1] == ["m"]):
        return None
    if scale:
        # "1.234 billion" is English, and "1,234 Milliarden" is not.
        language = "en" if text[found.end() : len(text) - len(rest)].strip() in _ENGLISH_SCALES else "und"
    value = _decimal(found["digits"], language)
    if value is None:
        return None
    return _finite(value.scaleb(scale + int(found["power"] or 0)))


def write_number(value: float) -> str:
    """A plain decimal that reads back as the same number."""
    return format(Decimal(repr(float(value) + 0.0)).normalize(), "f")


def within(value: float, target: float, tolerance: float) -> bool:
    # The slack for rounding is relative, or all very small numbers would be equal.
    return abs(value - target) <= (tolerance + 1e-12) * abs(target)


def _finite(value: Decimal) -> float | None:
    number = float(value)
    return number if math.isfinite(number) else None


def _decimal(digits: str, language: str | None) -> Decimal | None:
    from babel.numbers import NumberFormatError, get_group_symbol, parse_decimal

    either_way = _EITHER_WAY.fullmatch(digits)
    if either_way and language != "en":
        # Questions are asked in English, so its comma is assumed until the text shows another language.
        if language == "und" or either_way[1] != get_group_symbol(language or "en"):
            return None
        return Decimal(digits.replace(either_way[1], ""))
    digits = "".join(str(unicodedata.digit(each, each)) for each in digits).removeprefix("+")
    if _PLAIN.fullmatch(digits):
        return Decimal(digits)
    for locale in ("en", "en_IN", "de"):
        try:
            return parse_decimal(re.sub("[ ']", get_group_symbol(locale), digits), locale, strict=True)
        except NumberFormatError:
            continue
    return None


def _scale(text: str, *, is_english: bool) -> tuple[int | None, str]:
    """The power of ten that a text begins with, which is None if it is unclear, and the rest."""
    words = text.split()
    if not words or words[0].lower() in numerals.UNITS:
        return 0, text
    touches = not text.startswith(" ")
    rest = " ".join(words[1:])
    if touches and words[0] in numerals.SUFFIXES:
        return numerals.SUFFIXES[words[0]], rest
    if is_english and words[0].lower() in numerals.SCALES:
        return numerals.SCALES[words[0].lower()], rest
    if numerals.is_unspaced(words[0]):
        splits = [(text.strip()[:size], text.strip()[size:]) for size in (2, 1)]
    elif len(words[0]) == 1:
        # "3m" may be metres or millions.
        return (None if touches and words[0] not in numerals.CURRENCIES else 0), text
    else:
        splits = [(" ".join(words[:size]), " ".join(words[size:])) for size in (2, 1)]
    for word, after in splits:
        if word.lower() in numerals.SPOILERS:
            return None, after
        powers = numerals.scale_words().get(word.lower().rstrip("."), set())
        if powers:
            return (min(powers) if len(powers) == 1 else None), after
    return (None if touches and not numerals.is_unspaced(text) else 0), text


def _is_unit(text: str) -> bool:
    """Whether what follows a number only says what it counts."""
    words = text.lower().split()
    if len(words) > _MOST_UNIT_WORDS or any(spoiler in text for spoiler in numerals.UNSPACED_SPOILERS):
        return False
    if words[:1] == ["m"]:
        return len(words) == 1 or words[1] in numerals.AFTER_METRES or words[1:] == ["above", "sea", "level"]
    return all(map(_is_unit_word, words))


def _is_unit_word(word: str) -> bool:
    if word in numerals.UNITS or word in numerals.CURRENCIES:
        return True
    word = word.rstrip(".")
    is_word = word != "" and all(unicodedata.category(each)[0] in "LM" for each in word.replace("'", ""))
    if not is_word or word in numerals.SPOILERS or numerals.spelled(word, "en") is not None:
        return False
    scales = numerals.scale_words()
    if numerals.is_unspaced(word):
        return not any(each in scales for each in word)
    # CLDR lacks the cases of inflected languages, so a word that begins like a scale word is doubtful too.
    return word not in scales and not any(word[:size] in scales for size in range(6, len(word)))


def _spelled(words: list[str], language: str | None) -> float | None:
    while words and words[0].lower() in numerals.APPROXIMATIONS:
        words = words[1:]
    if words[:1] == ["a"] and words[1:] and words[1] in numerals.SCALES:
        words = ["one", *words[1:]]
    for size in range(len(words), 0, -1):
        # A lone number may be in any language, but a first word is too easily a number in another.
        fallback = None if size == len(words) else "en"
        value = numerals.spelled(" ".join(words[:size]), language or fallback)
        if value is not None:
            return float(value) if _is_unit(" ".join(words[size:])) else None
    return None
