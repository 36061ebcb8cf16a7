"""Whether a question states each relation of its form, and the right way round."""

from collections.abc import Iterator

from ...kb.verbalize import words
from ...kb.verbalize.descriptions import Link
from ...kb.verbalize.english import is_person, stem, verb_forms
from .alignment import Alignment, Statement
from .cues import content_stems, cues_of
from .direction import is_right_way_round
from .findings import Finding, quoted
from .vocabulary import DETERMINERS, SHARING, may_be_verb, vague_stems

_TELLING_PREPOSITIONS = words.word_set("above after against before behind below between near since until without")


def relation_findings(alignment: Alignment) -> Iterator[Finding]:
    for link in alignment.links:
        if link in alignment.statements:
            yield from _stated(alignment, link, alignment.statements[link])
        else:
            yield from _unstated(alignment, link)


def _stated(alignment: Alignment, link: Link, statement: Statement) -> Iterator[Finding]:
    direction = is_right_way_round(alignment, link)
    if direction is False:
        yield Finding(f"it turns {quoted(link)} round", link.entry.is_sure)
    elif direction is None and (link.counts or not link.ranks):
        yield Finding(f"the direction of {quoted(link)} is unclear", is_certain=False)
    if _calls_a_name_a_deed(alignment, statement):
        yield Finding(f"it does not say how {quoted(link)} bears on the name")
    if statement.lacking:
        span = statement.span
        beside = [at for at in alignment.unexplained if span.start - 2 <= at <= span.stop + 1]
        # A "casting director" did not "direct".
        is_verb_for_compound = statement.cue.word not in alignment.reading.text(statement.at)
        is_another_deed = is_verb_for_compound and statement.cue.word in words.DOERS and statement.is_exact
        # "Which account" is not "the account holder".
        is_headless = stem(statement.cue.word) in statement.lacking and link in alignment.asked.links
        is_headless = is_headless and statement.cue.holder == link.end and not (alignment.spare or alignment.class_span)
        yield Finding(f"it says only part of {quoted(link)}", bool(beside) or is_another_deed or is_headless)
    elif not statement.is_exact or not statement.cue.stems <= {word.stem for word in alignment.reading.words}:
        yield Finding(f"it says {quoted(link)} in other words", is_certain=False)
    elif not statement.cue.stems and alignment.unexplained:
        yield _replaced(alignment, link)
    elif statement.cue.kind == "verb" and _lacks_preposition(alignment, statement):
        yield Finding(f"it says {quoted(link)} without its preposition", is_certain=False)
    if statement.cue.kind == "verb" and not link.value_type and _has_another_preposition(alignment, statement):
        yield Finding(f"it says {quoted(link)} with another preposition")


def _calls_a_name_a_deed(alignment: Alignment, statement: Statement) -> bool:
    """As "the dedication Ada" does."""
    word = alignment.reading.text(statement.at)
    is_action = statement.cue.kind == "verb" and word.endswith(("tion", "sion", "ment"))
    return (
        is_action
        and alignment.reading.is_name(statement.at + 1)
        and not alignment.reading.words[statement.at + 1].mentions[0].value
    )


def _has_another_preposition(alignment: Alignment, statement: Statement) -> bool:
    """As "mounted near" has for "mounted on"."""
    following = alignment.reading.text(statement.span.stop)
    return following in _TELLING_PREPOSITIONS and following != statement.cue.preposition


def _lacks_preposition(alignment: Alignment, statement: Statement) -> bool:
    """As "played by" is for "played for". One of time or place may also become "when", "before" or "where"."""
    wanted = statement.cue.preposition
    said = {word.text for word in alignment.reading.words}
    if wanted in ("in", "on", "at"):
        return said.isdisjoint((wanted, "when", "where")) and not alignment.operator_words and "in" not in said
    return wanted not in ("", "by", *said)


