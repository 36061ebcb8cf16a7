"""Sets as a question describes them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from .english import conjugate, lemmas
from .lexicon.entries import VALUE_TYPES, Entry
from .sentences import End, Sentence, opposite
from .words import DOERS

_DOER_OF = {deed: doer for doer, deed in reversed(DOERS.items())}


class Mention(NamedTuple):
    """An entity or a literal, by what a question calls it. Only a literal has a `value`."""

    name: str
    value: str = ""


@dataclass(frozen=True, eq=False)
class Link:
    """What a relation says of some things.

    Args:
        id: The relation, or the path through a record.
        entry: How it is said.
        end: Where the described things stand in it.
        other: What stands at the other end.
        value_type: The type of that, if it is a literal or is ordered.
        comparison: `lt`, `le`, `gt`, `ge`, `ne` or `eq`; `contains`, `starts` or `ends` for a text; or `during`, which
            only says when the rest held.
        ranking: `ARGMAX` or `ARGMIN`, if the things are ranked by the other end.
        ranks: Whether it has a ranking, or is the way to one.
        qualifiers: What else is said of the record that the link passes through.
        counts: Whether the ranking or comparison is of how many things stand at the other end.
        bound: The number that such a count is compared with, or how many things a ranking keeps, if not one.
        is_negated: Whether the things are those of which it does not hold.
        is_repeated: Whether it may be followed any number of times.
    """

    id: str
    entry: Entry
    end: End
    other: Things
    value_type: str = ""
    comparison: str = ""
    ranking: str = ""
    ranks: bool = False
    qualifiers: tuple[Link, ...] = ()
    counts: bool = False
    bound: Things | None = None
    is_negated: bool = False
    is_repeated: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether it has no operator."""
        return not (self.comparison or self.ranking or self.ranks or self.is_negated)

    @property
    def is_plural(self) -> bool:
        """Whether the other end takes a plural verb."""
        is_one = self.bound is not None and not self.ranking and self.bound.names == "1"
        if self.counts:
            return not is_one
        return self.other.is_several or self.other.is_many or bool(self.other.top)

    @property
    def is_many(self) -> bool:
        """Whether its entry says that several things are likely to fit it."""
        is_many_end = self.entry.several in ("both", "subjects" if self.end == "s" else "objects")
        has_many_others = self.other.is_many or self.other.conjunction == "or" or self.comparison or self.is_negated
        return is_many_end or (bool(self.entry.several) and bool(has_many_others))

    @cached_property
    def sentence(self) -> Sentence:
        """The entry's, in the present if the link holds now."""
        sentence = self.entry.parsed
        is_current = any(mention.value.upper() == "NOW" for each in self.qualifiers for mention in each.other.mentions)
        return replace(sentence, verb=conjugate(sentence.verb, "VBZ")) if is_current else sentence

    @property
    def role(self) -> str:
        """What the described things are of the other end."""
        return self.entry.role(self.end) or ("" if self.own_type not in ("", "person") else _doer(self.entry, self.end))

    @property
    def other_role(self) -> str:
        return self.entry.role(opposite(self.end))

    @property
    def own_type(self) -> str:
        return _as_noun(self.entry.type(self.end))

    @property
    def other_type(self) -> str:
        return _as_noun(self.entry.type(opposite(self.end)))

    @property
    def leads(self) -> bool:
        """Whether the described things are the grammatical subject of the entry's sentence."""
        return self.entry.parsed.first == self.end

    @property
    def truth(self) -> bool | None:
        """The value of a boolean that is said by affirming or denying its sentence."""
        if self.entry.parsed.is_binary or not self.other.mentions:
            return None
        return self.other.mentions[0].value.lower() in ("true", "1")


