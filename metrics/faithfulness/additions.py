"""Whether a question says more than its form."""

from collections.abc import Iterator

from ...kb.verbalize import words
from ...kb.verbalize.english import is_noun, is_person, stem, verb_forms
from .alignment import Alignment
from .cues import content_stems
from .findings import Finding
from .reading import POSSESSIVE
from .vocabulary import BE, DETERMINERS, HAVE, QUANTIFIERS, WH, may_be_verb

_MOST_STRAY_WORDS = 2


def addition_findings(alignment: Alignment) -> Iterator[Finding]:
    reading = alignment.reading
    stray = alignment.unexplained
    others = [noun for link in alignment.links for noun in (link.other_type, link.other.noun, link.entry.label)]
    said_once = {reading.words[at].stem for at in alignment.class_span} - content_stems(" ".join(others))
    for at, word in enumerate(reading.words):
        if word.text == POSSESSIVE and not any(
            each.span.start == at + 1 and each.cue.kind == "noun" for each in alignment.statements.values()
        ):
            yield Finding("a possessive has no noun", is_certain=False)
    is_single = len(alignment.links) == 1 and len(alignment.links[0].other.mentions) < 2
    if is_single and stray and alignment.statements and reading.has_any(["and"]):
        yield Finding("it adds a condition")
    for slip in alignment.slips:
        yield Finding(f"{slip!r} is misspelt", is_certain=False)
    for at in alignment.spare:
        word = reading.words[at]
        if word.number is not None:
            if not alignment.is_known(at):
                yield Finding(f"the number {word.text} is not in the form")
        elif word.text in ("or", "either"):
            continue
        elif at in stray:
            is_name = at > 0 and word.written[0].isupper()
            is_certain = is_name or len(stray) > _MOST_STRAY_WORDS or any(test(alignment, at) for test in _CONDITIONS)
            yield Finding(f"it adds {word.written!r}", is_certain)
        elif not alignment.is_known(at):
            yield Finding(f"it adds {word.written!r}", is_certain=False)
        elif _is_a_step(alignment, at) or word.stem in said_once:
            is_role = any(word.stem == stem(each.cue.word) for each in alignment.statements.values())
            yield Finding(f"it says {word.written!r} once too often", is_role and is_person(word.text))


def _is_a_step(alignment: Alignment, at: int) -> bool:
    """Whether the word is a further relation: "the [spouse] of", "Ada's [spouse]", "and [produced]"."""
    reading = alignment.reading
    before = at - 1
    while reading.text(before) in BE | HAVE | DETERMINERS | {"also"}:
        before -= 1
    previous = reading.text(at - 1)
    following = reading.text(at + 1)
    is_role = (following == "of" and previous in DETERMINERS) or POSSESSIVE in (previous, following)
    # "Who [advises] the head of Physics".
    has_link_as_object = following == "the" and any(each.span.start == at + 2 for each in alignment.statements.values())
    is_verb = has_link_as_object and previous in WH and may_be_verb(reading.text(at))
    return is_role or is_verb or reading.text(before) == "and"


def _narrows(alignment: Alignment, at: int) -> bool:
    """Whether the word is a further condition: "which [electric] cars", "the symptoms of measles [in adults]"."""
    reading = alignment.reading
    if any(link not in alignment.statements for link in alignment.links):
        return False
    nouns = [each.span.start for each in alignment.statements.values() if is_person(reading.text(each.span.start))]
    is_modifier = at + 1 in (*alignment.class_span[:1], *nouns) and (
        not may_be_verb(reading.text(at)) or at in alignment.asked_noun
    )
    before = at - 1 - (reading.text(at - 1) in DETERMINERS)
    is_adjunct = reading.text(before) in words.PREPOSITIONS and reading.text(at + 1) in ("", "and")
    return is_modifier or (is_adjunct and not any(link.value_type for link in alignment.links))


def _quantifies(alignment: Alignment, at: int) -> bool:
    """As "only" and "every" do, and a unit that is not the relation's own."""
    text = alignment.reading.text(at)
    has_own_unit = any(link.entry.unit or link.sentence.after for link in alignment.links)
    return text in QUANTIFIERS or (text in words.UNITS and has_own_unit)


def _is_a_further_verb(alignment: Alignment, at: int) -> bool:
    """Whether it is a verb where every relation is already said by its own verb or role: "who [wanted] to curate"."""
    reading = alignment.reading
    is_verb = may_be_verb(reading.text(at)) and not is_noun(reading.text(at))
    is_verb = is_verb or (bool(verb_forms(reading.text(at))) and reading.text(at + 1) == "to")
    statements = [(link, alignment.statements.get(link)) for link in alignment.links]
    return is_verb and all(
        each and each.is_exact and (each.cue.kind != "noun" or each.cue.holder == link.end) for link, each in statements
    )


def _comes_between(alignment: Alignment, at: int) -> bool:
    """Whether it parts a role from its owner: "the docket number of the [appeal] against X"."""
    reading = alignment.reading
    follows_a_role = any(each.span.stop == at - 2 for link, each in alignment.statements.items() if link.other.is_named)
    is_apposition = reading.is_name(at + 1) or reading.text(at + 1) in ("of", "named", "called", "")
    return follows_a_role and reading.text(at - 2) == "of" and not is_apposition and not reading.is_name(at - 1)


_CONDITIONS = (_is_a_step, _narrows, _quantifies, _is_a_further_verb, _comes_between)
