"""Guessing a relation's entry from the parts of speech in its label."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from .. import words
from ..english import (
    conjugate,
    head,
    indefinite,
    infinitive,
    is_adjective,
    is_adverb,
    is_among,
    is_noun,
    is_participle,
    is_person,
    is_plural,
    lemmas,
    plural,
    singular,
    stems,
    verb_forms,
)
from ..sentences import Sentence, be_before, joined, read_sentence
from ..words import PREPOSITIONS
from .entries import Entry

ENTITY = "entity"
"""As a value type: the relation is known not to lead to literals."""

_PLAIN = 0.8
"""The confidence where the label's grammar leaves one reading."""
_LIKELY = 0.6
"""Where it takes a convention of naming to choose one."""
_DOUBTFUL = 0.3
"""Where another reading is as likely, or the label is no phrase that we know."""

_SMALL_WORDS = words.word_set("but nor not off or out per up vs")
_LISTS_MEMBERS = re.compile(r"(?P<members>.+?) (?:(?:this|these)\b ?(?P<owner>.*)|(?P<here>here))")
_COUNTED = re.compile(r"(?:total )?(?:number|count) (?:of )?(?P<things>.+)|(?P<thing>.+) count")


@dataclass(frozen=True)
class _Label:
    """A relation's name, and what else is known of it."""

    parts: tuple[str, ...]
    subject_type: str
    value_type: str
    remark: str
    """What stood in brackets."""

    @property
    def text(self) -> str:
        return " ".join(self.parts)


class _Reading(NamedTuple):
    sentence: str
    object_type: str = ""
    object_noun: str = ""
    confidence: float = _PLAIN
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


@lru_cache(maxsize=16384)
def guess(label: str, subject_type: str = "", value_type: str = "") -> Entry:
    """The entry for a normalised label. `value_type` is given where the relation is known to lead to literals."""
    remark = " ".join(re.findall(r"\([^)]*\)", label))
    # "This body is a component of".
    phrase = re.sub(r"^this \w+ (?=(is|has) )", "", without_remark(label))
    known = _Label(tuple(phrase.split()), subject_type, value_type, remark)
    reading = next(filter(None, (rule(known) for rule in _RULES)))
    if _is_a_sentence(known.parts):
        reading = reading._replace(confidence=_DOUBTFUL)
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


def _boolean(label: _Label) -> _Reading | None:
    """As in "in stock", "is active", "has warranty" and "requires approval"."""
    if label.value_type != "boolean":
        return None
    first, *rest = label.parts
    if rest and (first in ("is", "was", "has", "can") or _is_present_verb(first)):
        return _Reading(joined("{s}", first, _with_article(rest, after_be=first in ("is", "was", "can"))))
    last = label.parts[-1]
    if rest and is_participle(last) and is_noun(first):
        # "Approval required" and "FDA approved".
        is_a_need = last in ("required", "needed")
        said = joined(conjugate(last, "VBZ"), *label.parts[:-1]) if is_a_need else f"is {label.text}"
        return _Reading(f"{{s}} {said}", confidence=_LIKELY)
    if first in PREPOSITIONS or is_adjective(last) or is_participle(last) or "ADJ" in lemmas(last) or "-" in last:
        return _Reading(f"{{s}} is {label.text}")
    return _Reading(f"{{s}} is marked as {label.text}", confidence=_LIKELY)


def _date(label: _Label) -> _Reading | None:
    """As in "founded", "created at", "date written" and "hire date"."""
    parts = label.text.removeprefix("has ").split()
    if label.value_type not in ("", "date"):
        return None
    names_a_time = parts[0] in ("date", "year") or (is_noun(parts[-1]) and is_time(label.text))
    names_a_time = names_a_time or _is_timestamp(parts)
    if label.value_type != "date" and not names_a_time:
        return None
    event = [word for word in parts if word not in ("date", "year", "time", "of", "on", "at", "in")]
    if event and is_participle(event[-1]) and all(map(is_adverb, event[:-1])):
        verb = "" if event[-1] in words.INTRANSITIVE else "was"
        noun = joined(*event, "date") if len(event) > 1 else ""
        return _Reading(joined("{s}", verb, *event, "on {o}"), "date", noun)
    noun = " ".join(parts)
    if len(event) == 1 and event[0] in words.HAPPENINGS and len(parts) > 1:
        return _Reading(f"{{s}} {words.HAPPENINGS[event[0]]} on {{o}}", "date", noun)
    if parts[-1] in PREPOSITIONS or parts[-1] in ("since", "until") or _is_present_verb(parts[0]):
        return None
    if is_participle(parts[-1]) and not names_a_time:
        noun = f'"{noun}" date'
    return _Reading(f"{{o}} is the {noun} of {{s}}", "date")


