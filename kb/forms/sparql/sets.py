"""Taking apart and putting together the ANDs and ORs of a tree."""

from collections.abc import Callable, Sequence

from ..ast import And, Anything, Edge, Node, Not, Or, Path

_LONGEST_CHAIN = 16


def conjuncts(node: Node) -> list[Node]:
    if isinstance(node, And):
        return conjuncts(node.left) + conjuncts(node.right)
    return [node]


def disjuncts(node: Node) -> list[Node]:
    if isinstance(node, Or):
        return disjuncts(node.left) + disjuncts(node.right)
    return [node]


def intersection(sets: Sequence[Node]) -> Node:
    """What is in all the sets. Each negation is joined to a side that is not negated."""
    distinct = dict.fromkeys(part for node in sets for part in conjuncts(node) if part != Anything())
    positive = [node for node in distinct if not isinstance(node, Not)]
    result = _chain(And, positive or [Anything()])
    for node in distinct:
        if isinstance(node, Not):
            result = And(result, node)
    return result


def union(sets: Sequence[Node]) -> Node:
    distinct = list(dict.fromkeys(part for node in sets for part in disjuncts(node)))
    return Anything() if Anything() in distinct else _chain(Or, distinct)


def inverse(path: Path) -> Path:
    return tuple(Edge(edge.id, not edge.reverse, edge.repeat) for edge in reversed(path))


def _chain(operator: Callable[[Node, Node], Node], operands: Sequence[Node]) -> Node:
    """A long chain is halved, so that the tree stays shallow."""
    if len(operands) == 1:
        return operands[0]
    middle = 1 if len(operands) <= _LONGEST_CHAIN else len(operands) // 2
    return operator(_chain(operator, operands[:middle]), _chain(operator, operands[middle:]))
