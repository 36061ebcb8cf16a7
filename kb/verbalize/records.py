"""Looking through records: the mediator nodes, such as a performance or a marriage, that only tie others together."""

from dataclasses import replace

from .descriptions import Link, Things
from .english import is_among, stems
from .lexicon import Lexicon
from .lexicon.rules import guess
from .sentences import opposite
from .words import RECORDS

_BARE_MEASURES = ("number", "amount", "value", "rate")


def through_records(things: Things, lexicon: Lexicon) -> Things:
    """The same set, with each step into a record and the step out of it as one link."""
    links = tuple(_facing_forwards(_link_through(link, lexicon)) for link in things.links)
    return replace(things, links=links, also=tuple(through_records(each, lexicon) for each in things.also))


def _facing_forwards(link: Link) -> Link:
    """A symmetric relation can always have the described things as its grammatical subject."""
    return replace(link, end=link.entry.parsed.first) if link.entry.symmetric and not link.value_type else link


def _link_through(link: Link, lexicon: Lexicon) -> Link:
    record = link.other
    is_anonymous = not (record.classes or record.mentions or record.also or record.is_count)
    ways_out = [step for step in record.links if step.comparison != "during"] if is_anonymous else []
    # A date or a number is better said as a qualifier, and a long description as the main object.
    for step in sorted(ways_out, key=lambda step: (bool(step.value_type), step.other.is_named)):
        joined = _listed_path(link, step, lexicon) or _repeating_path(link, step)
        if joined:
            qualifiers = tuple(_link_through(other, lexicon) for other in record.links if other is not step)
            other = through_records(step.other, lexicon)
            return replace(joined, other=other, ranks=link.ranks, qualifiers=qualifiers)
    return replace(link, other=through_records(record, lexicon))


def _listed_path(link: Link, step: Link, lexicon: Lexicon) -> Link | None:
    if step.ranks and not link.ranks:
        return None
    forwards = [(link.id, link.end), (step.id, step.end)]
    backwards = [(step.id, opposite(step.end)), (link.id, opposite(link.end))]
    for end, path in (("s", forwards), ("o", backwards)):
        key = " ".join(id if at == "s" else f"^{id}" for id, at in path)
        entry = lexicon.listed(key)
        if entry and entry.sentence:
            return replace(step, id=key, entry=entry, end=end)
    return None


def _repeating_path(link: Link, step: Link) -> Link | None:
    """The link into a record alone, where the step out adds nothing: "the sibling of [the siblings of] Ada"."""
    if link.end != step.end or (step.ranks and not link.ranks):
        return None
    owner, field = (link, step) if link.end == "s" else (step, link)
    entry = owner.entry
    if field.entry.label in _BARE_MEASURES:
        if entry.source == "rule":
            entry = guess(entry.label, entry.subject_type, "number")
        return replace(step, id=owner.id, entry=entry)
    record = field.entry.subject_type or entry.object_type or entry.role("o")
    said = stems(field.entry.label)
    if is_among(record, RECORDS) and said and said <= stems(entry.label) and entry.source != "user":
        return replace(step, id=owner.id, entry=entry)
    return None
