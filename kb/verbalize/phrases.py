"""Noun phrases for sets, and predicates for their links. Direction follows from the entry, whichever end is asked."""

import re
from collections.abc import Sequence
from dataclasses import replace

from . import values, words
from .descriptions import Link, Things
from .english import (
    conjugate,
    head,
    indefinite,
    is_among,
    is_participle,
    is_person,
    plural,
    plural_verb,
    stems,
    with_article,
)
from .sentences import Sentence, be_before, joined, opposite
from .styles import Style

_REDUCIBLE = re.compile(r"(?:is|are|was|were) ((\w+) .+)")


class Wording:
    """Words sets and links in one style. Where a method takes `many`, that makes the described things plural."""

    def __init__(self, style: Style) -> None:
        self.style = style

    def phrase(self, things: Things, kind: str = "", *, definite: bool = False, as_owner: bool = False) -> str:
        """As in "Peru", "the capital of Peru" and "a film directed by Ozu".

        Args:
            things: The set.
            kind: Its noun, where only the link that leads to it tells that.
            definite: Whether it takes "the" even if it may have several members.
            as_owner: Whether it follows "of", where a second "of" reads badly.
        """
        if things.is_named:
            return " and ".join(
                mention.name if mention.value else with_article(mention.name) for mention in things.mentions
            )
        if things.is_count:
            return f"the number of {self.counted(things)}"
        role = naming_role(things)
        if role:
            return self._by_role(things, role, definite=definite, as_owner=as_owner)
        noun = things.noun or kind
        relative = self.relative(things, noun)
        if definite or things.is_ranked or (noun and things.links and all(map(has_gap, things.links))):
            return joined("the", noun or "one", relative)
        if noun in ("", "person"):
            return joined("someone" if noun else "something", relative)
        return joined(indefinite(noun), relative)

    def counted(self, things: Things) -> str:
        """As in "films directed by Ozu"."""
        noun = things.noun or "thing"
        return joined(plural(noun), self.relative(things, noun, many=True))

    def role_phrase(self, link: Link, noun: str) -> str:
        """As in "the capital of Peru", for the noun "the capital"."""
        owner = self._other(link, definite=True, as_owner=True)
        if link.other.is_named and link.sentence.apposition and link.sentence.apposition in noun:
            # "The episode type of [the episode] Pilot".
            owner = self.phrase(link.other)
        return joined(noun, "of", owner, self.qualifiers(link))

    def relative(self, things: Things, noun: str, *, many: bool = False) -> str:
        """All that is said of a set after its noun: "directed by Ozu", "that Lima is in and that has a port"."""
        that = "who" if is_person(noun) else "that"
        links = in_reading_order([link for link in things.links if link.comparison != "during"])
        extras = self.memberships(things, many=many)
        is_only = len(links) == 1 and not extras
        parts = [f"{that} {extra}" for extra in extras]
        for link in links:
            clause = self._relative_clause(link, noun, that, many=many, may_shorten=is_only or link.ranks)
            # A ranking chooses among the things so far, and "and" would make it one more condition.
            parts.append(f"and {clause}" if parts and not link.ranks else clause)
        return joined(*parts, *self.periods(things))

    def memberships(self, things: Things, *, many: bool) -> list[str]:
        """Predicates for the further sets that the things are in: "is also a singer"."""
        verb = "are" if many else "is"
        classes = [f"{verb} also {plural(noun) if many else indefinite(noun)}" for noun in things.classes[1:]]
        named = [Things(mentions=things.mentions)] if things.mentions else []
        return classes + [f"{verb} {self.phrase(each, definite=True)}" for each in (*named, *things.also)]

    def periods(self, things: Things) -> list[str]:
        return [values.period(link) for link in things.links if link.comparison == "during"]

    def predicate(self, link: Link, noun: str, *, many: bool = False) -> str:
        """The link with the described things as its subject: "reports to Bob". Empty if English has no such wording."""
        predicate = self._predicate(link, noun, many)
        return predicate and joined(predicate, self.qualifiers(link))

    def inverted(self, link: Link, sentence: Sentence | None = None) -> str:
        """The link as a question for its gap goes on: "does Alice report to"."""
        subject = self._other(link, definite=True)
        inverted = (sentence or link.sentence).inverted(subject, many=len(link.other.mentions) > 1)
        return joined(inverted, self.qualifiers(link))

    def qualifiers(self, link: Link) -> str:
        """As in "as Hamlet" and "with a start date before 1990"."""
        parts: list[str] = []
        for qualifier in sorted(link.qualifiers, key=lambda each: not each.entry.qualifier):
            if qualifier.comparison == "during":
                parts.append(values.period(qualifier))
            elif qualifier.entry.qualifier and qualifier.end == "s" and not (qualifier.comparison or qualifier.ranks):
                parts.append(qualifier.entry.qualifier.replace("{o}", self._other(qualifier)))
            elif qualifier.ranking and qualifier.entry.qualifier == "from {o}":
                parts.append("most recently" if qualifier.ranking == "ARGMAX" else "first")
            elif is_among(qualifier.role, words.RECORDS):
                parts.append(f"in {indefinite(qualifier.role)} of {self._other(qualifier)}")
            else:
                clause = self._bare()._relative_clause(qualifier, "", "which", many=False, may_shorten=True)
                parts.append(joined("and" * bool(parts and parts[-1].startswith(("with", "and"))), clause))
        return joined(*parts)

    def _bare(self) -> "Wording":
        return Wording(replace(self.style, having="bare"))

    def _predicate(self, link: Link, noun: str, many: bool) -> str:
        sentence = link.sentence
        if link.truth is not None:
            return sentence.predicate(many=many, negated=not link.truth)
        if link.end == "s" and (link.leads or link.other_role):
            if link.ranking:
                return values.ranked(link, many=many)
            if link.value_type:
                return values.valued(link, self.phrase(link.other), self.style, many=many)
        peer = _peer(link)
        if peer and _shared_noun(link):
            return f"{'have' if many else 'has'} the same {_shared_noun(link)} as {self._other(peer)}"
        if link.leads and sentence.role:
            return self._being(link, noun, many)
        if link.leads:
            return sentence.predicate(self._other(link), many=many)
        if sentence.role:
            return self._having(link, noun, many)
        if sentence.turned and sentence.is_copula:
            return sentence.turned.predicate(self._other(link), many=many)
        if link.role:
            return self._being(link, noun, many)
        if sentence.turned:
            return sentence.turned.predicate(self._other(link), many=many)
        return ""

    def _being(self, link: Link, noun: str, many: bool) -> str:
        """As in "is the capital of Peru", or "designed the Mini" for a designer."""
        deed = words.DOERS.get(link.role)
        if deed and not link.ranking:
            active = Sentence(link.end, conjugate(deed, "VBD" if be_before(deed) == "was" else "VBZ"))
            return active.predicate(self._other(link), many=many)
        verb = "was" if link.leads and link.sentence.verb == "was" else "is"
        owner = self._other(link, as_owner=True)
        if many:
            return f"{plural_verb(verb)} {plural(link.role)} of {owner}"
        return f"{verb} {indefinite(link.role) if is_one_of_many(link) else f'the {link.role}'} of {owner}"

    def _having(self, link: Link, noun: str, many: bool) -> str:
        """As in "has Bob as their manager", "has the part M5", "has an engine that..." and "was designed by Ada"."""
        role = link.other_role
        other = link.other
        has = "have" if many else "has"
        deed = words.DOERS.get(role)
        if deed:
            return Sentence(link.end, be_before(deed), f"{deed} by").predicate(self._other(link), many=many)
        if other.links and not (other.classes or other.is_count or naming_role(other)):
            article = f"the {role}" if other.is_ranked else indefinite(role)
            return f"{has} {article} {self.relative(other, role)}"
        is_one_of_several = link.sentence.before.startswith(("a ", "an "))
        is_bare = self.style.having == "bare" or (is_one_of_several and not is_person(role))
        if other.is_named and is_bare:
            names = " and ".join(mention.name for mention in other.mentions)
            return f"{has} the {plural(role) if len(other.mentions) > 1 else role} {names}"
        own = "their" if many or is_person(noun) else "its"
        if len(other.mentions) > 1:
            return f"{has} {self._other(link)} as {own} {plural(role)}"
        return f"{has} {self._other(link)} as {indefinite(role) if is_one_of_several else f'{own} {role}'}"

    def _relative_clause(self, link: Link, noun: str, that: str, *, many: bool, may_shorten: bool) -> str:
        if has_gap(link):
            subject = self._other(link, definite=True)
            predicate = link.sentence.predicate(many=len(link.other.mentions) > 1)
            return joined("that", subject, predicate, self.qualifiers(link))
        predicate = self.predicate(link, noun, many=many)
        verb, _, rest = predicate.partition(" ")
        role = link.other_role.removeprefix(f"{noun} ")
        is_single = role != link.other_role or re.search(" as (its|their) ", rest)
        if verb in ("has", "have") and is_single and len(link.other.mentions) == 1 and not link.value_type:
            return joined("whose", role, "is", self._other(link), self.qualifiers(link))
        if not may_shorten:
            return f"{that} {predicate}"
        if verb in ("has", "have") and not is_participle(rest.partition(" ")[0]):
            return "with " + self._bare().predicate(link, noun, many=many).partition(" ")[2]
        return shortened(predicate) or f"{that} {predicate}"

    def _by_role(self, things: Things, role: Link, *, definite: bool, as_owner: bool) -> str:
        """As in "the capital of Peru", "a child of Ada" and "Peru's capital"."""
        noun = role_noun(things, role)
        rest = replace(things, links=tuple(link for link in things.links if link is not role))
        relative = self.relative(rest, noun)
        may_be_possessive = role.other.is_named and len(role.other.mentions) == 1 and not (relative or role.qualifiers)
        if as_owner and is_one_of_many(role) and not relative:
            noun = plural(noun)
        is_personal = is_person(noun) and noun not in words.DOERS and is_person(role.other_type or "person")
        prefers_possessive = as_owner or (is_personal and not is_one_of_many(role))
        if may_be_possessive and prefers_possessive and self.style.owners != "of":
            return f"{self.phrase(role.other)}'s {noun}"
        is_definite = as_owner or not is_one_of_many(role)
        return joined(self.role_phrase(role, f"the {noun}" if is_definite else indefinite(noun)), relative)

    def _other(self, link: Link, *, definite: bool = False, as_owner: bool = False) -> str:
        """The other end of a link, after its type if the entry says that: "the engine Unreal"."""
        if link.ranking:
            return "the largest value" if link.ranking == "ARGMAX" else "the smallest value"
        if link.comparison:
            return joined("a value", values.bound(link, self.style), self.phrase(link.other))
        apposition = link.sentence.apposition if link.leads else ""
        mentions = link.other.mentions
        if apposition and link.other.is_named and head(apposition) not in mentions[0].name.lower():
            names = " and ".join(mention.name for mention in mentions)
            return f"the {plural(apposition) if len(mentions) > 1 else apposition} {names}"
        return self.phrase(link.other, link.other_type, definite=definite, as_owner=as_owner)