@dataclass(frozen=True, eq=False)
class Things:
    """A set: "film", which "was directed by Ozu".

    Args:
        classes: Nouns for what its members are.
        mentions: Its names, if it is given by name. A link holds for each of them.
        links: What is said of its members.
        also: Other sets that they belong to, and that cannot be merged with this one.
        is_count: Whether it stands for the number of its members.
        conjunction: With "or", a link holds for any of its names.
        choices: For each of these, its members are in one of the alternatives.
        excluded: Sets that its members are not in.
        aggregate: `SUM`, `AVG`, `MIN` or `MAX`, if it stands for that of the values which its one link leads to.
        is_ask: Whether it stands for "has it any member?".
        is_statement: Whether it stands for the fact that its link holds of the set in `also`.
        is_column: Whether it is anything at all, which another column of the query asks for.
        columns: What else the query asks for.
    """

    classes: tuple[str, ...] = ()
    mentions: tuple[Mention, ...] = ()
    links: tuple[Link, ...] = ()
    also: tuple[Things, ...] = ()
    is_count: bool = False
    conjunction: str = "and"
    choices: tuple[tuple[Things, ...], ...] = ()
    excluded: tuple[Things, ...] = ()
    aggregate: str = ""
    is_ask: bool = False
    is_statement: bool = False
    is_column: bool = False
    columns: tuple[Things, ...] = ()

    @property
    def is_plain(self) -> bool:
        """Whether its classes and links say all."""
        return not (self.mentions or self.also or self.choices or self.excluded or self.is_count or self.aggregate)

    @property
    def is_empty(self) -> bool:
        return self.is_plain and not self.classes and not self.links

    @property
    def is_named(self) -> bool:
        is_narrowed = self.classes or self.links or self.also or self.choices or self.excluded
        return bool(self.mentions) and not is_narrowed and not self.is_count

    @property
    def is_several(self) -> bool:
        return len(self.mentions) > 1 and self.conjunction == "and"

    @property
    def is_many(self) -> bool:
        """Whether it is known to be likely to have several members."""
        is_described = bool(self.links) and not (self.also or self.is_count or self.aggregate or self.is_ranked)
        return is_described and all(link.is_many for link in self.links)

    @property
    def names(self) -> str:
        return f" {self.conjunction} ".join(mention.name for mention in self.mentions)

    @property
    def top(self) -> str:
        """How many members its ranking keeps, if more than one."""
        return next((link.bound.names for link in self.links if link.ranks and link.bound), "")

    @property
    def is_ranked(self) -> bool:
        return any(link.ranks for link in self.links)

    @property
    def noun(self) -> str:
        """Its class, or else the type that its relations give it."""
        return next(filter(None, (*self.classes, *(link.own_type for link in self.links))), "") or self._shared_word

    @property
    def _shared_word(self) -> str:
        """What has a "contract player" and a "contract club" is a contract."""
        firsts = [link.other_role.partition(" ")[0] for link in self.links if " " in link.other_role]
        is_shared = len(firsts) == len(self.links) > 1 and len(set(firsts)) == 1
        return firsts[0] if is_shared and set(lemmas(firsts[0])) <= {"NOUN", "VERB"} else ""

    @cached_property
    def all_links(self) -> list[Link]:
        """Its links and those of every set that they mention, outermost first."""
        return [link for each in self.walk() for own in each.links for link in _with_qualifiers(own)]

    def walk(self) -> Iterator[Things]:
        """This set, and every one in its description."""
        yield self
        for link in self.links:
            for each in _with_qualifiers(link):
                yield from each.other.walk()
                if each.bound:
                    yield each.bound
        for things in (*self.also, *self.excluded, *itertools.chain(*self.choices), *self.columns):
            yield from things.walk()

    @property
    def entries(self) -> dict[str, Entry]:
        """The entries that its wording rests on."""
        return {link.id: link.entry for link in self.all_links if link.comparison != "during"}


def _with_qualifiers(link: Link) -> Iterator[Link]:
    yield link
    for qualifier in link.qualifiers:
        yield from _with_qualifiers(qualifier)


def _doer(entry: Entry, end: End) -> str:
    """The "creator" of what "was created by" that end."""
    sentence = entry.parsed
    passive = sentence if sentence.is_copula else sentence.turned
    if not passive or not passive.turned or passive.first == end:
        return ""
    return _DOER_OF.get(passive.before.removesuffix(" by"), "")


def _as_noun(type: str) -> str:
    return "" if type in VALUE_TYPES or type == "thing" else type
