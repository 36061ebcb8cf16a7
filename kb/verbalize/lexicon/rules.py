"""Guessing a relation's entry from the parts of speech in its label."""

import itertools
import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from .. import words
from ..english import (
    infinitive,
    is_among,
    stems,
)
from ..sentences import Sentence, joined, read_sentence
from .entries import Entry
from .labels import DOUBTFUL, ENTITY, Label, Reading, without_remark
from .noun_rules import read_members, read_role, read_things_done
from .value_rules import read_boolean, read_date, read_measure, read_quantity
from .verb_rules import read_being, read_doing, read_having


@lru_cache(maxsize=16384)
def guess(label: str, subject_type: str = "", value_type: str = "") -> Entry:
    """The entry for a normalised label. `value_type` is given where the relation is known to lead to literals."""
    remark = " ".join(re.findall(r"\([^)]*\)", label))
    # "This body is a component of".
    phrase = re.sub(r"^this \w+ (?=(is|has) )", "", without_remark(label))
    known = Label(tuple(phrase.split()), subject_type, value_type, remark)
    reading = next(filter(None, (rule(known) for rule in _RULES)))
    if _is_a_sentence(known.parts):
        reading = reading._replace(confidence=DOUBTFUL)
    sentence = read_sentence(reading.sentence)
    implied = implied_types(sentence)
    role = sentence.role if sentence.first == "o" else ""
    return Entry(
        sentence=reading.sentence,
        subject_noun=words.INVERSES.get(role, "") if role in ("child", "parent") else "",
        object_noun=reading.object_noun,
        subject_type=subject_type or implied.get("s", ""),
        unit=reading.unit,
        qualifier=words.QUALIFIERS.get(label, ""),
        object_type=value_type.replace(ENTITY, "") or reading.object_type or implied.get("o", ""),
        symmetric=_is_symmetric(sentence),
        label=label,
        source="rule",
        confidence=reading.confidence,
    )


def _is_a_sentence(parts: Sequence[str]) -> bool:
    """As "members have occupation" and "had as last meal" are. No rule takes those apart."""
    auxiliaries = ("is", "are", "was", "has", "have", "had")
    for before, word in itertools.pairwise(parts):
        if (word in auxiliaries and before not in ("that", "who", "which")) or (before in auxiliaries and word == "as"):
            return True
    return False


_RULES: Sequence[Callable[[Label], Reading | None]] = (
    read_boolean,
    read_measure,
    read_date,
    read_quantity,
    read_members,
    read_having,
    read_doing,
    read_being,
    read_things_done,
    read_role,
)


def _is_symmetric(sentence: Sentence) -> bool:
    """By its last word: "is a neighbour of", "shares a border with", but not "is the border color of"."""
    said = [word for word in f"{sentence.verb} {sentence.before}".split() if word not in words.FUNCTION_WORDS]
    is_passive = sentence.preposition == "by"
    return bool(said) and not is_passive and stems(said[-1]) <= stems(" ".join(words.SYMMETRIC))


def implied_types(sentence: Sentence) -> dict[str, str]:
    """By end, the type that the verb itself implies: only a person "reports to" anyone."""
    first, second = ("s", "o") if sentence.first == "s" else ("o", "s")
    if sentence.is_copula and sentence.turned:
        return implied_types(sentence.turned)
    verb = sentence.before.partition(" ")[0] if sentence.is_copula else sentence.verb
    if sentence.role:
        return {second: "person"} if is_among(sentence.role, words.PERSONAL) else {}
    if not verb:
        return {}
    phrase = joined(infinitive(verb), sentence.preposition)
    types = {}
    if sentence.is_copula and sentence.preposition == "by":
        # "Was signed for by".
        phrase = joined(infinitive(verb), *sentence.before.split()[1:-1])
        first = second
    if phrase in words.BY_PEOPLE or verb == "born":
        types[first] = "person"
    if infinitive(verb) in words.IN_PLACES and sentence.preposition in ("in", "at"):
        types[second] = "place"
    return types
