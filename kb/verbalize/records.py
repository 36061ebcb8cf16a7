"""Looking through records: the mediator nodes, such as a performance or a marriage, that only tie others together."""

from collections.abc import Iterable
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

    def each(sets: tuple[Things, ...]) -> tuple[Things, ...]:
        return tuple(through_records(inner, lexicon) for inner in sets)

    links = [_facing_forwards(_link_through(link, lexicon)) for link in things.links]
    asked = _unasked(links)
    if links and not asked and len(things.also) == 1 and replace(things, links=(), also=()).is_empty:
        return through_records(things.also[0], lexicon)
    return replace(
        things,
        links=asked or tuple(links[: not things.classes]),
        also=each(things.also),
        choices=tuple(map(each, things.choices)),
        excluded=each(things.excluded),
        columns=each(things.columns),
    )


def _unasked(links: Iterable[Link]) -> tuple[Link, ...]:
    """Without the links that only lead to another column, whose own question says them."""
    return tuple(link for link in links if not link.other.is_column)


def _facing_forwards(link: Link) -> Link:
    """A symmetric relation can always have the described things as its grammatical subject."""
    return replace(link, end=link.entry.parsed.first) if link.entry.symmetric and not link.value_type else link


def _link_through(link: Link, lexicon: Lexicon) -> Link:
    record = link.other
    is_anonymous = record.is_plain and not record.classes and not link.counts
    ways_out = (
        [step for step in record.links if step.comparison != "during" and not step.is_negated] if is_anonymous else []
    )
    # A date or a number is better said as a qualifier, and a long description as the main object.
    for step in sorted(ways_out, key=lambda step: (bool(step.value_type), step.other.is_named)):
        joined = _statement_path(link, step) or _listed_path(link, step, lexicon) or _repeating_path(link, step)
        if joined:
            qualifiers = _unasked(_link_through(other, lexicon) for other in record.links if other is not step)
            other = through_records(step.other, lexicon)
            bound = link.bound or joined.bound
            return replace(
                joined, other=other, ranks=link.ranks, qualifiers=qualifiers, bound=bound, is_negated=link.is_negated
            )
    return replace(link, other=(is_anonymous and _as_statement(record, lexicon)) or through_records(record, lexicon))


def _statement_path(link: Link, step: Link) -> Link | None:
    """Wikidata's p: leads from a subject to its statement, and ps: on to the object. Together they are the relation."""
    into, out = (link, step) if link.end == "s" else (step, link)
    if link.end != step.end or not _is_one_statement(into, out):
        return None
    return replace(step, id=into.id, entry=out.entry if out.value_type else into.entry)


def _as_statement(record: Things, lexicon: Lexicon) -> Things | None:
    """A statement that is reached by one of its qualifiers."""
    subject = next((link for link in record.links if link.id.startswith("p:") and link.end == "o"), None)
    if not subject:
        return None
    value = next((link for link in record.links if link.end == "s" and _is_one_statement(subject, link)), None)
    qualifiers = _unasked(_link_through(link, lexicon) for link in record.links if link not in (subject, value))
    fact = value or replace(subject, end="s", other=Things())
    fact = replace(fact, id=subject.id, other=through_records(fact.other, lexicon), qualifiers=qualifiers)
    return Things(links=(fact,), also=(through_records(subject.other, lexicon),), is_statement=True)


def _is_one_statement(into: Link, out: Link) -> bool:
    return into.id.startswith("p:") and out.id == f"ps:{into.id.removeprefix('p:')}"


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
