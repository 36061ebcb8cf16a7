"""Finding the passages that are about a subject."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...data import DocumentIndex, SearchRetriever
from ...data.documents.passages import Passage, Retriever
from ...data.facts.relations import Relation
from ...kb.linking import qualified
from ...kb.prose import Prose, Stretch
from ...kb.short_names import short_names
from . import hyperparameters as hp

Documents = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Retriever | Callable[[str], Any]


def as_retriever(documents: Documents) -> Retriever:
    if isinstance(documents, Retriever) and not callable(documents):
        return documents
    return SearchRetriever(documents) if callable(documents) else DocumentIndex(documents)


@dataclass(frozen=True)
class Retrieved:
    """A passage, and where it names the subject."""

    passage: Passage
    subject: str

    @cached_property
    def prose(self) -> Prose:
        return Prose(self.passage.text)

    @cached_property
    def mentions(self) -> list[Stretch]:
        return self.prose.mentions(self.subject)

    @cached_property
    def is_headed(self) -> bool:
        """Whether its heading names the subject."""
        return bool(Prose(self.passage.heading).mentions(self.subject))

    @cached_property
    def is_about(self) -> bool:
        """Whether the subject is its topic, so that "she" or "the album" is likely to be the subject."""
        opens = self.passage.start == 0 and any(each.start < hp.OPENING_CHARACTERS for each in self.mentions)
        return opens or self.is_headed


def retrieve(retriever: Retriever, relation: Relation, subject: str) -> list[Retrieved]:
    """The best passages that mention the subject, or those of a document that has its short name for a title."""
    found = _mentioning(retriever, relation, subject)
    if any(each.is_headed for each in found):
        return found[: hp.MOST_PASSAGES]
    for short in short_names(subject):
        titled = {each.passage.document for each in found if Prose(each.passage.heading).mentions(short)}
        again = _mentioning(retriever, relation, short) if titled else []
        found = [each for each in again if each.passage.document in titled] or found
    return found[: hp.MOST_PASSAGES]


def _mentioning(retriever: Retriever, relation: Relation, subject: str) -> list[Retrieved]:
    """Any retriever may return passages about something else, which would only mislead."""
    question = relation.ask(relation.question, subject)
    passages = dict.fromkeys(retriever.retrieve(subject, question, hp.MOST_PASSAGES + hp.SPARE_PASSAGES))
    for name in _names(subject):
        found = (Retrieved(passage, name) for passage in passages)
        mentioning = [each for each in found if each.mentions or each.is_headed]
        if mentioning:
            return mentioning
    return []


def _names(subject: str) -> list[str]:
    """As given, and then as running text has "The Gambia" or "Odessa (album)"."""
    bare = qualified(subject)[0] if subject.endswith(")") else subject
    return list(dict.fromkeys([subject, bare, bare.removeprefix("The ").removeprefix("the ")]))
