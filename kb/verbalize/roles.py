"""Which part a link can play in a sentence."""

from collections.abc import Sequence

from . import words
from .descriptions import Link, Things
from .english import head, stems
from .sentences import opposite


def has_gap(link: Link) -> bool:
    """Whether it is best said with the other end as its subject: "that Alice reports to"."""
    sentence = link.sentence
    if link.leads or (link.end == "s" and link.value_type and link.other_role):
        return False
    if sentence.role:
        # "That Ada is a member of", but "with the capital Lima".
        return sentence.first == "s" and not sentence.before.startswith("the ")
    if (peer_of(link) and shared_noun(link)) or (sentence.preposition == "as" and link.role):
        return False
    return not (sentence.is_copula and sentence.turned)


def naming_role(things: Things) -> Link | None:
    """The link whose noun can stand for a set, as its class adds nothing: "the capital city of Peru" is a city."""
    if not things.is_plain or len(things.classes) > 1 or things.is_ranked:
        return None
    for link in things.links:
        # After a long owner, other clauses would seem to be about that owner.
        has_room = link.other.is_named or all(each is link or each.comparison == "during" for each in things.links)
        if link.role and has_room and link.is_plain and role_noun(things, link):
            return link
    return None


def role_noun(things: Things, link: Link) -> str:
    """The role, or the class if that is a kind of it: "railway terminus" for "terminus". Empty if they differ."""
    if not things.classes or stems(things.classes[0]) <= stems(link.role):
        return link.role
    is_kind = head(things.classes[0]) == head(link.role) and stems(link.role) <= stems(things.classes[0])
    return things.classes[0] if is_kind and " of " not in things.classes[0] else ""


def is_one_of_many(link: Link) -> bool:
    """Whether the described things are "a part of" the other end, and not "the capital of" it."""
    if link.leads and link.sentence.role:
        return not link.sentence.before.startswith("the ")
    return link.role in words.SEVERAL


def in_reading_order(links: Sequence[Link]) -> list[Link]:
    """Short clauses go first, so that none seems to belong to another's inner set. A ranking keeps its place."""
    if any(link.ranks for link in links):
        last = next(at for at, link in enumerate(links) if link.ranks)
        return [*in_reading_order(links[:last]), links[last], *in_reading_order(links[last + 1 :])]
    return sorted(links, key=lambda link: not link.other.is_named)


def peer_of(link: Link) -> Link | None:
    """The way back, if the link leads to something that another has too: "the same genre as Ran"."""
    other = link.other
    if len(other.links) != 1 or not other.is_plain or not link.is_plain:
        return None
    [back] = other.links
    is_plain = back.is_plain and not back.qualifiers and not back.other.is_empty
    is_same_relation = (back.id, back.end) == (link.id, opposite(link.end))
    is_same_role = bool(back.role) and back.role == link.other_role and not is_one_of_many(back)
    return back if is_plain and (is_same_relation or is_same_role) else None


def shared_noun(link: Link) -> str:
    """The noun in "the same genre as Ran" and "in the same country as Lima", if English has such a wording."""
    if link.other_role:
        return link.other_role
    can_lead = link.leads or (link.sentence.turned and link.sentence.is_copula)
    return (link.other.noun or link.other_type) if can_lead else ""