def _is_timestamp(parts: Sequence[str]) -> bool:
    """As "created at", "last patched at" and "signed on" are, and "minted at" and "hosted on" are not."""
    if len(parts) < 2 or parts[-1] not in ("at", "on") or not is_participle(parts[-2]):
        return False
    is_event = be_before(parts[-2]) == "was" and parts[-1] == "on" and not _is_known_phrase(*parts[-2:])
    return is_event or parts[-2] in words.TIMESTAMPS or parts[0] in ("first", "last")


def _measure(label: _Label) -> _Reading | None:
    """As in "weight kg" and "price eur". "Speed in knots" reads well as it is."""
    parts = label.text.removeprefix("has ").split()
    for size in (2, 1) if label.value_type in ("", "number") else ():
        unit = words.UNITS.get(" ".join(parts[-size:]).lower())
        noun = " ".join(parts[:-size])
        if unit and noun and parts[-size - 1] not in (*PREPOSITIONS, "per") and " in " not in noun:
            if is_plural(unit) and not is_among(noun, words.AMOUNTS):
                # "Vacation days" are counted.
                return None
            return _Reading(f"{{o}} is the {noun} of {{s}}", "number", unit=unit)
    return None


def _quantity(label: _Label) -> _Reading | None:
    """As in "number of floors", "matches won", "costs" and "thrust (sea level)"."""
    text = label.text.removeprefix("has ")
    counted = _COUNTED.fullmatch(text)
    if counted and (counted["thing"] or is_plural(counted["things"])):
        things = counted["things"] or plural(counted["thing"])
        return _Reading(f"{{s}} has {{o}} {things}", "number", f"number of {things}")
    is_number = label.value_type == "number" or (not label.value_type and _participle_at(label.parts) == 1)
    if is_number and label.parts[0] in words.TALLIES:
        return _Reading(f"{{s}} has {{o}} {text}", "number", f"number of {text}")
    if label.value_type not in ("number", "text") or label.parts[-1] in PREPOSITIONS:
        return None
    if len(label.parts) == 1 and (text == "costs" or (_is_present_verb(text) and not is_noun(text))):
        return _Reading(f"{{s}} {text} {{o}}")
    is_countable = is_plural(text) and PREPOSITIONS.isdisjoint(label.parts) and not label.parts[0].endswith("est")
    if label.value_type == "number" and is_countable and not label.remark:
        return _Reading(f"{{s}} has {{o}} {text}", "number", f"number of {text}")
    if label.value_type == "text" and not is_noun(label.parts[0]) and verb_forms(label.parts[0]):
        return None
    noun = singular(text) if label.value_type == "text" else _with_remark(text, label.remark)
    return _Reading(f"{{o}} is the {noun} of {{s}}")


def _members(label: _Label) -> _Reading | None:
    """As in "games on this platform", "schools of this type" and "people born here"."""
    found = _LISTS_MEMBERS.fullmatch(_with_this(label))
    if not found:
        return None
    deed = (found["owner"] or "").split()
    if deed and (deed[0] in ("may", "can") or _is_present_verb(deed[0])):
        # "Conditions this may prevent".
        return _Reading(joined("{s}", *deed, "{o}"), singular(found["members"]))
    parts = found["members"].split()
    start = next((at for at in range(1, len(parts)) if _begins_modifier(parts, at)), len(parts))
    members = singular(" ".join(parts[:start]))
    link = [word for word in parts[start:] if word not in ("that", "who", "which", "have", "are")]
    if found["here"] and not PREPOSITIONS.intersection(link[-1:]):
        link.append("in")
    owner = label.subject_type if found["owner"] in (None, "", "kind") else found["owner"]
    if owner and (link in ([], ["of"], ["with"], ["having"]) or head(owner) in words.GROUPINGS):
        return _Reading(joined("{s} is the", owner, "of", _apposition(members), "{o}"), members)
    adverbs = [word for word in link if is_adverb(word)]
    link = [word for word in link if word not in adverbs]
    if not link:
        return None
    if link[0] in PREPOSITIONS:
        return _Reading(joined("{o} is", *link, "{s}"), members)
    if is_participle(link[0]) and link[0] not in words.INTRANSITIVE:
        return _Reading(joined("{o}", be_before(link[0]), *adverbs, *link, "{s}"), members)
    verb = link[0] if is_participle(link[0]) else conjugate(link[0], "VBZ")
    return _Reading(joined("{o}", *adverbs[:1], verb, *link[1:], "{s}"), members)


