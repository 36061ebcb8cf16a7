"""Learning a schema from the data: from all of a small graph, and from a sample of a large one."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from statistics import median

from ..forms.ast import Edge
from ..forms.ids import schema_words
from .base import BATCH, Graph, QueryTimeout, Row
from .entities import Entities, as_common_words
from .names import names_in, texts_in
from .neighbours import Neighbours, TooMany
from .schema import Relation, Schema
from .terms import Fact, Term, is_iri, is_literal, read_literal
from .vocabulary import DESCRIPTIONS, INVERSE, NAMING_RELATIONS, SYMMETRIC, TYPE, is_plumbing

PROFILED = BATCH
"""Facts of each relation from which its types and inverses are learned."""
MOST_RELATIONS = 500
MOST_CLASSES = 2_000
"""Only the commonest relations and classes are kept: each costs queries, and DBpedia has tens of thousands."""
LONG_TEXT = 100
"""Characters. A relation whose texts are mostly longer holds descriptions."""

_MOST_ROWS = 100_000
_IMAGE = re.compile(r"\.(png|jpe?g|gif|svg|webp|tiff?)\b", re.IGNORECASE)


def learn_schema(graph: Graph) -> Schema:
    # On disk, triples come in the order of their subjects' hashes, so the first ones are a fair sample.
    triples = graph.select("SELECT DISTINCT ?s ?p ?o WHERE { ?s ?p ?o }", graph.scan_limit)
    is_whole = len(triples) < graph.scan_limit
    counts = Counter(relation for _, relation, _ in triples)
    if not is_whole:
        counts |= _count_relations(graph)
    neighbours = Neighbours(graph, triples if is_whole else None)
    entities = Entities(graph, neighbours, triples, counts.keys())

    ids = _commonest({id: count for id, count in counts.items() if is_iri(id) and not is_plumbing(id)}, MOST_RELATIONS)
    labels = names_in(graph, ids)
    descriptions = texts_in(graph, ids, DESCRIPTIONS)
    seen = _facts_by_relation(triples)
    profiler = _Profiler(graph, neighbours, entities)
    relations = {}
    for id in ids:
        name = labels.get(id) or as_common_words(schema_words(id))
        if not name or name.lower() in NAMING_RELATIONS:
            continue
        # One relation that is too much for an endpoint does not spoil the others.
        with suppress(QueryTimeout, TooMany):
            facts = seen[id] if is_whole else _topped_up(graph, id, seen[id])
            if relation := profiler.relation(id, name, descriptions.get(id, ""), counts[id], sorted(facts)):
                relations[id] = relation

    sizes = Counter(id for _, id in seen[entities.type_edge.id] if is_iri(id) and not is_plumbing(id))
    sizes |= Counter({id: 1 for relation in relations.values() for id in (*relation.domain, *relation.range)})
    classes = {id: sizes[id] for id in _commonest(sizes, MOST_CLASSES)}
    labelled = frozenset(id for id, label in entities.labels(classes).items() if label)
    class_names = {id: entities.class_name(id) for id in classes}
    return Schema(relations, classes, class_names, labelled, counts.total(), neighbours, entities)


class _Profiler:
    def __init__(self, graph: Graph, neighbours: Neighbours, entities: Entities) -> None:
        self._graph = graph
        self._neighbours = neighbours
        self._entities = entities

    def relation(self, id: Term, name: str, description: str, count: int, facts: Sequence[Fact]) -> Relation | None:
        """None for a relation that holds pictures or long texts, or describes an ontology."""
        sample = facts[:: len(facts) // PROFILED + 1]
        plumbing = self._entities.plumbing({subject for subject, _ in sample})
        sample = [fact for fact in sample if fact[0] not in plumbing]
        kind = _kind([value for _, value in sample])
        if not kind:
            return None
        links = [fact for fact in sample if is_iri(fact[1])]
        domain = self._shares({subject for subject, _ in sample})
        range = self._shares({value for _, value in links})
        return Relation(id, name, description, count, facts, kind, domain, range, self._mirrors(id, links))

    def _shares(self, nodes: Collection[Term]) -> dict[Term, float]:
        counts = Counter(id for ids in self._entities.classes(nodes).values() for id in ids)
        return {id: counts[id] / len(nodes) for id in sorted(counts)}

    def _mirrors(self, id: Term, links: Sequence[Fact]) -> dict[Term, float]:
        if not links:
            return {}
        pairs = " ".join(f"({subject} {value})" for subject, value in links)
        rows = self._graph.select(f"SELECT DISTINCT ?s ?o ?p {{ VALUES (?s ?o) {{ {pairs} }} ?o ?p ?s }}", _MOST_ROWS)
        counts = Counter(relation for subject, value, relation in rows if subject != value)
        shares = {relation: counts[relation] / len(links) for relation in sorted(counts)}
        for edge in (Edge(INVERSE), Edge(INVERSE, reverse=True)):
            shares.update(dict.fromkeys(self._neighbours.of(id, edge), 1.0))
        if SYMMETRIC in self._neighbours.of(id, Edge(TYPE)):
            shares[id] = 1.0
        return shares


def _count_relations(graph: Graph) -> Counter[Term]:
    try:
        rows = graph.select("SELECT ?p (COUNT(*) AS ?n) WHERE { ?s ?p ?o } GROUP BY ?p", _MOST_ROWS)
    except QueryTimeout:
        return Counter()
    return Counter({relation: int(read_literal(count).text) for relation, count in rows})


def _commonest(counts: Mapping[Term, int], most: int) -> list[Term]:
    return sorted(sorted(counts, key=lambda id: (-counts[id], id))[:most])


def _facts_by_relation(triples: Sequence[Row]) -> defaultdict[Term, set[Fact]]:
    facts = defaultdict(set)
    for subject, relation, value in triples:
        if _is_plain(subject, value):
            facts[relation].add((subject, value))
    return facts


def _topped_up(graph: Graph, id: Term, facts: set[Fact]) -> set[Fact]:
    """A rare relation hardly shows in a sample of the whole graph."""
    if len(facts) >= PROFILED:
        return facts
    rows = graph.select(f"SELECT DISTINCT ?s ?o WHERE {{ ?s {id} ?o }}", 10 * PROFILED)
    return facts | {(subject, value) for subject, value in rows if _is_plain(subject, value)}


def _is_plain(subject: Term, value: Term) -> bool:
    return is_iri(subject) and (is_iri(value) or is_literal(value))


def _kind(values: Sequence[Term]) -> str:
    """What most of a relation's objects are, if that is something to ask about."""
    if not values or 2 * sum(bool(_IMAGE.search(value)) for value in values) > len(values):
        return ""
    kinds = Counter("entity" if is_iri(value) else read_literal(value).kind for value in values)
    kind = kinds.most_common(1)[0][0]
    if kind == "text" and median(map(len, values)) > LONG_TEXT:
        return ""
    return "" if kind == "other" else kind
