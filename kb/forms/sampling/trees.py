"""Classes and constants as they stand in a sampled tree."""

from collections.abc import Iterator, Sequence
from functools import reduce

from ...graph.terms import XSD, Term
from ...graph.vocabulary import WIKIDATA_TYPE
from ..ast import And, Class, Edge, Join, Named, Node, Value, walk

_INSTANCE_OF = (Edge(WIKIDATA_TYPE),)


def class_node(id: Term, type_edge: Edge) -> Node:
    return Join(_INSTANCE_OF, Named(id, inline=True)) if type_edge.id == WIKIDATA_TYPE else Class(id)


def class_of(node: Node | Edge) -> Term:
    """The class that a node is, or else nothing."""
    if isinstance(node, Class):
        return node.id
    if isinstance(node, Join) and node.path == _INSTANCE_OF and isinstance(node.target, Named):
        return node.target.id
    return ""


def term_of(leaf: Named | Value) -> Term:
    """As the graph gives it back."""
    return leaf.id.removesuffix(f"^^<{XSD}string>")


def all_of(sets: Sequence[Node]) -> Node:
    """Nested to the left, so that a negation at the end always stands beside something that is not negated."""
    return reduce(And, sets)


def relations_in(node: Node) -> Iterator[Term]:
    return (item.id for item in walk(node) if isinstance(item, Edge) and item.id != WIKIDATA_TYPE)
