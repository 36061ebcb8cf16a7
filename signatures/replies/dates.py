"""The one date that a reply gives."""

import re

from ...kb.date_search import find_dates
from ...kb.dates import finest, read_date
from .listed import Doubtful, meaning
from .vocabulary import DATE_LEADS, INEXACT, LINKS, casts_doubt

_BULLET = re.compile(r"[-•] ")
_YEAR_OR_DATE = re.compile(r"\d{3}|\d[-/.]\d")
_RANGE_GOES_ON = re.compile(r"\s?(?:[-–—/]|to\b|through\b)")


def date_label(item: str) -> str:
    """An item of a list as a date's label. A placeholder stays as it is."""
    if meaning(item) in ("empty", "unknown"):
        return item
    return date_in_prose(item)


def date_in_prose(text: str) -> str:
    """A date that stands alone, or after a word such as "on" in a text that gives no other."""
    alone = read_date(text[2:] if _BULLET.match(text) else text)
    if alone:
        return alone.label
    found = find_dates(text)
    date = finest(each.label for each in found)
    if date is None or casts_doubt(text) or INEXACT.occur_in(text):
        raise Doubtful
    rest = text
    for each in reversed(found):
        rest = f"{rest[: each.start]} {rest[each.end :]}"
    stated = next(each for each in found if each.label == date.label)
    # Figures that were not read as a date may be a rival one, such as 03/04/1879.
    if _YEAR_OR_DATE.search(rest) or _RANGE_GOES_ON.match(text, stated.end) or not _leads(text[: stated.start]):
        raise Doubtful
    return date.label


def _leads(before: str) -> bool:
    words = before.rstrip('"(“ ').split()
    return not words or words[-1].endswith(":") or words[-1] in DATE_LEADS or words[-1].lower() in LINKS
