"""Predicates about numbers, dates and other literals: "costs more than 5", "was founded first"."""

import re

from . import words
from .descriptions import Link
from .english import indefinite, is_adverb, is_among, is_plural, plural_verb
from .sentences import Sentence, joined
from .styles import Style

_TIMES = {"lt": "before", "le": "{on} or before", "gt": "after", "ge": "{on} or after", "": "{on}"}
_AMOUNTS = {
    "short": {"lt": "less than", "le": "at most", "gt": "more than", "ge": "at least", "": ""},
    "long": {
        "lt": "less than",
        "le": "less than or equal to",
        "gt": "greater than",
        "ge": "greater than or equal to",
        "": "",
    },
}
_WHOLE_DATE = re.compile(r"\d.*[-/ ].*[-/ ]")
_PREPOSITIONS_OF_TIME = ("on", "in", "at")


def valued(link: Link, value: str, style: Style, *, many: bool) -> str:
    """As in "has an area of 5", "was born before 1900" and "has at least 3 floors"."""
    sentence = link.sentence
    has = plural_verb("has") if many else "has"
    if link.value_type == "date":
        when = _TIMES[link.comparison].format(on="on" if _is_a_day(link) else "in")
        if _tells_when(link):
            return sentence.leading_to(when).predicate(value, many=many)
        if link.other_role:
            return joined(has, indefinite(link.other_role), when if link.comparison else "of", value)
        return sentence.predicate(f"a date {when} {value}" if link.comparison else value, many=many)
    value = joined(value, link.entry.unit) if link.other.is_named else value
    sentence = _counting(link) or sentence
    if sentence.first == link.end:
        limit = _AMOUNTS["short"][link.comparison]
        if _counts(sentence):
            limit = limit.replace("less", "fewer")
        return sentence.predicate(joined(limit, value), many=many)
    if link.value_type == "text" and not link.comparison:
        return joined(has, "the", link.other_role, value)
    of = "of" if style.bounds == "short" or not link.comparison else ""
    return joined(has, indefinite(link.other_role), of, bound(link, style), value)


def ranked(link: Link, *, many: bool) -> str:
    """As in "has the largest area", "has the most floors" and "was founded first"."""
    sentence = link.sentence
    is_max = link.ranking == "ARGMAX"
    has = plural_verb("has") if many else "has"
    if link.value_type == "date":
        if _tells_when(link) and not is_adverb(sentence.before.partition(" ")[0]):
            latest = "last" if sentence.verb == "is" or sentence.verb.endswith("es") else "most recently"
            return sentence.leading_to("").predicate(latest if is_max else "first", many=many)
        extreme = "the latest" if is_max else "the earliest"
        if link.other_role:
            return joined(has, extreme, link.other_role)
        return sentence.predicate(f"{extreme} date", many=many)
    sentence = _counting(link) or sentence
    if sentence.first == link.end and _counts(sentence):
        return sentence.predicate("the most" if is_max else "the fewest", many=many)
    if link.other_role:
        return joined(has, "the", _superlative(link.other_role, is_max), link.other_role)
    if not sentence.before and not sentence.after:
        return sentence.predicate("the most" if is_max else "the least", many=many)
    return sentence.predicate("the largest value" if is_max else "the smallest value", many=many)


def bound(link: Link, style: Style) -> str:
    return _AMOUNTS[style.bounds][link.comparison]


def period(link: Link) -> str:
    """As in "now" and "in 1990"."""
    when = link.other.mentions[0].name
    return "now" if when.upper() == "NOW" else f"in {when}"


def _is_a_day(link: Link) -> bool:
    return all(_WHOLE_DATE.match(mention.value) for mention in link.other.mentions)


def _tells_when(link: Link) -> bool:
    return link.leads and link.sentence.preposition in _PREPOSITIONS_OF_TIME


def _counting(link: Link) -> Sentence | None:
    """As in "{s} has {o} floors" for the "number of floors"."""
    things = link.sentence.role.removeprefix("number of ")
    return Sentence("s", "has", after=things) if things != link.sentence.role and is_plural(things) else None


def _counts(sentence: Sentence) -> bool:
    """Whether it is like "{s} has {o} floors"."""
    return bool(sentence.after) and is_plural(sentence.after)


def _superlative(noun: str, is_max: bool) -> str:
    if is_among(noun, words.HIGH_AMOUNTS):
        return "highest" if is_max else "lowest"
    if is_among(noun, words.LONG_AMOUNTS):
        return "longest" if is_max else "shortest"
    if is_among(noun, words.GREAT_AMOUNTS):
        return "greatest" if is_max else "smallest"
    return "largest" if is_max else "smallest"
