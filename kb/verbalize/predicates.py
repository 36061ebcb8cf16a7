"""What a link says of the things that it describes. Direction follows from the entry, whichever end they are at."""

from typing import Protocol

from . import values, words
from .descriptions import Link, Things
from .english import conjugate, head, indefinite, is_among, is_person, plural, plural_verb
from .roles import is_one_of_many, naming_role, peer_of, shared_noun
from .sentences import Sentence, be_before, from_predicate, joined
from .styles import Style


class NounPhrases(Protocol):
    """Words the sets that a predicate mentions."""

    style: Style

    def phrase(self, things: Things) -> str: ...

    def other(self, link: Link, *, definite: bool = False, as_owner: bool = False) -> str: ...

    def relative(self, things: Things, noun: str, *, many: bool = False) -> str: ...


def predicate_of(link: Link, noun: str, nouns: NounPhrases, *, many: bool) -> str:
    """As in "reports to Bob", for things that are called `noun`. Empty if English has no such wording."""
    said = _affirmed(link, noun, nouns, many)
    if not link.is_negated or not said:
        return said
    verb = from_predicate(_affirmed(link, noun, nouns, False))
    return from_predicate(said).with_verb(verb.verb).predicate(many=many, negated=True)


def _affirmed(link: Link, noun: str, nouns: NounPhrases, many: bool) -> str:
    sentence = link.sentence
    if link.truth is not None:
        return sentence.predicate(many=many, negated=not link.truth)
    if link.end == "s" and (link.leads or link.other_role) and not link.counts:
        if link.ranking:
            return values.ranked(link, many=many)
        if link.value_type:
            return values.valued(link, nouns.phrase(link.other), nouns.style, many=many)
    peer = peer_of(link)
    if peer and shared_noun(link):
        return _sharing(link, nouns.other(peer), many)
    if link.leads and sentence.role:
        return _being(link, nouns, many)
    if link.leads:
        return sentence.predicate(nouns.other(link), many=many)
    if sentence.role:
        return _having(link, noun, nouns, many)
    if sentence.turned and sentence.is_copula:
        return sentence.turned.predicate(nouns.other(link), many=many)
    if link.role:
        return _being(link, nouns, many)
    return sentence.turned.predicate(nouns.other(link), many=many) if sentence.turned else ""


def _sharing(link: Link, peer: str, many: bool) -> str:
    """As in "has the same genre as Ran", "shares a part with M5" and "is in the same country as Lima"."""
    noun = shared_noun(link)
    if _has_several(link):
        return f"{'share' if many else 'shares'} {indefinite(noun)} with {peer}"
    if link.other_role:
        return f"{_has(many)} the same {noun} as {peer}"
    sentence = link.sentence if link.leads else link.sentence.turned or link.sentence
    return sentence.predicate(f"the same {noun} as {peer}", many=many)


def _being(link: Link, nouns: NounPhrases, many: bool) -> str:
    """As in "is the capital of Peru", or "designed the Mini" for a designer."""
    deed = words.DOERS.get(link.role)
    if deed and (link.counts or not link.ranking):
        active = Sentence(link.end, conjugate(deed, "VBD" if be_before(deed) == "was" else "VBZ"))
        return active.predicate(nouns.other(link), many=many)
    verb = "was" if link.leads and link.sentence.verb == "was" else "is"
    owner = nouns.other(link, as_owner=not link.other.is_empty and not link.counts)
    if many:
        return f"{plural_verb(verb)} {plural(link.role)} of {owner}"
    return f"{verb} {indefinite(link.role) if is_one_of_many(link) else f'the {link.role}'} of {owner}"


def _having(link: Link, noun: str, nouns: NounPhrases, many: bool) -> str:
    """As in "has Bob as their manager", "has the part M5", "has an engine that..." and "was designed by Ada"."""
    role = link.other_role
    other = link.other
    has = _has(many)
    is_just_the_role = other.is_plain and (not other.classes or head(other.classes[0]) == head(role))
    if link.counts and is_just_the_role:
        return joined(
            has, values.quantity(link), values.counted_noun(link, role), nouns.relative(other, role, many=True)
        )
    if other.is_empty and not link.comparison and not link.ranking:
        return f"{has} {indefinite(role)}"
    deed = words.DOERS.get(role)
    if deed:
        return Sentence(link.end, be_before(deed), f"{deed} by").predicate(nouns.other(link), many=many)
    if other.links and is_just_the_role and not naming_role(other) and not link.comparison:
        article = f"the {role}" if other.is_ranked else indefinite(role)
        return f"{has} {article} {nouns.relative(other, role)}"
    is_single_name = other.is_named and not other.is_several and not link.comparison
    if is_single_name and is_among(role, words.GROUPS) and not role.startswith("parent") and not _has_several(link):
        return joined("belong" if many else "belongs", "to", with_noun(role, other, nouns))
    is_bare = nouns.style.having == "bare" or (_has_several(link) and not is_person(role))
    if other.is_named and is_bare and not link.comparison:
        return f"{has} the {plural(role) if other.is_several else role} {other.names}"
    own = "their" if many or is_person(noun) else "its"
    if other.is_several or link.counts:
        return f"{has} {nouns.other(link)} as {own} {plural(role)}"
    return f"{has} {nouns.other(link)} as {indefinite(role) if _has_several(link) else f'{own} {role}'}"


def with_noun(noun: str, named: Things, nouns: NounPhrases) -> str:
    """As in "the engine Unreal". A name that says what it is needs no noun."""
    if head(noun).lower() in named.mentions[0].name.lower():
        return nouns.phrase(named)
    return f"the {plural(noun) if named.is_several else noun} {named.names}"


def _has_several(link: Link) -> bool:
    return bool(link.sentence.role) and not link.leads and link.sentence.before.startswith(("a ", "an "))


def _has(many: bool) -> str:
    return "have" if many else "has"
