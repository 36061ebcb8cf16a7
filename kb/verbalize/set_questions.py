"""Questions for the members of a set, or for their number."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from . import words
from .descriptions import Link, Things
from .english import countable, head, is_among, is_noun, is_person, is_plural, plural, stems
from .phrases import Wording, shortened
from .question_words import expects_several, is_about_people, wh_phrase
from .roles import has_gap, in_reading_order, is_one_of_many, naming_role, role_noun
from .sentences import joined

_OPENS_A_CLAUSE = words.word_set("not that who with whose or")


def which(asked: Things, wording: Wording) -> Iterator[str]:
    """Every question for a set's members, best first."""
    if asked.is_plain and not asked.links and len(asked.classes) < 2:
        yield f"{wording.style.wh} {plural(asked.noun or 'thing')} are there"
        return
    if asked.is_named:
        yield f"what {'are' if asked.is_several else 'is'} {wording.phrase(asked)}"
        return
    if _leaves_out_its_own_name(asked):
        # "Which other films have the same genre as Ran".
        others = replace(asked, excluded=(), classes=(f"other {asked.noun or 'thing'}", *asked.classes[1:]))
        body = _body(others, wording, many=True)
        if body:
            yield joined(wording.style.wh, plural(others.noun), *body)
    if wording.style.owners == "terse":
        yield from _terse_chain(asked)
    if len(asked.links) == 1 and asked.is_plain and len(asked.classes) < 2 and not asked.top:
        yield from _about_one_link(asked, asked.links[0], wording)
    role = naming_role(asked)
    if role and role.sentence.role and len(asked.links) > 1 and not asked.classes:
        # "Which children of Ada were born in Paris", since a clause after "Ada" would seem to be about her.
        as_class = replace(asked, classes=(role.role,))
        body = _body(as_class, wording, many=is_one_of_many(role))
        if body:
            yield joined(wh_phrase(as_class, wording.style, many=is_one_of_many(role), is_modified=True), *body)
    many = expects_several(asked, wording.style)
    yield from _among(asked, wording)
    body = _body(asked, wording, many=many)
    if body:
        yield joined(wh_phrase(asked, wording.style, many=many, is_modified=bool(body[0])), *body)
    noun = asked.noun or "thing"
    wh = "who" if is_person(noun) else "what"
    yield (
        f"{wh} are {wording.phrase(asked)}" if asked.top else joined(wh, "is the", noun, wording.relative(asked, noun))
    )


def _leaves_out_its_own_name(asked: Things) -> bool:
    if len(asked.excluded) != 1 or not asked.excluded[0].is_named:
        return False
    named = [each.mentions for link in asked.links for each in link.other.walk() if each.mentions]
    return named == [asked.excluded[0].mentions]


def _among(asked: Things, wording: Wording) -> Iterator[str]:
    """As in "of the firms in Peru, which made the car with the lowest price", where not every car is ranked."""
    *scope, last = asked.links or [None]
    if not last or not scope or not last.ranks or (last.ranking and asked.noun) or asked.top:
        return
    clause = wording.inverted(last) if has_gap(last) else wording.predicate(last, asked.noun)
    kind = "person" if is_about_people(asked) else ""
    among = wording.counted(replace(asked, links=tuple(scope)), kind)
    yield f"of the {among}, {'who' if kind else 'which one'} {clause}"


def _terse_chain(asked: Things) -> Iterator[str]:
    """The question for a form that only follows two or more nouns from a name."""
    nouns = []
    things = asked
    while len(things.links) == 1 and things.is_plain and not things.classes:
        [link] = things.links
        noun = _noun_label(link)
        if not noun or not link.is_plain or link.qualifiers or link.is_repeated:
            return
        nouns.append(noun)
        things = link.other
    if len(nouns) > 1 and things.is_named and len(things.mentions) == 1:
        yield "what is the " + " of ".join([*nouns[:-1], f"{things.mentions[0].name}'s {nouns[-1]}"])


def _noun_label(link: Link) -> str:
    label = link.entry.label
    if link.end == "s" or link.entry.source == "user" or not label:
        return link.role
    names_objects = head(label) in (head(link.role), head(link.own_type)) or link.entry.value_type == "class"
    return label if names_objects and label.split()[-1] not in words.PREPOSITIONS else link.role


