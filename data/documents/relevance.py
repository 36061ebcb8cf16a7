"""How likely a passage that mentions a subject is to answer a question about it."""

import itertools

from ...kb.labels import find_phrase
from .store import Hit
from .terms import Term
from .words import name_key, title_keys, words

# The question's words earn at most 1 and `_NEARNESS`, so a document named after the subject nearly always wins.
_IS_TITLE = 2.0
_IN_HEADING = 0.4
_AS_WRITTEN = 0.15
_AS_WHOLE_NAME = 0.15
_NEARNESS = 0.3
_OPENING = 0.1

# BM25's saturation and its weight on length.
_K1 = 0.6
_B = 0.4
_USUAL_WORDS = 80


class Relevance:
    """Scores passages for one subject and the other words of one question."""

    def __init__(self, subject: str, terms: list[Term]) -> None:
        self._subject = subject.strip()
        self._words = words(subject)
        self._key = name_key(subject)
        self._terms = terms
        self._term_of = {form: number for number, term in enumerate(terms) for form in term.forms}
        self._total_weight = sum(term.weight for term in terms)

    def of(self, hit: Hit) -> float:
        text = words(hit.passage.text)
        heading = words(hit.passage.heading)
        places: list[list[int]] = [[] for _ in self._terms]
        for place, word in enumerate(text):
            if word in self._term_of:
                places[self._term_of[word]].append(place)
        score = self._aboutness(hit, heading) + self._overlap(places, len(text), heading)
        return score + _NEARNESS * _nearness([self._mentions(text), *places]) + _OPENING / (1 + hit.position)

    def _aboutness(self, hit: Hit, heading: list[str]) -> float:
        if self._key in title_keys(hit.title):
            # "Sudan" comes before "Sudan (film)".
            return _IS_TITLE + _AS_WHOLE_NAME * (self._key == name_key(hit.title))
        if self._mentions(heading):
            return _IN_HEADING + self._likeness(hit.passage.heading)
        return self._likeness(hit.passage.text)

    def _likeness(self, text: str) -> float:
        """Capitals tell Yes from yes, and a capitalised neighbour tells South Sudan from Sudan."""
        start = text.find(self._subject)
        found = (start, start + len(self._subject)) if start >= 0 else find_phrase(text, self._subject)
        if not found:
            return 0
        before = text[: found[0]].removesuffix(" ").rpartition(" ")[2]
        continues = before.isalpha() and before.istitle() and before != "The"
        continues |= text[found[1] : found[1] + 2].istitle() and text[found[1]] == " "
        return _AS_WRITTEN * (start >= 0) + _AS_WHOLE_NAME * (not continues)

    def _mentions(self, text: list[str]) -> list[int]:
        first = self._words[0]
        size = len(self._words)
        return [at for at, word in enumerate(text) if word == first and text[at : at + size] == self._words]

    def _overlap(self, places: list[list[int]], length: int, heading: list[str]) -> float:
        """BM25, as a share of the most that the question's words can earn."""
        saturation = _K1 * (1 - _B + _B * length / _USUAL_WORDS)
        earned = 0.0
        for term, found in zip(self._terms, places, strict=True):
            count = len(found) + 2 * (not term.forms.isdisjoint(heading))
            earned += term.weight / self._total_weight * count / (count + saturation)
        return earned


def _nearness(places: list[list[int]]) -> float:
    """1 where two different words of the question stand side by side, and towards 0 as they part."""
    in_order = sorted((place, kind) for kind, found in enumerate(places) for place in found)
    gaps = (second[0] - first[0] for first, second in itertools.pairwise(in_order) if first[1] != second[1])
    return max((gap**-0.5 for gap in gaps if gap), default=0)
