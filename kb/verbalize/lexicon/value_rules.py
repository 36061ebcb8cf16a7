"""The readings of a label that leads to a boolean, a date or a quantity."""

import re
from collections.abc import Sequence

from .. import words
from ..english import (
    conjugate,
    is_adjective,
    is_adverb,
    is_among,
    is_noun,
    is_participle,
    is_plural,
    lemmas,
    plural,
    singular,
    verb_forms,
)
from ..sentences import be_before, joined
from ..words import PREPOSITIONS
from .labels import (
    LIKELY,
    Label,
    Reading,
    is_known_phrase,
    is_present_verb,
    is_time,
    participle_at,
    with_its_article,
    with_remark,
)

_COUNTED = re.compile(r"(?:total )?(?:number|count) (?:of )?(?P<things>.+)|(?P<thing>.+) count")


def read_boolean(label: Label) -> Reading | None:
    """As in "in stock", "is active", "has warranty" and "requires approval"."""
    if label.value_type != "boolean":
        return None
    first, *rest = label.parts
    if rest and (first in ("is", "was", "has", "can") or is_present_verb(first)):
        return Reading(joined("{s}", first, with_its_article(rest, after_be=first in ("is", "was", "can"))))
    last = label.parts[-1]
    if rest and is_participle(last) and is_noun(first):
        # "Approval required" and "FDA approved".
        is_a_need = last in ("required", "needed")
        said = joined(conjugate(last, "VBZ"), *label.parts[:-1]) if is_a_need else f"is {label.text}"
        return Reading(f"{{s}} {said}", confidence=LIKELY)
    if first in PREPOSITIONS or is_adjective(last) or is_participle(last) or "ADJ" in lemmas(last) or "-" in last:
        return Reading(f"{{s}} is {label.text}")
    return Reading(f"{{s}} is marked as {label.text}", confidence=LIKELY)


def read_date(label: Label) -> Reading | None:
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
        return Reading(joined("{s}", verb, *event, "on {o}"), "date", noun)
    noun = " ".join(parts)
    if len(event) == 1 and event[0] in words.HAPPENINGS and len(parts) > 1:
        return Reading(f"{{s}} {words.HAPPENINGS[event[0]]} on {{o}}", "date", noun)
    if parts[-1] in PREPOSITIONS or parts[-1] in ("since", "until") or is_present_verb(parts[0]):
        return None
    if is_participle(parts[-1]) and not names_a_time:
        noun = f'"{noun}" date'
    return Reading(f"{{o}} is the {noun} of {{s}}", "date")


def _is_timestamp(parts: Sequence[str]) -> bool:
    """As "created at", "last patched at" and "signed on" are, and "minted at" and "hosted on" are not."""
    if len(parts) < 2 or parts[-1] not in ("at", "on") or not is_participle(parts[-2]):
        return False
    is_event = be_before(parts[-2]) == "was" and parts[-1] == "on" and not is_known_phrase(*parts[-2:])
    return is_event or parts[-2] in words.TIMESTAMPS or parts[0] in ("first", "last")


def read_measure(label: Label) -> Reading | None:
    """As in "weight kg" and "price eur". "Speed in knots" reads well as it is."""
    in_brackets = label.remark.strip("()")
    if in_brackets.lower() in words.UNITS and label.value_type in ("", "number"):
        return Reading(f"{{o}} is the {label.text} of {{s}}", "number", unit=words.UNITS[in_brackets.lower()])
    parts = label.text.removeprefix("has ").split()
    for size in (2, 1) if label.value_type in ("", "number") else ():
        unit = words.UNITS.get(" ".join(parts[-size:]).lower())
        noun = " ".join(parts[:-size])
        if unit and noun and parts[-size - 1] not in (*PREPOSITIONS, "per") and " in " not in noun:
            if is_plural(unit) and not is_among(noun, words.AMOUNTS):
                # "Vacation days" are counted.
                return None
            return Reading(f"{{o}} is the {noun} of {{s}}", "number", unit=unit)
    return None


def read_quantity(label: Label) -> Reading | None:
    """As in "number of floors", "matches won", "costs" and "thrust (sea level)"."""
    text = label.text.removeprefix("has ")
    counted = _COUNTED.fullmatch(text)
    if counted and (counted["thing"] or is_plural(counted["things"])):
        things = counted["things"] or plural(counted["thing"])
        return Reading(f"{{s}} has {{o}} {things}", "number", f"number of {things}")
    is_number = label.value_type == "number" or (not label.value_type and participle_at(label.parts) == 1)
    if is_number and label.parts[0] in words.TALLIES:
        return Reading(f"{{s}} has {{o}} {text}", "number", f"number of {text}")
    if label.value_type not in ("number", "text") or label.parts[-1] in PREPOSITIONS:
        return None
    if len(label.parts) == 1 and (text == "costs" or (is_present_verb(text) and not is_noun(text))):
        return Reading(f"{{s}} {text} {{o}}")
    is_countable = is_plural(text) and PREPOSITIONS.isdisjoint(label.parts) and not label.parts[0].endswith("est")
    if label.value_type == "number" and is_countable and not label.remark:
        return Reading(f"{{s}} has {{o}} {text}", "number", f"number of {text}")
    if label.value_type == "text" and not is_noun(label.parts[0]) and verb_forms(label.parts[0]):
        return None
    noun = singular(text) if label.value_type == "text" else with_remark(text, label.remark)
    return Reading(f"{{o}} is the {noun} of {{s}}")