def _with_this(label: _Label) -> str:
    """A series' "games in series" are the "games in this series"."""
    found = re.fullmatch(rf"(.+s (?:in|on)) ({re.escape(head(label.subject_type))})", label.text)
    return f"{found[1]} this {found[2]}" if found else label.text


def _having(label: _Label) -> _Reading | None:
    """As in "has manager", "has worked for" and "has access to"."""
    first, *rest = label.parts
    if first not in ("has", "have", "had") or not rest:
        return None
    if rest[-1] in PREPOSITIONS or (len(rest) == 1 and is_participle(rest[0]) and not is_noun(rest[0])):
        return _clause("has", rest)
    return _role(_Label(tuple(rest), label.subject_type, label.value_type, label.remark))


def _being(label: _Label) -> _Reading | None:
    """As in "is part of", "located in", "compatible with", "in department" and "subsidiary of"."""
    parts = list(label.parts)
    verb = parts.pop(0) if parts[0] in ("is", "was") and len(parts) > 1 else ""
    core = [word for word in parts if not is_adverb(word)] or parts
    has_preposition = len(core) > 1 and core[1] in PREPOSITIONS | words.PARTICLES
    if is_participle(core[0]) and (has_preposition or core[-1] in PREPOSITIONS):
        if core[0] in words.INTRANSITIVE or (not verb and _is_intransitive(core)):
            return _clause(core[0], core[1:])
        return _clause(verb or be_before(*core[:2]), parts)
    if core[-1] == "of" and " ".join(core[:-1]) in words.PEOPLE - words.SEVERAL:
        return _Reading(joined("{s} is the", *core, "{o}"))
    if not verb and core[0] in ("from", "to") and len(core) == 2:
        return _Reading(joined("{o} is the", "origin" if core[0] == "from" else "destination", core[1], "of {s}"))
    if core[0] in ("next", "previous") and len(core) > 2:
        return None
    if core[0] in PREPOSITIONS or (has_preposition and (is_adjective(core[0]) or core[0] in words.MEMBERSHIPS)):
        return _clause(verb or "is", parts)
    if verb and PREPOSITIONS.isdisjoint(parts):
        if parts in (["a"], ["an"]):
            return _Reading("{s} is an instance of {o}", "class")
        return _Reading(joined("{s}", verb, _with_article(parts, after_be=True), "of {o}"), confidence=_DOUBTFUL)
    noun = " ".join(core[:-1])
    if not verb and core[-1] in ("with", "from", "in") and noun and is_noun(core[-2]) and not is_person(noun):
        # One has a "degree from", but is a "resident in".
        return _clause("has", parts)
    if core[-1] == "of" and is_person(noun) and not is_among(noun, words.SEVERAL):
        return _Reading(f"{{s}} is the {noun} of {{o}}")
    if verb or (core[-1] in PREPOSITIONS and _participle_at(core) is None):
        return _clause(verb or "is", parts)
    return None


