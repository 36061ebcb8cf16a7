"""Whether a question says each relation of the right things."""

import itertools
from collections.abc import Iterator

from ...kb.verbalize.descriptions import Link
from .alignment import Alignment, Statement
from .cues import cues_of
from .findings import Finding, quoted
from .reading import POSSESSIVE
from .vocabulary import BE, DETERMINERS, GLUE, HAVE, SHARING


def operand_findings(alignment: Alignment) -> Iterator[Finding]:
    """Each relation must stand by its own name or value, and an inner one nearer to it than an outer one."""
    reading = alignment.reading
    statements = {link: each for link, each in alignment.statements.items() if each.cue.stems}
    is_shared = reading.has_any(SHARING)
    leaves = [(each.at, places[0]) for link, each in statements.items() if (places := _own_places(alignment, link))]
    for (first_at, first_name), (second_at, second_name) in itertools.combinations(leaves, 2):
        if first_name != second_name and (first_at < second_at) != (first_name < second_name):
            yield Finding("it gives a relation another's name or value")
    for link, statement in statements.items():
        attached = _attached_name(alignment, statement)
        own = [at for each in (link, *link.qualifiers) for at in _own_places(alignment, each)]
        subjects = [each for things in alignment.asked.walk() if link in things.links for each in things.also]
        own += [at for subject in subjects for at in reading.places(subject)]
        if attached is not None and attached not in own and not is_shared and not link.ranking:
            is_inner = attached in reading.places(link.other)
            yield Finding(f"it says {quoted(link)} of the wrong thing", is_inner and not _is_loose(link, statement))
        for inner in link.other.links:
            if inner in statements and not is_shared:
                yield from _nesting(alignment, link, inner)


def _is_loose(link: Link, statement: Statement) -> bool:
    """A noun that is only the type of the other end may stand before any name: "the station KULO"."""
    return not statement.is_exact or (statement.cue.kind == "noun" and statement.cue.holder != link.end)


def _nesting(alignment: Alignment, outer: Link, inner: Link) -> Iterator[Finding]:
    reading = alignment.reading
    outer_at = alignment.statements[outer].at
    inner_span = alignment.statements[inner].span
    names = reading.places(inner.other)
    is_between = bool(names) and (inner_span.start < outer_at < names[0] or names[-1] < outer_at < inner_span.start)
    are_alike = not cues_of(outer.entry)[0].stems.isdisjoint(cues_of(inner.entry)[0].stems)
    if is_between and not are_alike:
        yield Finding("it nests its relations the other way", alignment.statements[outer].is_exact)
    start = inner_span.start - 1
    while reading.text(start) in BE | HAVE | DETERMINERS:
        start -= 1
    if reading.text(start) == "and" and len(outer.other.links) == 1:
        yield Finding(f"it says {quoted(inner)} of the wrong thing")


def _own_places(alignment: Alignment, link: Link) -> list[int]:
    return alignment.reading.places(link.other) if link.other.is_named else []


def _attached_name(alignment: Alignment, statement: Statement) -> int | None:
    """The name in "supplied by X", "the manager of X" and "X's manager"."""
    reading = alignment.reading
    if reading.text(statement.span.start - 1) == POSSESSIVE and reading.is_name(statement.span.start - 2):
        return statement.span.start - 2
    at = statement.span.stop
    while reading.text(at) in GLUE:
        at += 1
    following = reading.text(at + 1)
    begins_a_phrase = following == POSSESSIVE or (following.isalpha() and following not in GLUE | {"and"})
    return at if reading.is_name(at) and not begins_a_phrase else None
