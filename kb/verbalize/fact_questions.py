"""Questions about a fact: whether it holds, or what qualifies it."""

from collections.abc import Iterator
from dataclasses import replace

from .descriptions import Link, Things
from .english import is_person
from .phrases import Wording
from .roles import has_gap
from .sentences import from_predicate, joined


def yes_or_no(asked: Things, wording: Wording) -> Iterator[str]:
    """As in "was Ran directed by Ozu" and "are there any films directed by Ozu"."""
    things = replace(asked, is_ask=False)
    if not things.also:
        yield f"are there any {wording.counted(things)}"
        return
    subject = things.also[0]
    said = replace(things, also=things.also[1:])
    name = wording.phrase(subject, things.noun, definite=True)
    if said.is_plain and len(said.links) == 1 and not said.classes:
        yield _inverted(said.links[0], name, subject, wording)
    elif said.is_plain and len(said.classes) == 1 and not subject.is_several:
        yield f"is {name} {wording.phrase(said)}"
    yield f"is it true that {wording.clause(things)}"


def _inverted(link: Link, name: str, subject: Things, wording: Wording) -> str:
    is_about_role = link.sentence.role and not link.leads and link.other.is_named and link.is_plain
    predicate = wording.predicate(replace(link, is_negated=False), link.own_type)
    if has_gap(link) or not predicate or (is_about_role and not link.value_type and not link.other.is_several):
        return wording.inverted(link, second=name)
    if link.truth is False:
        return link.sentence.inverted(name, many=subject.is_several or subject.is_many, negated=not link.is_negated)
    return from_predicate(predicate).inverted(name, many=subject.is_several or subject.is_many, negated=link.is_negated)


def about_a_statement(asked: Things, wording: Wording, after: Things | None = None) -> Iterator[str]:
    """The question for a qualifier: "when did Ada receive the prize". `after` a question on that fact, it is short."""
    if len(asked.links) != 1 or not asked.is_plain or asked.classes:
        return
    [link] = asked.links
    statement = link.other
    noun = link.role or link.own_type or f'value of "{link.entry.label}"'
    if not statement.is_statement or not link.is_plain:
        return
    [fact] = statement.links
    is_past = not fact.sentence.verb.endswith("s") or fact.sentence.verb == "was"
    asks_when = link.entry.qualifier.startswith("on ")
    question = joined("who" if is_person(noun) else "what", "was" if is_past else "is", "the", noun)
    if after:
        if any(each.id == fact.id for each in after.all_links):
            yield "when" if asks_when else question
        return
    name = wording.phrase(statement.also[0], fact.own_type, definite=True)
    if asks_when:
        yield f"when {_inverted(fact, name, statement.also[0], wording)}"
    elif is_past:
        yield f"{question} when {wording.clause(statement)}"
    elif fact.other_role and fact.other.is_named and fact.is_plain and not fact.qualifiers:
        yield f"{question} for {wording.other(fact)} as the {fact.other_role} of {name}"
    else:
        yield f"given that {wording.clause(statement)}, {question}"
