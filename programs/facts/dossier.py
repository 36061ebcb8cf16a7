"""What the documents hold about one subject: its passages, and where an object stands in them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, NotRequired, TypedDict

from ...data.facts.relations import Relation
from ...kb.prose import Stretch
from ...kb.verbalize.english import is_person, lemmas
from . import hyperparameters as hp
from .retrieve import Retrieved


class Quote(TypedDict):
    """The document's text from `start` to `end`. Within it, the object is from `object_start` to `object_end`."""

    document: str
    quote: str
    start: int
    end: int
    object_start: int
    object_end: int
    page: NotRequired[int]
    address: NotRequired[str]


class Occurrence(NamedTuple):
    passage: int
    stretch: Stretch


class Dossier:
    """A subject's passages for one relation.

    Args:
        passages: The best first.
        relation: What is asked.
        spellings: Known objects' labels, by the shorter names that the documents have for them.
        allows_unsupported: Whether a fact may be stated that no passage supports.
    """

    def __init__(
        self,
        passages: Sequence[Retrieved],
        relation: Relation,
        spellings: Mapping[str, str],
        *,
        allows_unsupported: bool,
    ) -> None:
        self._spellings = spellings
        self.allows_unsupported = allows_unsupported
        self.passages = passages
        self.relation = relation
        self._occurrences: dict[str, list[Occurrence]] = {}

    def __getitem__(self, occurrence: Occurrence) -> str:
        return self.passages[occurrence.passage].prose[occurrence.stretch]

    @cached_property
    def objects(self) -> dict[Occurrence, str]:
        """Whatever could be an object, with its label: each date or number, or else each name."""
        found = {}
        for at, retrieved in enumerate(self.passages):
            prose = retrieved.prose
            if self.relation.answer == "entity":
                names = (name for name in prose.names if not any(map(name.overlap, retrieved.mentions)))
                found |= {Occurrence(at, name): " ".join(prose[name].split()) for name in names}
            for start, end, label in self.relation.find(prose.text):
                found[Occurrence(at, Stretch(start, end))] = label
        return found

    def occurrences(self, labels: Iterable[str]) -> list[Occurrence]:
        """Where the passages bear out an object with one of these spellings."""
        return sorted({occurrence for label in labels for occurrence in self._find(label)})

    def names(self, label: str) -> bool:
        """Whether the passages have this object, and not merely someone with it for a surname."""
        return self.full_name(label) == label and bool(self._find(label))

    def full_name(self, label: str) -> str:
        """The name that a short one stands for, such as "Ada Lovelace" for a later "Lovelace"."""
        return self._full_names.get(label, label)

    def quotes(self, occurrences: Sequence[Occurrence]) -> list[Quote]:
        """For the most telling occurrence in each passage."""
        first_in: dict[int, Occurrence] = {}
        for occurrence in occurrences:
            first_in.setdefault(occurrence.passage, occurrence)
        return [self._quote(occurrence) for occurrence in first_in.values()]

    def _quote(self, occurrence: Occurrence) -> Quote:
        """The object's sentence, from the subject's if that is the one before."""
        retrieved = self.passages[occurrence.passage]
        prose, passage, stretch = retrieved.prose, retrieved.passage, occurrence.stretch
        first = prose.sentence_at(stretch.start)
        naming = {prose.sentence_at(mention.start) for mention in retrieved.mentions}
        if first not in naming and first - 1 in naming:
            first -= 1
        room = max(0, hp.LONGEST_QUOTE - (stretch.end - stretch.start)) // 2
        start = max(prose.sentences[first].start, _word_start(prose.text, stretch.start - room))
        end = min(prose.sentences[prose.sentence_at(stretch.end - 1)].end, _word_start(prose.text, stretch.end + room))
        start, end = min(start, stretch.start), max(end, stretch.end)
        quote = Quote(
            document=passage.document,
            quote=prose.text[start:end],
            start=passage.start + start,
            end=passage.start + end,
            object_start=stretch.start - start,
            object_end=stretch.end - start,
        )
        if passage.page:
            quote["page"] = passage.page
        if passage.address:
            quote["address"] = passage.address
        return quote

    def _find(self, label: str) -> list[Occurrence]:
        if label not in self._occurrences:
            self._occurrences[label] = list(self._search(label))
        return self._occurrences[label]

    def _search(self, label: str) -> Iterable[Occurrence]:
        if self.relation.answer in ("date", "number"):
            return (place for place, found in self.objects.items() if self.relation.supports(found, label))
        short_names = [short for short, full in self._full_names.items() if full == label]
        return (
            Occurrence(at, stretch)
            for at, retrieved in enumerate(self.passages)
            for name in (label, *short_names)
            for stretch in retrieved.prose.mentions(name)
        )

    @cached_property
    def _full_names(self) -> dict[str, str]:
        """Only people go by their last word. "India" is not the "British India" of another sentence."""
        by_surname: dict[str, list[str]] = defaultdict(list)
        asks_who = self.relation.question.lower().startswith("who") or any(map(is_person, self.relation.object_types))
        for name in self.objects.values() if asks_who and not self.relation.is_literal else ():
            *given, surname = name.split()
            if given and not any(lemmas(word.lower()) or word.islower() for word in given):
                by_surname[surname].append(name)
        sole = {
            surname: names[0] for surname, names in by_surname.items() if len({name.split()[0] for name in names}) == 1
        }
        return sole | dict(self._spellings)


def _word_start(text: str, offset: int) -> int:
    """The offset, moved on to the next break between words if that is near."""
    offset = min(max(offset, 0), len(text))
    rest = re.compile(r"\S{0,30}\s").match(text, offset) if offset else None
    return rest.end() if rest else offset
