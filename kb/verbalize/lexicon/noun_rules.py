"""The readings of a label that names the relation's objects."""

import re
from collections.abc import Sequence

from .. import words
from ..english import (
    conjugate,
    head,
    indefinite,
    is_adjective,
    is_adverb,
    is_among,
    is_noun,
    is_participle,
    is_person,
    is_plural,
    lemmas,
    singular,
    stems,
    verb_forms,
)
from ..sentences import be_before, joined
from ..words import PREPOSITIONS
from .labels import DOUBTFUL, LIKELY, PLAIN, Label, Reading, apposition_of, is_present_verb, participle_at, with_remark

_LISTS_MEMBERS = re.compile(r"(?P<members>.+?) (?:(?:this|these)\b ?(?P<owner>.*)|(?P<here>here))")


def read_members(label: Label) -> Reading | None:
    """As in "games on this platform", "schools of this type" and "people born here"."""
    found = _LISTS_MEMBERS.fullmatch(_with_this(label))
    if not found:
        return None
    deed = (found["owner"] or "").split()
    if deed and (deed[0] in ("may", "can") or is_present_verb(deed[0])):
        # "Conditions this may prevent".
        return Reading(joined("{s}", *deed, "{o}"), singular(found["members"]))
    parts = found["members"].split()
    start = next((at for at in range(1, len(parts)) if _begins_modifier(parts, at)), len(parts))
    members = singular(" ".join(parts[:start]))
    link = [word for word in parts[start:] if word not in ("that", "who", "which", "have", "are")]
    if found["here"] and not PREPOSITIONS.intersection(link[-1:]):
        link.append("in")
    owner = label.subject_type if found["owner"] in (None, "", "kind") else found["owner"]
    if owner and (link in ([], ["of"], ["with"], ["having"]) or head(owner) in words.GROUPINGS):
        return Reading(joined("{s} is the", owner, "of", apposition_of(members), "{o}"), members)
    adverbs = [word for word in link if is_adverb(word)]
    link = [word for word in link if word not in adverbs]
    if not link:
        return None
    if link[0] in PREPOSITIONS:
        return Reading(joined("{o} is", *link, "{s}"), members)
    if is_participle(link[0]) and link[0] not in words.INTRANSITIVE:
        return Reading(joined("{o}", be_before(link[0]), *adverbs, *link, "{s}"), members)
    verb = link[0] if is_participle(link[0]) else conjugate(link[0], "VBZ")
    return Reading(joined("{o}", *adverbs[:1], verb, *link[1:], "{s}"), members)


def _with_this(label: Label) -> str:
    """A series' "games in series" are the "games in this series"."""
    found = re.fullmatch(rf"(.+s (?:in|on)) ({re.escape(head(label.subject_type))})", label.text)
    return f"{found[1]} this {found[2]}" if found else label.text


def read_things_done(label: Label) -> Reading | None:
    """As in "games developed", "languages spoken" and "countries spoken in"."""
    at = participle_at(label.parts)
    if at is None or any(word not in PREPOSITIONS for word in label.parts[at + 1 :]):
        return None
    adverbs = [word for word in label.parts[:at] if is_adverb(word)]
    things = singular(" ".join(word for word in label.parts[:at] if word not in adverbs))
    participle, *rest = label.parts[at:]
    if not things or things.endswith(" of") or things in ("number", "quantity", "amount"):
        return None
    if participle in words.INTRANSITIVE:
        return Reading(joined("{s}", participle, *(rest or ["in"]), "{o}"), things)
    if rest == ["by"] and not is_plural(things) and label.parts[at - 1] == things.split()[-1]:
        # "Torch lit by".
        verb = conjugate(participle, "VBD" if be_before(participle) == "was" else "VBZ")
        return Reading(f"{{o}} {verb} the {things} of {{s}}", confidence=LIKELY)
    if rest and not is_plural(" ".join(label.parts[:at])):
        # "Cross listed with".
        return Reading(f"{{s}} is {label.text} {{o}}", confidence=LIKELY)
    if rest:
        return Reading(joined("{s}", be_before(participle), participle, *rest, "{o}"), things, confidence=LIKELY)
    if participle in words.PARTICIPLES_OF_PLACE and label.subject_type and not is_person(label.subject_type):
        return Reading(joined("{o} is", participle, "in {s}"), things, confidence=LIKELY)
    verb = conjugate(participle, "VBD" if be_before(participle) == "was" or adverbs else "VBZ")
    return Reading(joined("{s}", *adverbs[:1], verb, apposition_of(things), "{o}"), things, confidence=LIKELY)


def read_role(label: Label) -> Reading:
    """As in "capital", "episodes" and "place of birth"."""
    noun = singular(label.text)
    is_many = noun != label.text or (not label.subject_type and is_among(noun, words.SEVERAL) and _is_unqualified(noun))
    event = [word for word in re.sub("place$", " place", noun).split() if word not in ("of", "place")]
    if "place" in noun and len(event) == 1 and event[0] in words.HAPPENINGS:
        return Reading(f"{{s}} {words.HAPPENINGS[event[0]]} in {{o}}", "place", noun)
    adjective, _, tied = noun.partition(" ")
    if adjective in words.TIES and tied and PREPOSITIONS.isdisjoint(tied.split()):
        return Reading(f"{{s}} is {adjective} {words.TIES[adjective]} {{o}}", tied)
    owner = label.subject_type
    role, _, whole = noun.partition(" of ")
    if whole and head(role) == head(owner) and whole not in owner:
        # An ingredient's "active ingredient of formulation" says what the ingredient is.
        return Reading(f"{{s}} is {indefinite(role)} of {{o}}", singular(whole), confidence=LIKELY)
    is_another = head(owner) in noun or is_person(noun)
    is_grouping = is_many and head(owner) in words.GROUPINGS and not is_another
    is_own_work = head(owner) in words.DOERS and stems(noun) <= stems(owner) and not is_person(noun)
    if is_grouping or is_own_work:
        return Reading(joined("{s} is the", head(owner), "of", apposition_of(noun), "{o}"), noun, confidence=LIKELY)
    # "Hosts" may be those who host the subject, or what it hosts.
    is_ambiguous = "VBZ" in verb_forms(label.text) and label.text not in words.MOSTLY_NOUNS
    may_be_verb = is_ambiguous and is_person(noun) and not owner
    # "Author of book" may be the subject, as "head of state" is the object.
    may_be_subject = bool(whole) and is_person(role) and noun not in words.PEOPLE
    is_phrase = is_noun(head(noun).lower()) or "VBG" in verb_forms(head(noun)) or is_adjective(head(noun))
    confidence = PLAIN if is_phrase and not may_be_verb and not may_be_subject else DOUBTFUL
    noun = with_remark(noun, label.remark)
    with_article = indefinite(noun) if is_many and indefinite(noun) != noun else f"the {noun}"
    return Reading(f"{{o}} is {with_article} of {{s}}", confidence=confidence)


def _is_unqualified(noun: str) -> bool:
    """There are several "components", but one "main component" and one "parent company"."""
    first = noun.partition(" ")[0]
    return first == noun or not ("ADJ" in lemmas(first) or is_participle(first)) or first == "side"


def _begins_modifier(parts: Sequence[str], at: int) -> bool:
    word = parts[at]
    is_verb = is_participle(word) or ("VBG" in verb_forms(word) and is_plural(parts[at - 1]))
    return is_verb or is_adverb(word) or word in PREPOSITIONS or word in ("that", "who", "which", "having")