def _doing(label: _Label) -> _Reading | None:
    """As in "manages", "works for", "uses game engine", "depend on" and "wrote"."""
    parts = list(label.parts)
    adverb = parts.pop(0) if len(parts) > 1 and is_adverb(parts[0]) else ""
    verb, *rest = parts
    forms = verb_forms(verb)
    if verb in ("is", "was") or not forms:
        return None
    leads_on = bool(rest) and rest[0] in PREPOSITIONS - {"of"}
    if _participle_at(parts) is not None and is_noun(verb):
        return None
    if "VBZ" in forms:
        # A schema that tells its subject types names its relations for their objects.
        names_objects = bool(label.subject_type)
        if not is_noun(verb):
            return _clause(joined(adverb, verb), rest)
        if leads_on and len(rest) == 1:
            is_usual = verb not in words.MOSTLY_NOUNS or _is_known_phrase(verb, rest[0])
            return _clause(joined(adverb, verb), rest)._replace(confidence=_PLAIN if is_usual else _DOUBTFUL)
        has_two_objects = not leads_on and len(rest) > 1 and rest[-1] in PREPOSITIONS - {"of"}
        if not names_objects and (has_two_objects or (leads_on and _is_known_phrase(verb, rest[0]))):
            return _clause(joined(adverb, verb), rest)
        if (
            verb in words.MOSTLY_VERBS
            and rest[:1] != ["of"]
            and (not names_objects or (rest and verb not in words.MOSTLY_NOUNS))
        ):
            return _clause(joined(adverb, verb), rest)._replace(confidence=_LIKELY)
        is_noun_phrase = (
            verb in words.MOSTLY_NOUNS or rest[:1] in (["of"], ["per"]) or leads_on or adverb or is_person(verb)
        )
        if not is_noun_phrase and not names_objects:
            return _clause(joined(adverb, verb), rest)._replace(confidence=_DOUBTFUL)
        return None
    if "VBD" in forms and "VB" not in forms and not is_noun(verb):
        if not is_participle(verb) or not rest:
            return _clause(joined(adverb, verb), rest)._replace(confidence=_LIKELY)
        return None
    is_bare_verb = leads_on and "VB" in forms and not is_noun(verb) and not is_adjective(verb)
    if is_bare_verb or ("VB" in forms and leads_on and len(rest) == 1 and _is_known_phrase(verb, rest[0])):
        return _clause(conjugate(verb, "VBZ"), rest)._replace(confidence=_LIKELY)
    return None


def _things_done(label: _Label) -> _Reading | None:
    """As in "games developed", "languages spoken" and "countries spoken in"."""
    at = _participle_at(label.parts)
    if at is None or any(word not in PREPOSITIONS for word in label.parts[at + 1 :]):
        return None
    adverbs = [word for word in label.parts[:at] if is_adverb(word)]
    things = singular(" ".join(word for word in label.parts[:at] if word not in adverbs))
    participle, *rest = label.parts[at:]
    if not things or things.endswith(" of") or things in ("number", "quantity", "amount"):
        return None
    if participle in words.INTRANSITIVE:
        return _Reading(joined("{s}", participle, *(rest or ["in"]), "{o}"), things)
    if rest == ["by"] and not is_plural(things) and label.parts[at - 1] == things.split()[-1]:
        # "Torch lit by".
        verb = conjugate(participle, "VBD" if be_before(participle) == "was" else "VBZ")
        return _Reading(f"{{o}} {verb} the {things} of {{s}}", confidence=_LIKELY)
    if rest and not is_plural(" ".join(label.parts[:at])):
        # "Cross listed with".
        return _Reading(f"{{s}} is {label.text} {{o}}", confidence=_LIKELY)
    if rest:
        return _Reading(joined("{s}", be_before(participle), participle, *rest, "{o}"), things, confidence=_LIKELY)
    if participle in words.PARTICIPLES_OF_PLACE and label.subject_type and not is_person(label.subject_type):
        return _Reading(joined("{o} is", participle, "in {s}"), things, confidence=_LIKELY)
    verb = conjugate(participle, "VBD" if be_before(participle) == "was" or adverbs else "VBZ")
    return _Reading(joined("{s}", *adverbs[:1], verb, _apposition(things), "{o}"), things, confidence=_LIKELY)


def _role(label: _Label) -> _Reading:
    """As in "capital", "episodes" and "place of birth"."""
    noun = singular(label.text)
    is_many = noun != label.text or (not label.subject_type and is_among(noun, words.SEVERAL) and _is_unqualified(noun))
    event = [word for word in re.sub("place$", " place", noun).split() if word not in ("of", "place")]
    if "place" in noun and len(event) == 1 and event[0] in words.HAPPENINGS:
        return _Reading(f"{{s}} {words.HAPPENINGS[event[0]]} in {{o}}", "place", noun)
    owner = label.subject_type
    role, _, whole = noun.partition(" of ")
    if whole and head(role) == head(owner) and whole not in owner:
        # An ingredient's "active ingredient of formulation" says what the ingredient is.
        return _Reading(f"{{s}} is {indefinite(role)} of {{o}}", singular(whole), confidence=_LIKELY)
    is_another = head(owner) in noun or is_person(noun)
    is_grouping = is_many and head(owner) in words.GROUPINGS and not is_another
    is_own_work = head(owner) in words.DOERS and stems(noun) <= stems(owner) and not is_person(noun)
    if is_grouping or is_own_work:
        return _Reading(joined("{s} is the", head(owner), "of", _apposition(noun), "{o}"), noun, confidence=_LIKELY)
    # "Hosts" may be those who host the subject, or what it hosts.
    is_ambiguous = "VBZ" in verb_forms(label.text) and label.text not in words.MOSTLY_NOUNS
    may_be_verb = is_ambiguous and is_person(noun) and not owner
    # "Author of book" may be the subject, as "head of state" is the object.
    may_be_subject = bool(whole) and is_person(role) and noun not in words.PEOPLE
    is_phrase = is_noun(head(noun).lower()) or "VBG" in verb_forms(head(noun)) or is_adjective(head(noun))
    confidence = _PLAIN if is_phrase and not may_be_verb and not may_be_subject else _DOUBTFUL
    noun = _with_remark(noun, label.remark)
    with_article = indefinite(noun) if is_many and indefinite(noun) != noun else f"the {noun}"
    return _Reading(f"{{o}} is {with_article} of {{s}}", confidence=confidence)