def _replaced(alignment: Alignment, link: Link) -> Finding:
    """A verb may well paraphrase a noun, as "is played on" does a format. A noun for a noun is another relation."""
    reading = alignment.reading
    cue = cues_of(link.entry)[0]
    names = reading.places(link.other)
    at = min(alignment.unexplained, key=lambda at: min((abs(at - name) for name in names), default=0))
    is_verb = may_be_verb(reading.text(at)) or reading.text(at + 1) in ("", *words.PREPOSITIONS - {"of"})
    is_verb = is_verb and bool(verb_forms(reading.text(at))) and reading.text(at - 1) not in DETERMINERS - {"that"}
    is_free = cue.kind == "noun" and not is_person(cue.word) and cue.holder != link.end
    is_paraphrase = is_free and is_verb and reading.text(at + 1) != "by"
    return Finding(f"it has {reading.text(at)!r} in place of {quoted(link)}", not is_paraphrase)


def _unstated(alignment: Alignment, link: Link) -> Iterator[Finding]:
    if _goes_without_saying(alignment, link):
        return
    if alignment.unexplained:
        yield _replaced(alignment, link)
        return
    # "Which Acme employees" leaves the one relation between a class and a name to the reader.
    is_implied = link in alignment.asked.links and bool(alignment.class_span) and link.other.is_named
    is_implied = is_implied and link.truth is None and not (link.value_type and len(alignment.links) > 1)
    vague = [at for at in alignment.spare if alignment.reading.words[at].stem in vague_stems()]
    cue = cues_of(link.entry)[0]
    is_specific = is_person(cue.word) or (cue.kind == "verb" and stem(cue.word) not in vague_stems())
    has_stand_in = not all(map(alignment.is_known, vague)) and (not is_specific or bool(alignment.class_span))
    has_middle = not link.other.is_named and alignment.has_spare(content_stems(link.other.noun or link.other_type))
    # "An author from Nigeria" needs no "nationality".
    is_told_by_name = link.other.is_named and not link.value_type and cue.kind == "noun" and cue.holder != link.end
    is_told_by_name = is_told_by_name and not is_person(cue.word)
    is_qualifier = any(link in each.qualifiers for each in alignment.links)
    is_hinted = is_implied or has_stand_in or has_middle or is_told_by_name or is_qualifier or not cue.stems
    yield Finding(f"it leaves out {quoted(link)}", not is_hinted or link.truth is not None)


def _goes_without_saying(alignment: Alignment, link: Link) -> bool:
    """As in "the [owner] of X" for the class "owner", "the same genre as X", "when was X", and "as Hamlet"."""
    reading = alignment.reading
    cues = cues_of(link.entry)
    if link in alignment.asked.links:
        in_class = {reading.words[at].stem for at in alignment.class_span}
        if any(cue.stems and cue.stems <= in_class and cue.holder == link.end for cue in cues):
            return not alignment.unexplained
        if link.end == "o" and link.entry.value_type == "class":
            return any(word.text in ("kind", "type", "sort", "class") for word in reading.words)
    # "The tallest" and "heavier than" name their measure.
    operators = alignment.operator_words if link.ranking or link.comparison else ()
    if any(alignment.fits(at, stem(cue.word)) for at in operators for cue in cues):
        return True
    if link.entry.qualifier.startswith("on ") and (reading.places(link.other) or reading.has_any(["when"])):
        return not link.comparison or bool(alignment.operator_words)
    if link.entry.qualifier:
        said = link.entry.qualifier.partition("{o}")[0].split()
        for at in reading.places(link.other)[:1]:
            start = at - (reading.text(at - 1) == "the")
            if [reading.text(each) for each in range(start - len(said), start)] == said:
                return True
    is_shared = reading.has_any(SHARING)
    twins = (other for other in alignment.statements if other.other.links[:1] == (link,) or other in link.other.links)
    return is_shared and any(cues_of(other.entry)[0].stems & cues[0].stems for other in twins)
