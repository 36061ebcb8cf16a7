"""The words of a question, in the forms that the documents have them in."""

import math
from functools import lru_cache
from typing import NamedTuple

from Stemmer import Stemmer

from ...kb.verbalize.words import FUNCTION_WORDS
from .store import Store
from .words import words

_MAX_TERMS = 16
_FUNCTION_WORDS = FUNCTION_WORDS | {"how", "many", "much", "when", "where", "why", "or", "not", "his", "her"}


class Term(NamedTuple):
    forms: frozenset[str]
    weight: float
    """Higher for a rarer word."""


class Vocabulary:
    """Questions are stemmed against the index's list of words, so the documents never need to be."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._passages = store.count_passages()
        self._stemmer = Stemmer("english")
        self._term = lru_cache(maxsize=4096)(self._look_up)

    def terms(self, question: str, subject: str) -> list[Term]:
        """The question's words other than the subject and function words, if any document has them."""
        skipped = _FUNCTION_WORDS.union(words(subject))
        asked = [word for word in dict.fromkeys(words(question)) if word not in skipped]
        terms = dict.fromkeys(self._term(word) for word in asked[:_MAX_TERMS])
        return [term for term in terms if term.forms]

    def _look_up(self, word: str) -> Term:
        counts: dict[str, int] = {}
        for stem in set(self._stemmer.stemWords(_inflections(word))):
            # A stem is a prefix of its words, except for a last letter as in "countri" and "hope".
            prefix = stem[:-1] if len(stem) > 2 and stem[-1] in "ie" else stem
            for form, count in self._store.words_from(prefix).items():
                if self._stemmer.stemWord(form) == stem:
                    counts[form] = count
        holding = min(sum(counts.values()), self._passages)
        return Term(frozenset(counts), math.log(1 + (self._passages + 1) / (holding + 0.5)))


def _inflections(word: str) -> list[str]:
    """Snowball knows no irregular forms, such as "wrote" and "written"."""
    import lemminflect

    found = [word]
    for lemma in lemminflect.getAllLemmas(word, "VERB").get("VERB", ()):
        for forms in lemminflect.getAllInflections(lemma, "VERB").values():
            found.extend(forms)
    return found
