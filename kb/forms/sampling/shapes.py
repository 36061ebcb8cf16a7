"""For each shape: what builds it, and which edges it can be built around."""

from collections.abc import Callable
from dataclasses import dataclass

from ...graph.schema import Relation, Schema
from ...graph.vocabulary import scale_of
from ..ast import Edge, Node
from . import set_shapes, value_shapes
from .building import Builder


@dataclass(frozen=True)
class Shape:
    """`forward` and `reverse` are the kinds of relation that it takes in that direction. It has `hops` at least."""

    build: Callable[[Builder, Edge], Node]
    forward: tuple[str, ...]
    reverse: tuple[str, ...] = ()
    hops: int = 1

    def edges(self, schema: Schema) -> list[Edge]:
        edges = []
        for id, relation in schema.relations.items():
            kinds = _kinds(relation)
            if kinds.intersection(self.forward):
                edges.append(Edge(id))
            if kinds.intersection(self.reverse) and not relation.symmetric:
                edges.append(Edge(id, reverse=True))
        return edges


_ENTITY = ("entity",)
_NAMEABLE = ("entity", "text")
_TESTABLE = ("entity", "text", "boolean")
_ASKABLE = ("entity", "text", "key", "number", "date", "period")

RECIPES = {
    "one_hop": Shape(set_shapes.one_hop, (*_NAMEABLE, "key"), _ASKABLE),
    "one_hop_class": Shape(set_shapes.one_hop_class, (*_TESTABLE, "key"), _ENTITY),
    "two_hops": Shape(set_shapes.two_hops, _ENTITY, _ASKABLE, hops=2),
    "three_hops": Shape(set_shapes.three_hops, _ENTITY, _ASKABLE, hops=3),
    "same": Shape(set_shapes.same, _NAMEABLE, hops=2),
    "and": Shape(set_shapes.both, _TESTABLE, _ENTITY, hops=2),
    "or": Shape(set_shapes.either, _NAMEABLE, _ENTITY),
    "not": Shape(set_shapes.but_not, _TESTABLE, _ENTITY, hops=2),
    "count": Shape(set_shapes.count, _TESTABLE, _ENTITY),
    "comparison": Shape(value_shapes.comparison, ("ordered",)),
    "year": Shape(value_shapes.year, ("date",)),
    "superlative": Shape(value_shapes.superlative, ("ordered", "date")),
    "top_k": Shape(value_shapes.top_k, ("ordered", "date")),
    "most": Shape(value_shapes.most, _ENTITY, _ENTITY),
    "aggregate": Shape(value_shapes.aggregate, ("averaged",)),
    "yes_no": Shape(set_shapes.yes_no, _NAMEABLE),
}


def _kinds(relation: Relation) -> set[str]:
    """Its kind, with keys apart from other texts, and what may be done with its numbers."""
    kinds = {"key" if relation.is_key else relation.kind}
    scale = scale_of(relation.name)
    if relation.kind == "number" and scale != "identifier":
        kinds.add("ordered")
        if scale != "position":
            kinds.add("averaged")
    return kinds