_RULES: Sequence[Callable[[_Label], _Reading | None]] = (
    _boolean,
    _measure,
    _date,
    _quantity,
    _members,
    _having,
    _doing,
    _being,
    _things_done,
    _role,
)


def _clause(verb: str, rest: Sequence[str]) -> _Reading:
    """The sentence for a verb and the words after it, of which the last may be the object's type."""
    end = max((at + 1 for at, word in enumerate(rest) if word in PREPOSITIONS), default=0)
    if verb == "has" and not end:
        end = len(rest)
    before_to = rest[end - 2] if end > 1 and rest[end - 1] == "to" else ""
    if before_to in words.TAKE_INFINITIVES and rest[end:] and "VB" in verb_forms(rest[end]):
        # "Designed to carry".
        end = len(rest)
    link = list(rest[:end])
    object_type = singular(" ".join(word for word in rest[end:] if word not in ("the", "a", "an")))
    first_preposition = next((at for at, word in enumerate(link) if word in PREPOSITIONS), 0)
    if first_preposition:
        link[:first_preposition] = [_with_article(link[:first_preposition], after_be=verb in ("is", "was"))]
    # After a preposition the type goes without saying: "is located in Oslo".
    apposition = "" if link else _apposition(object_type)
    return _Reading(joined("{s}", verb, *link, apposition, "{o}"), object_type)


def _with_article(parts: Sequence[str], *, after_be: bool) -> str:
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


def _is_unqualified(noun: str) -> bool:
    """There are several "components", but one "main component" and one "parent company"."""
    first = noun.partition(" ")[0]
    return first == noun or not ("ADJ" in lemmas(first) or is_participle(first)) or first == "side"


def _with_remark(noun: str, remark: str) -> str:
    """As in "minimum age" and "thrust (sea level)"."""
    is_adjective_first = remark in ("(minimum)", "(maximum)", "(average)", "(current)", "(total)")
    return joined(remark.strip("()"), noun) if is_adjective_first else joined(noun, remark)


def _apposition(noun: str) -> str:
    return f"the {noun}" if noun and PREPOSITIONS.isdisjoint(noun.split()) else ""


def _participle_at(parts: Sequence[str]) -> int | None:
    """Where a participle follows a noun, as in "games developed"."""
    for at, word in enumerate(parts):
        follows_noun = at > 0 and any(map(is_noun, parts[:at]))
        if follows_noun and is_participle(word) and (not is_noun(word) or is_plural(parts[at - 1])):
            return at
    return None


def _begins_modifier(parts: Sequence[str], at: int) -> bool:
    word = parts[at]
    is_verb = is_participle(word) or ("VBG" in verb_forms(word) and is_plural(parts[at - 1]))
    return is_verb or is_adverb(word) or word in PREPOSITIONS or word in ("that", "who", "which", "having")


def _is_present_verb(word: str) -> bool:
    return "VBZ" in verb_forms(word) and (not is_noun(word) or word in words.MOSTLY_VERBS)


def _is_known_phrase(verb: str, preposition: str) -> bool:
    return f"{infinitive(verb)} {preposition}" in words.BY_PEOPLE | words.TO_PEOPLE | words.ACTIVE_PHRASES


def _is_intransitive(parts: Sequence[str]) -> bool:
    """Whether a past form is active, as "graduated from" is and "made from" is not."""
    return f"{infinitive(parts[0])} {parts[1]}" in words.ACTIVE_PHRASES and parts[0] not in words.STATES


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
