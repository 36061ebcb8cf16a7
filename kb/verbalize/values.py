"""Predicates about numbers, dates and other literals: "costs more than 5", "was founded first"."""

import re
from dataclasses import replace

from . import words
from .descriptions import Link
from .english import countable, indefinite, is_adverb, is_among, is_noun, is_plural, plural, plural_verb, singular
from .sentences import Sentence, joined
from .styles import Style

_TIMES = {
    "lt": "before",
    "le": "{on} or before",
    "gt": "after",
    "ge": "{on} or after",
    "ne": "other than {on}",
    "": "{on}",
}
_AMOUNTS = {
    "short": {
        "lt": "less than",
        "le": "at most",
        "gt": "more than",
        "ge": "at least",
        "ne": "other than",
        "eq": "exactly",
        "": "",
    },
    "long": {
        "lt": "less than",
        "le": "less than or equal to",
        "gt": "greater than",
        "ge": "greater than or equal to",
        "ne": "other than",
        "": "",
    },
}
_MATCHES = {"contains": "contains", "starts": "starts with", "ends": "ends with"}
_WHOLE_DATE = re.compile(r"\d.*[-/ ].*[-/ ]")
_PREPOSITIONS_OF_TIME = ("on", "in", "at")


def valued(link: Link, value: str, style: Style, *, many: bool) -> str:
    """As in "has an area of 5", "was born before 1900" and "has at least 3 floors"."""
    sentence = link.sentence
    has = plural_verb("has") if many else "has"
    if link.comparison in _MATCHES:
        text = f"that {_MATCHES[link.comparison]} {value}"
        if link.other_role:
            return joined(has, indefinite(link.other_role), text)
        return sentence.predicate(f"something {text}", many=many)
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
            sentence = replace(sentence, after=singular(sentence.after)) if value == "1" else sentence
        return sentence.predicate(joined(limit, value), many=many)
    if link.value_type == "text" and not link.comparison:
        return joined(has, "the", link.other_role, value)
    of = "of" if not link.comparison or (style.bounds == "short" and link.comparison != "ne") else ""
    return joined(has, indefinite(link.other_role, is_amount=True), of, bound(link, style), value)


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
    if link.other_role in words.SUPERLATIVES and not link.bound:
        most, least = words.SUPERLATIVES[link.other_role]
        return joined("are" if many else "is", "the", most if is_max else least)
    if link.other_role:
        return joined(has, "the", _superlative(link.other_role, is_max), link.other_role)
    if not sentence.before and not sentence.after:
        return sentence.predicate("the most" if is_max else "the least", many=many)
    return sentence.predicate("the largest value" if is_max else "the smallest value", many=many)


def bound(link: Link, style: Style) -> str:
    return _MATCHES.get(link.comparison) or _AMOUNTS[style.bounds][link.comparison]


def quantity(link: Link) -> str:
    """How many there are at the other end of a link that counts: "the most", "at least 3"."""
    if link.ranking:
        return "the most" if link.ranking == "ARGMAX" else "the fewest"
    return joined(_AMOUNTS["short"][link.comparison].replace("less", "fewer"), link.bound.names if link.bound else "")


def counted_noun(link: Link, noun: str) -> str:
    is_one = not link.ranking and link.bound and link.bound.names == "1"
    return countable(noun) if is_one else plural(countable(noun))


def aggregated(operator: str, link: Link) -> str:
    """As in "total price" and "earliest hire date"."""
    noun = link.role or link.entry.label or "value"
    if operator in ("SUM", "AVG"):
        return f"{'total' if operator == 'SUM' else 'average'} {noun}"
    if link.entry.value_type == "date":
        return f"{'latest' if operator == 'MAX' else 'earliest'} {link.role or f'{noun} date'}"
    return f"{_superlative(noun, operator == 'MAX')} {noun}"


def qualifier(link: Link, value: str) -> str:
    """As in "as Hamlet", "on 1903-12-10" and "in 1903"."""
    text = link.entry.qualifier
    if link.value_type == "date" and not _is_a_day(link):
        text = re.sub("^on ", "in ", text)
    return text.replace("{o}", value)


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
    if noun.partition(" ")[0].endswith("est") and not is_noun(noun.partition(" ")[0]):
        return "greatest" if is_max else "smallest"
    if is_among(noun, words.HIGH_AMOUNTS):
        return "highest" if is_max else "lowest"
    if is_among(noun, words.LONG_AMOUNTS):
        return "longest" if is_max else "shortest"
    if is_among(noun, words.GREAT_AMOUNTS):
        return "greatest" if is_max else "smallest"
    return "largest" if is_max else "smallest"
