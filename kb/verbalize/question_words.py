"""Choosing the words that ask: `who`, `which film` or `which films`."""

from . import words
from .descriptions import Link, Things
from .english import countable, head, infinitive, is_person, plural
from .roles import is_one_of_many
from .sentences import joined
from .styles import Style


def wh_phrase(asked: Things, style: Style, *, many: bool, is_modified: bool) -> str:
    """As in "who", "what" and "which films"."""
    noun = asked.noun
    if asked.top:
        return f"which {asked.top} {plural(countable(noun or 'thing'))}"
    if not is_modified and is_about_people(asked):
        return "who"
    if not noun:
        return "which one" if is_modified else "what"
    return f"{style.wh} {plural(noun) if many else noun}"


def is_about_people(asked: Things) -> bool:
    if asked.classes:
        return asked.classes == ("person",)
    if asked.noun:
        return is_person(asked.noun)
    return any(is_person(link.role) or _is_done_to_people(link) for link in asked.links)


def _is_done_to_people(link: Link) -> bool:
    sentence = link.sentence
    if sentence.is_copula and sentence.turned:
        return link.leads and infinitive(sentence.turned.verb) in words.TO_PEOPLE
    verb = sentence.before.partition(" ")[0] if sentence.is_copula else sentence.verb
    return not link.leads and bool(verb) and joined(infinitive(verb), sentence.preposition) in words.TO_PEOPLE


def expects_several(asked: Things, style: Style) -> bool:
    """Many employees work for one company, but one company has many employees."""
    if asked.top:
        return True
    if asked.links and all(link.entry.several for link in asked.links) and head(asked.noun) not in words.MASS_NOUNS:
        return asked.is_many and bool(asked.noun) and not is_about_people(asked)
    if style.number == "singular" or asked.is_ranked or not asked.noun or is_about_people(asked):
        return False
    if head(asked.noun) in words.MASS_NOUNS:
        return False
    return all(link.comparison or link.is_negated or _is_many_to_one(link) for link in asked.links)


def _is_many_to_one(link: Link) -> bool:
    sentence = link.sentence
    if link.role in words.DOERS or (link.value_type and link.truth is None):
        return False
    if link.role:
        return is_one_of_many(link)
    if sentence.role:
        return sentence.before.startswith("the ")
    is_transitive = not sentence.is_copula and not sentence.preposition and sentence.is_binary
    return link.leads != is_transitive
