"""Which shape and which edge to try next, and when to give up on them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from random import Random

from ..ast import Edge

EDGE_PATIENCE = 40
"""Failures in a row after which a shape gives up an edge. Each row that the two have given adds one, up to double."""
SHAPE_PATIENCE = 1_000
"""Failures in a row after which a shape is given up, however many edges it has left."""
CONTENDERS = 3
"""The edge is the least used of so many random ones. More would spend most attempts on edges that give little."""


@dataclass
class _Progress:
    weight: float
    edges: list[Edge]
    rows: int = 0
    failures: int = 0
    credit: Counter[Edge] = field(default_factory=Counter)
    edge_failures: Counter[Edge] = field(default_factory=Counter)


class Schedule:
    """Keeps the shapes at their weights, and the relations as even as the graph allows."""

    def __init__(self, weights: Mapping[str, float], edges: Mapping[str, list[Edge]], rng: Random) -> None:
        self._open = {name: _Progress(weight, list(edges[name])) for name, weight in weights.items() if edges[name]}
        self._uses: Counter[str] = Counter()
        self._rng = rng

    def next(self) -> tuple[str, Edge] | None:
        """None once every shape is given up."""
        if not self._open:
            return None
        name = min(self._open, key=lambda name: (self._open[name].rows + 1) / self._open[name].weight)
        contenders = self._rng.choices(self._open[name].edges, k=CONTENDERS)
        return name, min(contenders, key=lambda edge: self._uses[edge.id])

    def succeeded(self, name: str, edge: Edge, relations: Iterable[str]) -> None:
        progress = self._open[name]
        progress.rows += 1
        progress.failures = 0
        progress.edge_failures[edge] = 0
        progress.credit[edge] += 1
        self._uses.update(relations)

    def failed(self, name: str, edge: Edge) -> None:
        progress = self._open[name]
        progress.failures += 1
        progress.edge_failures[edge] += 1
        if progress.edge_failures[edge] >= EDGE_PATIENCE + min(progress.credit[edge], EDGE_PATIENCE):
            progress.edges.remove(edge)
        if not progress.edges or progress.failures >= SHAPE_PATIENCE:
            del self._open[name]
