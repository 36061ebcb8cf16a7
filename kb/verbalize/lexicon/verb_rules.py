"""The readings of a label that says what the subject is, has or does."""

from collections.abc import Sequence

from .. import words
from ..english import (
    conjugate,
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
    singular,
    verb_forms,
)
from ..sentences import be_before, joined
from ..words import PREPOSITIONS
from .labels import (
    DOUBTFUL,
    LIKELY,
    PLAIN,
    Label,
    Reading,
    apposition_of,
    is_known_phrase,
    participle_at,
    with_its_article,
)
from .noun_rules import read_role


def read_having(label: Label) -> Reading | None:
    """As in "has manager", "has worked for" and "has access to"."""
    first, *rest = label.parts
    if first not in ("has", "have", "had") or not rest:
        return None
    if rest[-1] in PREPOSITIONS or (len(rest) == 1 and is_participle(rest[0]) and not is_noun(rest[0])):
        return _clause("has", rest)
    return read_role(Label(tuple(rest), label.subject_type, label.value_type, label.remark))


def read_being(label: Label) -> Reading | None:
    """As in "is part of", "located in", "compatible with", "in department" and "subsidiary of"."""
    parts = list(label.parts)
    verb = parts.pop(0) if parts[0] in ("is", "was") and len(parts) > 1 else ""
    core = [word for word in parts if not is_adverb(word)] or parts
    has_preposition = len(core) > 1 and core[1] in PREPOSITIONS | words.PARTICLES
    if is_participle(core[0]) and (has_preposition or core[-1] in PREPOSITIONS):
        if not verb and not has_preposition and "VBD" in verb_forms(parts[0]) and is_noun(core[-2]):
            # "Entered service on" has a verb with its object, but "registered office in" has not.
            return Reading(joined("{s}", *parts, "{o}"), confidence=DOUBTFUL)
        if core[0] in words.INTRANSITIVE or (not verb and _is_intransitive(core)):
            return _clause(core[0], core[1:])
        return _clause(verb or be_before(*core[:2]), parts)
    if core[-1] == "of" and " ".join(core[:-1]) in words.PEOPLE - words.SEVERAL:
        return Reading(joined("{s} is the", *core, "{o}"))
    if not verb and core[0] in ("from", "to") and len(core) == 2:
        return Reading(joined("{o} is the", "origin" if core[0] == "from" else "destination", core[1], "of {s}"))
    if core[0] in ("next", "previous") and len(core) > 2:
        return None
    if core[1:] == ["of"] and is_noun(core[0]) and not is_adjective(core[0]) and core[0] not in words.UNCOUNTABLE:
        return Reading(joined("{s}", verb or "is", indefinite(core[0]), "of {o}"))
    if core[0] in PREPOSITIONS or (has_preposition and (is_adjective(core[0]) or core[0] in words.MEMBERSHIPS)):
        return _clause(verb or "is", parts)
    if verb and PREPOSITIONS.isdisjoint(parts):
        if parts in (["a"], ["an"]):
            return Reading("{s} is an instance of {o}", "class")
        return Reading(joined("{s}", verb, with_its_article(parts, after_be=True), "of {o}"), confidence=DOUBTFUL)
    noun = " ".join(core[:-1])
    if not verb and core[-1] in PREPOSITIONS - {"of"} and noun and is_plural(core[-2]):
        # "Interlines with" may be a verb that the dictionary lacks.
        is_unknown = len(parts) == 2 and not lemmas(noun)
        return Reading(joined("{s}", "" if is_unknown else "has", *parts, "{o}"), confidence=DOUBTFUL)
    if not verb and core[-1] in ("with", "from", "in") and noun and is_noun(core[-2]) and not is_person(noun):
        # One has a "degree from", but is a "resident in".
        return _clause("has", parts)
    if core[-1] == "of" and is_person(noun) and not is_among(noun, words.SEVERAL):
        return Reading(f"{{s}} is the {noun} of {{o}}")
    if verb or (core[-1] in PREPOSITIONS and participle_at(core) is None):
        return _clause(verb or "is", parts)
    return None


def read_doing(label: Label) -> Reading | None:
    """As in "manages", "works for", "uses game engine", "depend on" and "wrote"."""
    parts = list(label.parts)
    adverb = parts.pop(0) if len(parts) > 1 and is_adverb(parts[0]) else ""
    verb, *rest = parts
    forms = verb_forms(verb)
    if verb in ("is", "was") or not forms:
        return None
    leads_on = bool(rest) and rest[0] in PREPOSITIONS - {"of"}
    if participle_at(parts) is not None and is_noun(verb):
        return None
    if "VBZ" in forms:
        # A schema that tells its subject types names its relations for their objects.
        names_objects = bool(label.subject_type)
        if not is_noun(verb):
            return _clause(joined(adverb, verb), rest)
        if len(rest) == 2 and set(rest) <= (PREPOSITIONS | words.PARTICLES) - {"of"}:
            # "Stands in for".
            return _clause(joined(adverb, verb), rest)
        if leads_on and len(rest) == 1:
            is_usual = verb not in words.MOSTLY_NOUNS or is_known_phrase(verb, rest[0])
            return _clause(joined(adverb, verb), rest)._replace(confidence=PLAIN if is_usual else DOUBTFUL)
        has_two_objects = not leads_on and len(rest) > 1 and rest[-1] in PREPOSITIONS - {"of"}
        if not names_objects and (has_two_objects or (leads_on and is_known_phrase(verb, rest[0]))):
            return _clause(joined(adverb, verb), rest)
        if (
            verb in words.MOSTLY_VERBS
            and rest[:1] != ["of"]
            and (not names_objects or (rest and verb not in words.MOSTLY_NOUNS))
        ):
            return _clause(joined(adverb, verb), rest)._replace(confidence=LIKELY)
        is_noun_phrase = (
            verb in words.MOSTLY_NOUNS or rest[:1] in (["of"], ["per"]) or leads_on or adverb or is_person(verb)
        )
        if not is_noun_phrase and not names_objects:
            return _clause(joined(adverb, verb), rest)._replace(confidence=DOUBTFUL)
        return None
    if "VBD" in forms and "VB" not in forms and not is_noun(verb):
        if not is_participle(verb) or not rest:
            return _clause(joined(adverb, verb), rest)._replace(confidence=LIKELY)
        return None
    is_bare_verb = leads_on and "VB" in forms and not is_noun(verb) and not is_adjective(verb)
    if is_bare_verb or ("VB" in forms and leads_on and len(rest) == 1 and is_known_phrase(verb, rest[0])):
        return _clause(conjugate(verb, "VBZ"), rest)._replace(confidence=LIKELY)
    return None


def _clause(verb: str, rest: Sequence[str]) -> Reading:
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
        link[:first_preposition] = [with_its_article(link[:first_preposition], after_be=verb in ("is", "was"))]
    # After a preposition the type goes without saying: "is located in Oslo".
    apposition = "" if link else apposition_of(object_type)
    return Reading(joined("{s}", verb, *link, apposition, "{o}"), object_type)


def _is_intransitive(parts: Sequence[str]) -> bool:
    """Whether a past form is active, as "graduated from" is and "made from" is not."""
    return f"{infinitive(parts[0])} {parts[1]}" in words.ACTIVE_PHRASES and parts[0] not in words.STATES
