"""The one number that a reply gives."""

import re

from ...kb.numerals import SPOILERS
from ...kb.quantities import read_measure
from ...kb.values import read_quantity, write_number
from .listed import Doubtful, meaning
from .vocabulary import DATING, LINKS, MONTHS, POSSESSION, SURVEYS, casts_doubt, sentences

_YEAR = r"(?:1[5-9]|20)\d\d(?![.,]?\d)"
_WHEN = rf"(?:the |(?:{MONTHS.pattern}) )?{_YEAR}(?: (?:{SURVEYS.pattern}))?"
_DATE = re.compile(rf"\(?\b(?:{DATING.pattern}) {_WHEN}\)?|\({_YEAR}[^\d()]*\)", re.I)


def number_label(item: str, unit: str) -> str:
    """An item of a list as a plain decimal. A placeholder stays as it is."""
    if item.isdecimal() or meaning(item) in ("empty", "unknown"):
        return item
    return number_in_prose(item, unit)


def number_in_prose(text: str, unit: str) -> str:
    """The number in the first sentence that has one, if the others neither give another nor take it back."""
    if casts_doubt(text):
        raise Doubtful
    undated = sentences(_DATE.sub("", text))
    stated = [each for each in undated if any(map(str.isdecimal, each))] or undated
    values = {_stated_number(sentence, unit) for sentence in stated}
    if len(values) != 1:
        raise Doubtful
    return write_number(values.pop())


def _stated_number(sentence: str, unit: str) -> float:
    """A number that stands alone, or that ends a sentence after its verb or a colon."""
    words = sentence.rstrip(".,!。 ").split()
    value = _amount(" ".join(words), unit, None)
    if value is not None:
        return value
    for position, word in enumerate(words):
        if any(map(str.isdecimal, word)):
            break
        if word.lower() in LINKS or word.endswith(":"):
            # "A third of 900" and "in excess of 900" are not 900, while "has a population of 900" is.
            if word == "of" and not _names_a_measure(words[:position]):
                continue
            rest = " ".join(words[position + 1 :])
            value = _amount(rest, unit, LINKS.get(word.lower()))
            # With nothing that it counts, it may be a date: "The last census was 2011".
            if value is not None and not re.fullmatch(_YEAR, rest):
                return value
    raise Doubtful


def _amount(text: str, unit: str, language: str | None) -> float | None:
    return read_measure(text, unit, language) if unit else read_quantity(text, language)


def _names_a_measure(words: list[str]) -> bool:
    return any(word in POSSESSION for word in words[-4:-1]) and words[-1] not in SPOILERS
