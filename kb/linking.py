"""Giving a label the right id, or none."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

from .labels import fold, label_key
from .verbalize.english import stems
from .verbalize.words import FUNCTION_WORDS, PREPOSITIONS

_NOT_AN_ENTITY = re.compile(r"disambiguation page|wikimedia|family name|given name|scientific article", re.I)
_QUALIFIED = re.compile(r"(.+?)(?:, (.+)| \((.+)\))")
_PROMINENCE = 100
_SETTLEMENTS = frozenset(["city", "town", "village"])
_PHRASE_BREAK = re.compile(r"[,;()]|\b(?:in|of|from|and)\b")


class Entity(NamedTuple):
    """A label, with its id if it has one."""

    label: str
    id: str = ""

    @property
    def key(self) -> str:
        return self.id or label_key(self.label)


@dataclass(frozen=True)
class Hit:
    """One search result. `matched` is the label or alias that the search text matched."""

    id: str
    label: str = ""
    description: str = ""
    matched: str = ""


class Search(Protocol):
    """A knowledge base that can be searched by label."""

    def search(self, label: str) -> Sequence[Hit]: ...


class Linker:
    """Links one relation's labels: by the user's own table, then known objects, then a given id or a search.

    Args:
        known: The relation's known objects.
        own: The user's ids, by `label_key`.
        elsewhere: Other relations' objects of the same kind, by `label_key`.
        question: For a relation with a closed set of objects, its question, whose words an answer may leave out.
        object_types: What kind of thing an object is.
        search: Where other labels are looked up.
    """

    def __init__(
        self,
        known: Iterable[Entity],
        *,
        own: Mapping[str, str],
        elsewhere: Mapping[str, Entity],
        question: str = "",
        object_types: Sequence[str] = (),
        search: Search | None = None,
    ) -> None:
        known = list(known)
        self._known = by_label(known)
        self._by_id = {entity.id: entity for entity in reversed(known) if entity.id}
        self._own = own
        self._elsewhere = elsewhere
        self._implied = stems(question)
        self._search = search
        self._types = [fold(kind) for kind in object_types]
        self.link = lru_cache(maxsize=20_000)(self._link)

    def _link(self, label: str, given_id: str = "") -> Entity:
        """The object under its known spelling, if it has one."""
        own_id = self._own.get(label_key(label))
        if own_id or given_id in self._by_id:
            return self._entity(label, own_id or given_id)
        known = other_spelling(label, self._known, self._types) or self._completed(label)
        if known:
            label = known.label
        other = known if known and known.id else other_spelling(label, self._elsewhere, self._types)
        id = self._own.get(label_key(label)) or (other and other.id) or given_id or self._searched(label)
        return self._entity(label, id)

    def _entity(self, label: str, id: str) -> Entity:
        return self._by_id.get(id) or Entity(label, id)

    def _completed(self, label: str) -> Entity | None:
        """The one known object that the label names apart from the question's words: "Physics" for that Nobel Prize."""
        words = self._own_words(label) if self._implied else None
        fitting = {entity for entity in self._known.values() if words and self._own_words(entity.label) == words}
        return fitting.pop() if len(fitting) == 1 else None

    def _own_words(self, label: str) -> list[str]:
        # "A" is a function word, and also tells one hepatitis from another.
        words = [word for word in label_key(label).split() if word not in PREPOSITIONS]
        return [word for word in words if word in FUNCTION_WORDS or not stems(word) or not stems(word) <= self._implied]

    def _searched(self, label: str) -> str:
        if self._search is None:
            return ""
        hits = self._fitting_hits(self._search, label)
        name, qualifier = qualified(label)
        if qualifier and not hits:
            # "Paris, Texas" is a Paris only if its description says Texas.
            named = self._fitting_hits(self._search, name)
            hits = [hit for hit in named if _phrases(qualifier) <= _phrases(hit.description)]
        return _unambiguous([hit for hit in hits if hit.id in self._by_id] or hits)

    def _fitting_hits(self, search: Search, label: str) -> list[Hit]:
        """Hits with this very name, and not of another kind than the relation's objects."""
        names = set(_spellings(label, self._types))
        return [
            hit
            for hit in search.search(label)
            if not names.isdisjoint([label_key(hit.label), label_key(hit.matched)]) and self._may_be_object(hit)
        ]

    def _may_be_object(self, hit: Hit) -> bool:
        if _NOT_AN_ENTITY.search(hit.description):
            return False
        if not self._types or not hit.description or hit.id in self._by_id:
            return True
        # A "town on the river Jordan" is no river.
        head = " ".join(itertools.takewhile(lambda word: word not in PREPOSITIONS, fold(hit.description).split()))
        return any(f" {kind} " in f" {head} " for kind in self._types)


def by_label(entities: Iterable[Entity]) -> dict[str, Entity]:
    """The entities by `label_key`. A label that several ids share is given none."""
    namesakes: dict[str, list[Entity]] = defaultdict(list)
    for entity in entities:
        namesakes[label_key(entity.label)].append(entity)
    found = {}
    for key, group in namesakes.items():
        ids = {entity.id for entity in group if entity.id}
        found[key] = Entity(group[0].label, ids.pop() if len(ids) == 1 else "")
    return found


def qualified(label: str) -> tuple[str, str]:
    """A name, and the region after its comma or the remark in its brackets."""
    parts = _QUALIFIED.fullmatch(label)
    return (parts[1], parts[2] or parts[3]) if parts else (label, "")


def other_spelling(label: str, entities: Mapping[str, Entity], types: Sequence[str]) -> Entity | None:
    """The entity, among those keyed by `label_key`, that the label names as it is, in the plural, or by its type."""
    return next((entities[key] for key in _spellings(label, types) if key in entities), None)


def _spellings(label: str, types: Sequence[str]) -> list[str]:
    key = label_key(label)
    keys = [key, key.removesuffix("s") if label.islower() else key]
    # Kansas City is not Kansas, nor Quebec City Quebec.
    for kind in types if _SETTLEMENTS.isdisjoint(types) else ():
        keys += [f"{key} {kind}", key.removesuffix(f" {kind}"), key.removeprefix(f"{kind} of ")]
    return keys


def _phrases(text: str) -> set[str]:
    """Whole ones, so that West Virginia does not hold Virginia."""
    return {fold(phrase) for phrase in _PHRASE_BREAK.split(text)} - {""}


def _unambiguous(hits: Sequence[Hit]) -> str:
    """The id of the only hit, or of the first where it is by far the best known.

    Wikidata numbered its best-known items first, so Paris is Q90, and its namesakes come thousands of times later.
    """
    if len(hits) <= 1:
        return hits[0].id if hits else ""
    if not all(re.fullmatch(r"Q\d+", hit.id) for hit in hits):
        return ""
    first, *others = (int(hit.id[1:]) for hit in hits)
    return hits[0].id if first * _PROMINENCE <= min(others) else ""