def _about_one_link(asked: Things, link: Link, wording: Wording) -> Iterator[str]:
    """The questions that only a set with one link allows."""
    sentence = link.sentence
    value_type = link.entry.value_type if link.end == "o" else ""
    if has_gap(link) and not asked.classes and not link.is_negated:
        if value_type == "boolean" and not sentence.is_binary:
            yield wording.inverted(link)
        elif value_type == "class":
            yield f"what kind of thing is {wording.phrase(link.other, definite=True)}"
        elif value_type == "date" and sentence.preposition in ("on", "in", "at"):
            yield f"when {wording.inverted(link, sentence.leading_to(''))}"
        elif value_type == "number" and is_plural(sentence.after):
            yield f"how many {sentence.after} {wording.inverted(link, replace(sentence, after=''))}"
        elif value_type == "number" and not link.role and not sentence.before:
            yield f"how much {wording.inverted(link)}"
        elif is_among(link.own_type, words.PLACES) and sentence.preposition in ("in", "at"):
            yield f"where {wording.inverted(link, sentence.leading_to(''))}"
    if (
        link.leads
        and sentence.is_copula
        and sentence.turned
        and not asked.noun
        and link.other.is_named
        and link.is_plain
    ):
        # "What did Ada write".
        wh = wh_phrase(asked, wording.style, many=False, is_modified=False)
        yield joined(wh, wording.inverted(link, sentence.turned))
    if naming_role(asked) and _reads_best_by_role(asked, link):
        yield _by_role(asked, link, wording)
    yield from _name_first(asked, link, wording)
    if has_gap(link) and link.other.links and sentence.before in words.PREPOSITIONS and asked.noun and link.is_plain:
        # "In which country is the city that...", since a preposition would be lost after a long subject.
        noun = plural(asked.noun) if asked.is_many else asked.noun
        yield joined(sentence.before, wording.style.wh, noun, wording.inverted(link, sentence.leading_to("")))


def _name_first(asked: Things, link: Link, wording: Wording) -> Iterator[str]:
    """As in "whose guardian is Ada", "what is Lima the capital of" and "Lima is the capital of which country"."""
    sentence = link.sentence
    is_one_name = link.other.is_named and not link.other.is_several and link.is_plain and not wording.qualifiers(link)
    if not sentence.role or link.leads or not is_one_name or link.other_role in words.DOERS:
        return
    name = wording.phrase(link.other)
    if not asked.classes and asked.noun in ("", "person") and not link.value_type:
        is_personal = is_person(sentence.role) and (asked.noun or sentence.role in words.PERSONAL)
        if is_personal:
            yield f"whose {sentence.role} is {name}"
        elif not asked.noun:
            yield f"what {sentence.inverted(name)}"
    if wording.style.having == "fronted" and asked.noun:
        yield joined(name, sentence.predicate(f"{wording.style.wh} {asked.noun}"))


def _reads_best_by_role(asked: Things, link: Link) -> bool:
    """As "who is the manager of Ada" does, while "who directed Ran" and "which country is Paris in" need no role."""
    if link.role in words.DOERS:
        return bool(link.sentence.role) and not asked.classes
    return bool(link.sentence.role) or (not link.leads and _strands_badly(link))


def _strands_badly(link: Link) -> bool:
    """As "which occupation does Ada work as" does."""
    sentence = link.sentence
    return is_person(link.role) or bool(link.entry.value_type) or sentence.preposition == "as" or bool(sentence.after)


def _by_role(asked: Things, role: Link, wording: Wording) -> str:
    """As in "what is the capital of Peru" and "who are the children of Ada"."""
    noun = role_noun(asked, role)
    wh = "who" if is_person(noun) or is_person(role.own_type) else "what"
    many = asked.is_many if role.entry.several else is_one_of_many(role)
    unit = f"in {role.entry.unit}" if role.entry.unit and role.end == "o" else ""
    if role.other.is_named:
        phrase = joined(wording.role_phrase(role, f"the {plural(noun) if many else noun}"), unit)
    else:
        phrase = wording.role_phrase(role, joined("the", plural(noun) if many else noun, unit))
    return joined(wh, "are" if many else "is", phrase)


