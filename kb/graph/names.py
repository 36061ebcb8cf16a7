"""What a graph calls its entities, classes and relations."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..forms.ids import PREFIXES, canonical, prefix_of
from .base import Graph, batches
from .terms import Term, can_be_written, is_in_language, read_literal
from .vocabulary import NAMES

_WIKIDATA_ID = re.compile(r"[PQ]\d+")
_MOST_ROWS = 100_000
_ESCAPES = re.compile(r"(?:\\u[0-9A-Fa-f]{4})+")


def names_in(graph: Graph, ids: Iterable[str]) -> dict[str, str]:
    """The labels of the ids that have one. An id is an IRI, a prefixed name, or Wikidata's bare Q or P number."""
    return texts_in(graph, ids, NAMES)


def texts_in(graph: Graph, ids: Iterable[str], relations: Sequence[Term]) -> dict[str, str]:
    """Each id's best text under one of the relations: in the graph's language, or else in none."""
    spelt = {id: _iris(graph, id) for id in ids}
    found: defaultdict[Term, list[tuple[Term, Term]]] = defaultdict(list)
    for batch in batches(sorted({iri for iris in spelt.values() for iri in iris})):
        for iri, relation, text in graph.select(_query(batch, relations, graph.language), _MOST_ROWS):
            found[iri].append((relation, text))
    texts = {}
    for id, iris in spelt.items():
        candidates = (best_text(found[iri], relations, graph.language) for iri in iris)
        if text := next(filter(None, candidates), ""):
            texts[id] = text
    return texts


def best_text(texts: Iterable[tuple[Term, Term]], relations: Sequence[Term], language: str) -> str:
    """Chooses among pairs of a relation and a literal: by language, then by relation, then the shortest."""
    ranked = []
    for relation, term in texts:
        literal = read_literal(term)
        text = tidy(literal.text)
        if text and (not literal.language or is_in_language(literal.language, language)):
            is_variety = literal.language.lower() != language.lower()
            ranked.append((not literal.language, relations.index(relation), is_variety, len(text), text))
    return min(ranked)[-1] if ranked else ""


def tidy(label: str) -> str:
    """On one line. Dumps that were escaped twice have `\\u00E3` in their labels, and that is read as its letter."""
    return " ".join(_ESCAPES.sub(_unescaped, label).split())


def _unescaped(escapes: re.Match[str]) -> str:
    text = json.loads(f'"{escapes[0]}"')
    return text if text.isprintable() else escapes[0]


def _query(iris: Sequence[Term], relations: Sequence[Term], language: str) -> str:
    # With the relations in a second VALUES block, Oxigraph would start from them and read every label.
    return (
        f"SELECT DISTINCT ?s ?p ?text WHERE {{ VALUES ?s {{ {' '.join(iris)} }} ?s ?p ?text "
        f"FILTER(?p IN ({', '.join(relations)})) "
        f'FILTER(isLiteral(?text) && (LANG(?text) = "" || LANGMATCHES(LANG(?text), "{language}"))) }}'
    )


def _iris(graph: Graph, id: str) -> list[Term]:
    """The IRIs under which an id's label may be kept, the likeliest first."""
    prefix = prefix_of(id)
    if prefix is None:
        iris = [id.removeprefix("<").removesuffix(">")]
    else:
        local = id.partition(":")[2].replace("\\", "")
        iris = [known[prefix] + local for known in (graph.prefixes, PREFIXES) if prefix in known]
    short = canonical(id)
    if _WIKIDATA_ID.fullmatch(short):
        # A property's label is on wd:P17, while triples use wdt:P17.
        iris.append(PREFIXES["wd"] + short)
        if short.startswith("P"):
            iris.append(PREFIXES["wdt"] + short)
    return [f"<{iri}>" for iri in dict.fromkeys(iris) if can_be_written(iri)]
