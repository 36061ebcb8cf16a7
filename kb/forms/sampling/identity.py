"""When two forms ask the same, and when they are put together in the same way."""

from collections.abc import Callable, Hashable

from ...graph.neighbours import flipped
from ...graph.schema import Schema
from ..ast import Aggregate, And, Ask, Compare, Edge, Extreme, Join, Named, Node, Or, Value, Year, parts
from ..sparql.sets import conjuncts, disjuncts
from .evaluation import Members
from .trees import class_of


def question_key(root: Node, schema: Schema) -> str:
    """The same whatever the order of operands, and whichever of two inverse relations is used."""

    def edge(item: Edge) -> str:
        return _directed(schema.usual_edge(item))

    match root:
        case Ask(And(Named() as subject, Join((step,), Named() as value))):
            return min(f"{subject.id} {edge(step)} {value.id}", f"{value.id} {edge(flipped(step))} {subject.id}")
    return _spell(root, edge, lambda leaf: leaf.id, has_classes=True)


def answer_key(root: Node, members: Members, schema: Schema) -> Hashable:
    """The same for forms that reach one answer and differ only in classes, bounds or partly inverse relations."""

    def leaf(item: Named | Value) -> str:
        return "" if isinstance(item, Value) and item.datatype in ("integer", "decimal") else item.id

    def edge(item: Edge) -> str:
        return schema.families[item.id]

    match root:
        case Ask(And(Named() as subject, Join((step,), Named() as value))):
            return edge(step), frozenset((subject.id, value.id)), bool(members)
    return _spell(root, edge, leaf, has_classes=False, is_rough=True), members


def template(root: Node) -> str:
    """The form without its entities and values."""
    return _spell(root, _directed, lambda _: "e", has_classes=True)


def composition(root: Node, schema: Schema) -> str:
    """How relations are combined. Another class, an inverse, or "less" for "more" does not make that new."""
    return _spell(root, lambda edge: schema.families[edge.id], lambda _: "e", has_classes=False, is_coarse=True)


def _directed(edge: Edge) -> str:
    return "^" * edge.reverse + edge.id


def _spell(
    root: Node,
    edge: Callable[[Edge], str],
    leaf: Callable[[Named | Value], str],
    *,
    has_classes: bool,
    is_rough: bool = False,
    is_coarse: bool = False,
) -> str:
    """`is_rough` takes "at least" for "more than". `is_coarse` takes every operator for the others of its kind."""

    def spell(node: Node) -> str:
        if id := class_of(node):
            return id if has_classes else ""
        if isinstance(node, Named | Value):
            return leaf(node)
        operator, operands = parts(node)
        if isinstance(node, And | Or):
            members = conjuncts(node) if isinstance(node, And) else disjuncts(node)
            texts = sorted(filter(None, map(spell, members)))
            return texts[0] if len(texts) == 1 else f"({operator} {' '.join(texts)})"
        if is_coarse and isinstance(node, Extreme | Compare | Year | Aggregate):
            operator = type(node).__name__
        elif is_rough and isinstance(node, Compare):
            operator = operator[0]
        texts = ["/".join(map(edge, each)) if isinstance(each, tuple) else spell(each) for each in operands]
        return f"({operator} {' '.join(texts)})" if operator else ""

    return spell(root)
