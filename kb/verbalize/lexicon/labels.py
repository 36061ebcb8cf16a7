"""A relation's name as words, and what can be told from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .. import words
from ..english import (
    indefinite,
    infinitive,
    is_adjective,
    is_among,
    is_noun,
    is_participle,
    is_person,
    is_plural,
    lemmas,
    verb_forms,
)
from ..sentences import joined
from ..words import PREPOSITIONS

ENTITY = "entity"
"""As a value type: the relation is known not to lead to literals."""
PLAIN = 0.8
"""The confidence where the label's grammar leaves one reading."""
LIKELY = 0.6
"""Where it takes a convention of naming to choose one."""
DOUBTFUL = 0.3
"""Where another reading is as likely, or the label is no phrase that we know."""
_SMALL_WORDS = words.word_set("but nor not off or out per up vs")


@dataclass(frozen=True)
class Label:
    """A relation's name, and what else is known of it."""

    parts: tuple[str, ...]
    subject_type: str
    value_type: str
    remark: str
    """What stood in brackets."""

    @property
    def text(self) -> str:
        return " ".join(self.parts)


class Reading(NamedTuple):
    sentence: str
    object_type: str = ""
    object_noun: str = ""
    confidence: float = PLAIN
    unit: str = ""


def normalised(name: str, *, keep_case: bool = False) -> str:
    """A label in lower case, apart from its abbreviations, and without an optional plural."""
    text = re.sub(r"\(e?s\)| s$", "s", name.replace("#", "number"))
    if text.isupper():
        text = " ".join(word.lower() if lemmas(word.lower()) or len(word) <= 2 else word for word in text.split())
    text = " ".join(text.split() if keep_case else map(_spelt_out, text.split()))
    text = re.sub(r"\b(sub|co|non|self|cross(?= \w+(?:ed|es)\b)) (?=\w)", r"\1-", text)
    return words.SPELLINGS.get(text, text).replace("{", "(").replace("}", ")")


def _spelt_out(word: str) -> str:
    """As in "maximum" for "Max.", and "GPUs" for "gpus"."""
    lower = word.lower()
    if lower.rstrip(".") in words.ABBREVIATIONS:
        return words.ABBREVIATIONS[lower.rstrip(".")]
    if len(word) > 1 and word[:2].isupper():
        return word
    core = lower.removesuffix("s") if len(lower) > 3 and not lower.endswith("ss") else lower
    is_word = lemmas(lower) or lemmas(core) or lower in words.FUNCTION_WORDS | _SMALL_WORDS or lower in words.UNITS
    is_acronym = core.isalpha() and core.isascii() and (_is_short_and_odd(core) or not re.search("[aeiouy]", core))
    return core.upper() + lower.removeprefix(core) if is_acronym and not is_word else lower


def _is_short_and_odd(word: str) -> bool:
    """As "ip" and "cpu" are, and "lab" is not."""
    return len(word) == 2 or (len(word) == 3 and word[1] not in "aeiou")


def without_remark(text: str) -> str:
    return " ".join(re.sub(r"\([^)]*\)", " ", text).split()) or text


def is_time(label: str) -> bool:
    """Whether a label names a point in time: "hire date" and "founded", but not "revenue per year"."""
    text = without_remark(label).removeprefix("has ")
    parts = text.split()
    if parts[-1] in ("at", "on", "in", "since", "until") and len(parts) > 1:
        parts.pop()
    if is_participle(parts[-1]) and not is_noun(parts[-1]):
        # "Usage ceased" is a time, and "copies sold" an amount.
        return len(parts) <= 2 and not is_plural(parts[0])
    is_occasion = len(parts) == 2 and parts[0] in ("first", "last", "final") and parts[1] in words.OCCASIONS
    return not is_plural(text) and (is_among(text, words.TIMES) or parts[0] == "date" or is_occasion)


def with_its_article(parts: Sequence[str], *, after_be: bool) -> str:
    """Words after a verb, with the article that a label leaves out: "[a] subsidiary", but "based" and "access"."""
    text = " ".join(parts)
    last = parts[-1]
    if parts[0] in PREPOSITIONS or parts[0] in ("a", "an", "the") or last.lower() in words.UNCOUNTABLE:
        return text
    if not is_noun(last) or is_adjective(last) or (after_be and (is_participle(last) or _may_describe(parts))):
        return text
    return indefinite(text)


def _may_describe(parts: Sequence[str]) -> bool:
    """As "underground" may, and "member" may not."""
    return "ADJ" in lemmas(parts[-1]) and not is_person(parts[-1]) and parts[-1] not in words.SEVERAL


def with_remark(noun: str, remark: str) -> str:
    """As in "minimum age" and "thrust (sea level)"."""
    is_adjective_first = remark in ("(minimum)", "(maximum)", "(average)", "(current)", "(total)")
    return joined(remark.strip("()"), noun) if is_adjective_first else joined(noun, remark)


def apposition_of(noun: str) -> str:
    return f"the {noun}" if noun and PREPOSITIONS.isdisjoint(noun.split()) else ""


def participle_at(parts: Sequence[str]) -> int | None:
    """Where a participle follows a noun, as in "games developed"."""
    for at, word in enumerate(parts):
        follows_noun = at > 0 and any(map(is_noun, parts[:at]))
        if follows_noun and is_participle(word) and (not is_noun(word) or is_plural(parts[at - 1])):
            return at
    return None


def is_present_verb(word: str) -> bool:
    return "VBZ" in verb_forms(word) and (not is_noun(word) or word in words.MOSTLY_VERBS)


def is_known_phrase(verb: str, preposition: str) -> bool:
    return f"{infinitive(verb)} {preposition}" in words.BY_PEOPLE | words.TO_PEOPLE | words.ACTIVE_PHRASES
