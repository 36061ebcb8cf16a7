"""The lexicon, which decides once how each relation and class is said."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ....errors import UnusableRow
from ...forms.ast import Form
from ...forms.ids import canonical, domain_of, schema_words
from ..english import singular, stems
from .entries import Entry
from .labels import ENTITY, normalised, without_remark
from .rules import guess, implied_types

__all__ = ["BUILT_IN", "Entry", "Lexicon"]

_BUILT_IN_CONFIDENCE = 0.95


class Lexicon:
    """Looks in the user's entries, the built-in ones and the learned ones, in that order, and else guesses by rule.

    Args:
        own: The user's entries, by id. One without a sentence only overrides the fields that it has.
        learned: Entries from labelled questions or from a model. One without a sentence holds what a graph shows.
    """

    def __init__(self, own: Mapping[str, Entry] | None = None, learned: Mapping[str, Entry] | None = None) -> None:
        self.own = {_key(id): entry for id, entry in (own or {}).items()}
        self.learned = {_key(id): entry for id, entry in (learned or {}).items()}
        self._looked_up = lru_cache(maxsize=16384)(self._look_up)

    def entry(self, form: Form, id: str, value_type: str = "") -> Entry:
        """A relation's entry. `value_type` is the type of the literal that the form gives it, if any."""
        domain = domain_of(id)
        subject_type = self.noun(form, domain) if domain else ""
        return self._looked_up(id, form.given_name(id), subject_type, value_type)

    def listed(self, id: str) -> Entry | None:
        """The entry for a relation or a path, if one is written down."""
        key = _key(id)
        return self.own.get(key) or _built_in(key) or self.learned.get(key)

    def is_own(self, id: str) -> bool:
        return _key(id) in self.own

    def noun(self, form: Form, id: str) -> str:
        """What a member of a class is called."""
        listed = self.listed(id)
        if listed and listed.noun:
            return listed.noun if listed.source in ("user", "built-in") else _class_noun(id, listed.noun)
        return _class_noun(id, form.given_name(id))

    def _look_up(self, id: str, name: str, subject_type: str, value_type: str) -> Entry:
        key = _key(id)
        own = self.own.get(key, Entry())
        learned = self.learned.get(key, Entry())
        built_in = _built_in(key)
        if not built_in or (name and "://" not in key and not _could_be_called(built_in, name)):
            # Another Wikibase has other properties under the same ids.
            built_in = Entry()
        words = own.label or built_in.label or name or learned.label or schema_words(id)
        # Wikidata writes a capital only in a name.
        label = normalised(words, keep_case=bool(re.fullmatch(r"P\d+", key)))
        found = next((entry for entry in (built_in, learned) if entry.sentence), None)
        if not found and label:
            found = guess(label, subject_type, own.value_type or learned.value_type or value_type or _entities(learned))
        if own.sentence and (not found or found.sentence != own.sentence):
            found = _replaced(found, own)
        if not found:
            raise _nameless("relation", id)
        fields = found.model_dump() | {"label": label, "qualifier": built_in.qualifier or found.qualifier}
        if not learned.sentence:
            fields |= _shown_by_graph(learned, found)
        fields["subject_type"] = fields["subject_type"] or subject_type
        if own.sentence:
            fields |= {"source": own.source, "confidence": own.confidence}
        return Entry.model_validate(fields | own.model_dump(exclude_defaults=True))

    def __deepcopy__(self, memo: dict[int, object]) -> Lexicon:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self.own, self.learned)


BUILT_IN = Lexicon()
"""The lexicon of a program that has learned nothing."""


def _replaced(found: Entry | None, own: Entry) -> Entry:
    """What still holds under another sentence. The other fields went with the one that the user replaced."""
    types = implied_types(own.parsed)
    value_type = found.value_type if found and found.value_type != "boolean" else ""
    return Entry(subject_type=types.get("s", ""), object_type=value_type or types.get("o", ""))


def _entities(hints: Entry) -> str:
    return ENTITY if hints.object_type else ""


def _shown_by_graph(hints: Entry, found: Entry) -> dict[str, Any]:
    """The types that a graph shows are surer than any guessed ones. A value's type has already shaped the sentence."""
    shown: dict[str, Any] = hints.model_dump(include={"description", "several"}, exclude_defaults=True)
    if hints.label and found.is_guess:
        shown["source"] = "graph"
    if hints.subject_type:
        shown["subject_type"] = _class_noun("", hints.subject_type)
    if hints.object_type and not (found.value_type or hints.value_type):
        shown["object_type"] = _class_noun("", hints.object_type)
    return shown


@lru_cache(maxsize=65536)
def _key(id: str) -> str:
    """A path has several ids, each with `^` before it if it is followed backwards."""
    return " ".join("^" * step.startswith("^") + canonical(step.removeprefix("^")) for step in id.split())


@cache
def _built_in_tables() -> dict[str, dict[str, Any]]:
    tables = {}
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        tables |= tomllib.loads(file.read_text("utf-8"))
    return tables


@lru_cache(maxsize=16384)
def _built_in(key: str) -> Entry | None:
    table = _built_in_tables().get(key)
    return Entry(**table, source="built-in", confidence=_BUILT_IN_CONFIDENCE) if table else None


def _could_be_called(entry: Entry, name: str) -> bool:
    said = " ".join([entry.label, entry.sentence, entry.subject_noun, entry.object_noun, *entry.also])
    return not entry.sentence or not stems(name) or not stems(name).isdisjoint(stems(said))


@lru_cache(maxsize=16384)
def _class_noun(id: str, name: str) -> str:
    words = name or schema_words(id)
    if not words:
        raise _nameless("class", id)
    return singular(without_remark(normalised(words)))


def _nameless(kind: str, id: str) -> UnusableRow:
    return UnusableRow(f"the {kind} {id} has no name; give it one in `names`, or an entry in the lexicon")
