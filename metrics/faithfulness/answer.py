"""Whether a question asks for what its form does."""

from collections.abc import Iterator

from ...kb.verbalize import words
from ...kb.verbalize.descriptions import Link, Things
from ...kb.verbalize.english import head, is_among, is_noun, is_person, stem
from .alignment import Alignment
from .cues import content_stems, cues_of
from .findings import Finding
from .vocabulary import BE, GLUE, may_be_verb, vague_stems

_AUXILIARIES = BE | {"does", "did", "do", "has", "have"}
_QUESTION_WORDS = words.word_set("what which who where when how why name list")
_OTHER = "it asks for something else"


def answer_findings(alignment: Alignment) -> Iterator[Finding]:
    asked = alignment.asked
    if asked.is_ask:
        if alignment.reading.text(0) not in _AUXILIARIES:
            yield Finding("it does not ask for yes or no", alignment.reading.text(0) in _QUESTION_WORDS)
    elif not asked.columns:
        yield from _by_noun(alignment)
        yield from _by_first_word(alignment)
    if any(each.choices or each.excluded or each.columns or each.is_statement for each in asked.walk()):
        yield Finding("the check cannot follow all of this form", is_certain=False)
    for noun in alignment.asked.classes:
        if noun != "person" and not alignment.has([stem(head(noun).lower())]):
            yield Finding(f"it does not ask for a {noun}", not _says_how(alignment) and not _names_class(alignment))


def _by_noun(alignment: Alignment) -> Iterator[Finding]:
    """The noun after "which" must be the answer's class, type or role."""
    asked = alignment.asked
    reading = alignment.reading
    places = [at for at in alignment.asked_noun if at not in alignment.operator_words]
    said = [at for at in places if at == places[0] or not may_be_verb(reading.text(at))]
    own = content_stems(" ".join(_own_nouns(asked)))
    is_far_noun = any(reading.text(at) == head(link.other_type) for at in said for link in asked.links)
    is_own_noun = _names_class(alignment) or any(alignment.fits(at, each) for at in places for each in own)
    if not said or is_own_noun or not (own or is_far_noun):
        return
    word = reading.words[said[0]]
    has_object = reading.is_name(said[0] + 1) or reading.text(said[0] + 1) in GLUE - {"of"}
    if any(is_noun(reading.text(at)) for at in said[:2]) and not (may_be_verb(word.text) and has_object):
        is_beside_class = bool(alignment.class_span) and alignment.class_span.start <= alignment.asked_noun.stop + 1
        is_harmless = is_beside_class or word.stem in vague_stems()
        yield Finding(_OTHER, any(map(alignment.is_known, said)) or not is_harmless)


def _own_nouns(asked: Things) -> Iterator[str]:
    yield from asked.classes
    for link in asked.links:
        yield link.role
        yield link.own_type
        yield from (cue.word for cue in cues_of(link.entry) if cue.kind == "noun" and cue.holder == link.end)
        if link.end == "o" and not asked.classes:
            yield link.entry.label


def _by_first_word(alignment: Alignment) -> Iterator[Finding]:
    asked = alignment.asked
    first = alignment.reading.text(0)
    nouns = [noun for noun in (asked.noun, *(link.role for link in asked.links)) if noun]
    wants_date = any(link.end == "o" and link.entry.value_type == "date" for link in asked.links)
    wants_person = any(map(is_person, nouns))
    # Whoever does something is neither a time, a place nor a way.
    wants_doer = not asked.noun and any(_is_doer(link) for link in asked.links)
    is_stated = all(link in alignment.statements for link in asked.links)
    if first == "when" and not wants_date:
        yield Finding(_OTHER, bool(asked.noun) or wants_person or wants_doer or not is_stated)
    if first == "where" and not any(is_among(noun, words.PLACES) for noun in nouns):
        yield Finding(_OTHER, wants_date or wants_person or wants_doer)
    if first == "who" and nouns and not wants_person:
        yield Finding(_OTHER, wants_date)
    if first == "why":
        yield Finding(_OTHER, not any(head(noun) in ("reason", "cause") for noun in nouns))
    if first == "how" and alignment.reading.text(1) != "many":
        yield Finding(_OTHER, bool(asked.noun) or wants_doer)
    if first in _AUXILIARIES and all(link.entry.parsed.is_binary for link in asked.links):
        yield Finding("it asks for yes or no")


def _is_doer(link: Link) -> bool:
    cue = cues_of(link.entry)[0]
    return cue.kind == "verb" and cue.holder == link.end and cue.preposition in ("", "by")


def _names_class(alignment: Alignment) -> bool:
    return alignment.class_span.start in alignment.asked_noun and len(alignment.class_span) > 0


def _says_how(alignment: Alignment) -> bool:
    """Whether a verb or a role says how the answer stands to the rest, where "has" would not."""
    statements = [(link, alignment.statements.get(link)) for link in alignment.asked.links]
    return any(each and (each.cue.kind != "noun" or each.cue.holder == link.end) for link, each in statements)
