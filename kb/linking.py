"""Giving labels their ids."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

from rapidfuzz import fuzz, process

from .labels import fold, label_key

_NOT_AN_ENTITY = re.compile(r"disambiguation page|wikimedia|family name|given name|scientific article", re.I)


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
    """Links one relation's labels: by the user's own table, then known objects, then a given id or a search."""

    def __init__(
        self,
        known: Iterable[tuple[str, Entity]],
        *,
        own: Mapping[str, str],
        elsewhere: Mapping[str, Entity],
        closed: bool = False,
        object_types: Sequence[str] = (),
        search: Search | None = None,
    ) -> None:
        """`known` pairs spellings with objects, commonest first. `own` and `elsewhere` are keyed by `label_key`."""
        self._known: dict[str, Entity] = {}
        for spelling, entity in known:
            self._known.setdefault(label_key(spelling), entity)
        self._by_id = {entity.id: entity for entity in reversed(self._known.values()) if entity.id}
        self._own, self._elsewhere, self._closed, self._search = own, elsewhere, closed, search
        self._types = [fold(kind) for kind in object_types]
        self.link = lru_cache(maxsize=20_000)(self._link)

    def _link(self, label: str, given_id: str = "") -> Entity:
        key = label_key(label)
        if key in self._own:
            return self._by_id.get(self._own[key]) or Entity(label, self._own[key])
        known = self._known.get(key)
        if not known and given_id not in self._by_id:
            known = self._resembling(label, trust_shortening=not given_id)
        if known and known.id:
            return Entity(known.label, self._own.get(label_key(known.label), known.id))
        label = known.label if known else label
        other = other_spelling(label, self._elsewhere, self._types, shorten=False)
        id = self._own.get(label_key(label)) or (other and other.id) or given_id or self._searched(label)
        return self._by_id.get(id) or Entity(label, id)

    def _resembling(self, label: str, *, trust_shortening: bool) -> Entity | None:
        if known := other_spelling(label, self._known, self._types, shorten=trust_shortening or self._closed):
            return known
        if not self._closed:
            return None
        key = label_key(label)
        if near := process.extractOne(key, self._known.keys(), scorer=fuzz.token_sort_ratio, score_cutoff=90):
            return self._known[near[0]]
        # "Physics" is the one Nobel Prize with that word in its name.
        holders = {entity for known, entity in self._known.items() if set(key.split()) <= set(known.split())}
        return holders.pop() if len(holders) == 1 and len(self._known) <= 12 else None

    def _searched(self, label: str) -> str:
        if self._search is None:
            return ""
        for text in dict.fromkeys([label, _shortened(label)]):
            hits = [hit for hit in self._search.search(text) if not _NOT_AN_ENTITY.search(hit.description)]
            if fitting := [hit for hit in hits if any(self._merit(hit, text)[:3])]:
                return max(fitting, key=lambda hit: self._merit(hit, text)).id
        return ""

    def _merit(self, hit: Hit, label: str) -> tuple[bool, ...]:
        """Ties keep the search's own order, which follows popularity."""
        key, description = label_key(label), f" {fold(hit.description)} "
        typed = any(f" {kind} " in description for kind in self._types)
        exact = key in (label_key(hit.label), label_key(hit.matched))
        # A mere prefix match must at least go on with a new word, as "Amazon River" does.
        extends = label_key(hit.label).startswith(f"{key} ")
        return exact, extends and hit.id in self._by_id, extends and typed, hit.id in self._by_id, typed


def _shortened(label: str) -> str:
    """Without a region after a comma, or a remark in brackets."""
    return re.split(r", | \(", label)[0]


def other_spelling(
    label: str, entities: Mapping[str, Entity], types: Sequence[str], *, shorten: bool = True
) -> Entity | None:
    """The entity, among those keyed by `label_key`, that the label names in the plural or with its type or region."""
    key = label_key(label)
    keys = [key, key.removesuffix("s") if label.islower() else key]
    for kind in types:
        keys += [f"{key} {kind}", key.removesuffix(f" {kind}"), key.removeprefix(f"{kind} of ")]
    # "University of California, Davis" is not the University of California.
    if shorten and len((short := _shortened(label)).split()) <= 2:
        keys.append(label_key(short))
    return next((entities[key] for key in keys if key in entities), None)
