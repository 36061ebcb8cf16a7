"""Which passages that mention a subject are likeliest to answer a question."""

from collections.abc import Iterator

from .relevance import Relevance
from .store import Hit, Store
from .terms import Term, Vocabulary
from .words import name_key, spellings, words

_CANDIDATES = 40


class Ranker:
    """FTS5 picks a few candidates that hold the subject, and those are scored here."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._vocabulary = Vocabulary(store)

    def best(self, subject: str, question: str, k: int) -> list[Hit]:
        for spelling in spellings(subject):
            if self._store.matching(_mention(spelling), 1):
                terms = self._vocabulary.terms(question, spelling)
                hits = self._store.hits(self._candidates(spelling, terms, max(k, _CANDIDATES)))
                relevance = Relevance(spelling, terms)
                return sorted(hits, key=lambda hit: (-relevance.of(hit), hit.title, hit.position))[:k]
        return []

    def _candidates(self, subject: str, terms: list[Term], limit: int) -> list[int]:
        found: dict[int, None] = {}
        mention = _mention(subject)
        scopes = (f'name: "{name_key(subject)}" AND {mention}', f"heading: {_phrase(subject)}", mention)
        for scope in scopes:
            for expression in _narrowest_first(scope, terms):
                found.update(dict.fromkeys(self._store.matching(expression, limit)))
                if len(found) >= limit:
                    return list(found)
        return list(found)


def _phrase(text: str) -> str:
    # Words hold only letters and digits, so nothing in quotes can be read as FTS5's syntax.
    return '"' + " ".join(words(text)) + '"'


def _mention(subject: str) -> str:
    return f"{{heading text}}: {_phrase(subject)}"


def _narrowest_first(scope: str, terms: list[Term]) -> Iterator[str]:
    rarest_first = sorted(terms, key=lambda term: -term.weight)
    groups = ["(" + " OR ".join(f'"{form}"' for form in sorted(term.forms)) + ")" for term in rarest_first]
    if len(groups) > 1:
        yield " AND ".join([scope, *groups])
    for group in groups:
        yield f"{scope} AND {group}"
    yield scope