def how_many(asked: Things, wording: Wording) -> Iterator[str]:
    """As in "how many films were directed by Ozu" and "how many children does Ada have"."""
    counted = replace(asked, is_count=False)
    role = naming_role(counted)
    if (
        role
        and len(asked.links) == 1
        and not wording.qualifiers(role)
        and not role.other.is_empty
        and (role.sentence.role or not asked.noun)
    ):
        owner = wording.phrase(role.other, role.other_type, definite=True)
        verb = "do" if role.is_plural else "does"
        yield f"how many {plural(role_noun(counted, role))} {verb} {owner} have"
    noun = plural(countable(asked.noun or "thing"))
    body = _body(counted, wording, many=True)
    if body:
        yield joined("how many", noun, *body)
    yield joined("how many", noun, "are there", wording.relative(counted, asked.noun, many=True))
    yield f"what is the number of {wording.counted(counted)}"


def _body(asked: Things, wording: Wording, *, many: bool) -> tuple[str, str] | None:
    """What follows the asked noun: its modifiers, and the main clause. None if no link can be that clause."""
    links = in_reading_order([link for link in asked.links if link.comparison != "during"])
    noun = asked.noun
    extras = wording.memberships(asked, noun, many=many)
    if not (links or extras) or asked.also or asked.mentions:
        return None
    if asked.is_ranked and not links[-1].ranks:
        return None
    role = next((link for link in links if _is_the_class(asked, link)), None)
    if role and len(links) > 1:
        # "Which time units of the SI have...".
        rest = _body(replace(asked, links=tuple(link for link in asked.links if link is not role)), wording, many=many)
        if rest:
            return joined("of", wording.phrase(role.other), rest[0]), rest[1]
    gaps = [link for link in links if has_gap(link) or not wording.predicate(link, noun)]
    main = links[-1:] if asked.is_ranked else gaps[-1:]
    if main:
        rest = replace(asked, links=tuple(link for link in links if link is not main[0]))
        if not asked.is_ranked and not all(link.other.is_named for link in rest.links):
            return None
        clause = wording.inverted(main[0]) if main[0] in gaps else wording.predicate(main[0], noun, many=many)
        return wording.relative(rest, noun, many=many), joined(clause, *wording.periods(asked))
    predicates = [*(_without_echo(wording.predicate(link, noun, many=many), noun) for link in links), *extras]
    modifier = ""
    if noun and len(links) > 1 and shortened(predicates[0]).startswith(("in ", "from ", "at ", "on ")):
        # "Which cities in France have a port".
        modifier = shortened(predicates.pop(0)) if links[0].other.is_named else ""
    return modifier, joined(_coordinated(predicates), *wording.periods(asked))


def _without_echo(predicate: str, noun: str) -> str:
    """As in "which vaccines are [vaccines] for flu"."""
    return re.sub(
        rf"^(is|are) (?:an? )?(?:{re.escape(plural(noun))}|{re.escape(noun)}) for ", r"\1 there for ", predicate
    )


def _is_the_class(asked: Things, link: Link) -> bool:
    """Whether the link only says whose the things are, as their class is its role."""
    is_plain = link.other.is_named and link.is_plain and not link.qualifiers and not link.is_repeated
    return is_plain and bool(asked.classes and link.role) and stems(link.role) <= stems(asked.classes[0])


def _coordinated(predicates: list[str]) -> str:
    """As in "were directed by Ozu and released in 1953", with an auxiliary that repeats said once."""
    parts = predicates[:1]
    for before, predicate in itertools.pairwise(predicates):
        verb, _, rest = predicate.partition(" ")
        is_auxiliary = verb in ("is", "are", "was", "were", "has", "have")
        has_like_object = rest.startswith("the ") and before.startswith(f"{verb} the ")
        repeats = has_like_object or (is_auxiliary and before.startswith(f"{verb} "))
        is_safe = len(predicates) == 2 and not _OPENS_A_CLAUSE.intersection([*before.split(), rest.partition(" ")[0]])
        # "Are governed by law and attachments of" would join the wrong things.
        is_parallel = verb in ("has", "have") or not is_auxiliary or not is_noun(rest.partition(" ")[0])
        parts.append(rest if repeats and is_safe and is_parallel else predicate)
    return " and ".join(parts)
