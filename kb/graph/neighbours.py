"""Walking a graph: what a relation leads to from given nodes, remembered so that little is asked twice."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from ..forms.ast import Edge
from .base import Graph, Row, batches
from .terms import Term, is_iri, is_literal

MOST_FETCHED = 2_000
"""Rows of one look-up. Past that the nodes are hubs, and no question goes through them."""
MOST_REMEMBERED = 2_000_000
"""Nodes and neighbours, at about 100 bytes each, after which the memory starts afresh."""
_INCOMING_SEEN = 300


class TooMany(Exception):
    """A set is too large to be listed."""


class Neighbours:
    """An `Edge` leads from a subject to its objects, and a reversed one back. Every result is sorted.

    Args:
        graph: What is asked.
        triples: All of the graph, if it is small. Then it is not asked at all.
    """

    def __init__(self, graph: Graph, triples: Iterable[Row] | None = None) -> None:
        self.is_whole = triples is not None
        self._graph = graph
        self._known: defaultdict[Edge, dict[Term, Sequence[Term]]] = defaultdict(dict)
        self._edges: dict[Term, list[Edge]] = {}
        self._hubs: set[tuple[Edge, Term]] = set()
        self._size = 0
        if triples is not None:
            self._index(triples)

    def of(self, node: Term, edge: Edge) -> Sequence[Term]:
        return self.follow((node,), edge)[node]

    def follow(self, nodes: Collection[Term], edge: Edge) -> Mapping[Term, Sequence[Term]]:
        """Each node's neighbours. A blank node cannot be named in a query, so a large graph tells none of its."""
        if self._size > MOST_REMEMBERED:
            self._forget()
        known = self._known[edge]
        if not self.is_whole:
            missing = [node for node in nodes if node not in known and _can_start(node, edge)]
            for batch in batches(sorted(missing)):
                known.update(self._fetch(batch, edge))
        return {node: known.get(node, ()) for node in nodes}

    def starts(self, edge: Edge) -> Collection[Term]:
        """Every node that an edge leads from."""
        if not self.is_whole:
            raise TooMany
        return self._known[edge].keys()

    def edges_at(self, node: Term) -> Sequence[Edge]:
        """The edges that lead from a node. Of a hub's reversed ones, some may be missed."""
        if not self.is_whole and node not in self._edges and is_iri(node):
            outgoing = f"SELECT DISTINCT ?p WHERE {{ {node} ?p ?o }}"
            incoming = f"SELECT DISTINCT ?p WHERE {{ SELECT ?p WHERE {{ ?s ?p {node} }} LIMIT {_INCOMING_SEEN} }}"
            edges = [Edge(id) for (id,) in sorted(self._graph.select(outgoing, MOST_FETCHED))]
            edges += [Edge(id, reverse=True) for (id,) in sorted(self._graph.select(incoming, MOST_FETCHED))]
            self._edges[node] = edges
            self._size += 2 * len(edges)
        return self._edges.get(node, ())

    def _fetch(self, nodes: Sequence[Term], edge: Edge) -> dict[Term, Sequence[Term]]:
        if any((edge, node) in self._hubs for node in nodes):
            raise TooMany
        pattern = f"?end {edge.id} ?start" if edge.reverse else f"?start {edge.id} ?end"
        query = f"SELECT DISTINCT ?start ?end WHERE {{ VALUES ?start {{ {' '.join(nodes)} }} {pattern} }}"
        rows = self._graph.select(query, MOST_FETCHED)
        if len(rows) == MOST_FETCHED:
            if len(nodes) == 1:
                self._hubs.add((edge, nodes[0]))
            raise TooMany
        ends = defaultdict(list)
        for start, end in sorted(rows):
            # A server may give a literal back in another spelling than it was asked in.
            ends[nodes[0] if len(nodes) == 1 else start].append(end)
        self._size += len(nodes) + len(rows)
        return {node: tuple(ends.get(node, ())) for node in nodes}

    def _index(self, triples: Iterable[Row]) -> None:
        objects = defaultdict(lambda: defaultdict(list))
        subjects = defaultdict(lambda: defaultdict(list))
        for subject, relation, value in sorted(triples):
            objects[relation][subject].append(value)
            subjects[relation][value].append(subject)
        for relation in sorted(objects):
            for edge, ends in ((Edge(relation), objects), (Edge(relation, reverse=True), subjects)):
                self._known[edge] = dict(ends[relation])
                for node in ends[relation]:
                    self._edges.setdefault(node, []).append(edge)

    def _forget(self) -> None:
        self._known.clear()
        self._edges.clear()
        self._size = 0


def flipped(edge: Edge) -> Edge:
    return Edge(edge.id, not edge.reverse)


def _can_start(node: Term, edge: Edge) -> bool:
    return is_iri(node) or (edge.reverse and is_literal(node))