def has_gap(link: Link) -> bool:
    """Whether it is best said with the other end as its subject: "that Alice reports to"."""
    sentence = link.sentence
    if link.leads or (link.end == "s" and link.value_type and link.other_role):
        return False
    if sentence.role:
        # "That Ada is a member of", but "with the capital Lima".
        return sentence.first == "s" and not sentence.before.startswith("the ")
    if _peer(link) and _shared_noun(link):
        return False
    return not (sentence.is_copula and sentence.turned)


def naming_role(things: Things) -> Link | None:
    """The link whose noun can stand for a set, as its class adds nothing: "the capital city of Peru" is a city."""
    if things.mentions or things.also or len(things.classes) > 1 or things.is_ranked:
        return None
    for link in things.links:
        # After a long owner, other clauses would seem to be about that owner.
        has_room = link.other.is_named or all(each is link or each.comparison == "during" for each in things.links)
        if link.role and has_room and not link.comparison and role_noun(things, link):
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


def shortened(predicate: str) -> str:
    """A predicate that can follow its noun without "that is": "in France", "directed by Ozu". Else empty."""
    found = _REDUCIBLE.fullmatch(predicate)
    if found and (found[2] in words.PREPOSITIONS or is_participle(found[2])):
        return found[1]
    return ""


def _peer(link: Link) -> Link | None:
    """The way back, if the link leads to something that another has too: "the same genre as Ran"."""
    other = link.other
    if len(other.links) != 1 or other.classes or other.mentions or other.also or other.is_count:
        return None
    [back] = other.links
    is_plain = not (back.qualifiers or back.ranks or back.comparison)
    is_same_relation = (back.id, back.end) == (link.id, opposite(link.end))
    is_same_role = bool(back.role) and back.role == link.other_role and not is_one_of_many(back)
    return back if is_plain and (is_same_relation or is_same_role) else None


def _shared_noun(link: Link) -> str:
    if link.other_role or head(link.other_type) not in words.DOERS:
        return link.other_role
    is_their_deed = stems(head(link.other_type)) <= stems(link.entry.sentence)
    return head(link.other_type) if is_their_deed else ""
