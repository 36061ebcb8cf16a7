"""The shapes that compare, rank and add up. Each builds a tree around a given edge, or raises `Rejected`."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from ...graph.terms import Term, ordered_value
from ...graph.vocabulary import scale_of
from ..ast import Aggregate, And, Anything, Compare, Edge, Extreme, Node, Path, Value, Year
from . import reasons
from .building import Builder
from .reasons import Rejected

WHOLE_CLASS = 0.15
"""How often the set that is ranked or compared is a whole class, and not what one constraint leaves of it."""
FEWEST_RANKED = 3
TOP_K = (2, 3, 3, 5, 5, 10)
"""The lengths that people ask for, the commoner ones twice."""
_YEARS = range(1000, 2200)


def comparison(builder: Builder, edge: Edge) -> Node:
    base, path = _measured(builder, edge)
    operator = builder.pick(("gt", "gt", "ge", "lt", "lt", "le"))
    pivot = _pivot(builder, base, path, is_high=operator in ("gt", "ge"))
    if not isinstance(pivot, Decimal):
        raise Rejected(reasons.UNFIT_VALUE)
    is_year = scale_of(builder.schema.relations[edge.id].name) == "position" and int(pivot) in _YEARS
    return And(base, Compare(operator, path, _number(_rounded(pivot, 3 if is_year else builder.pick((1, 2))))))


def year(builder: Builder, edge: Edge) -> Node:
    base, path = _measured(builder, edge)
    operator = builder.pick(("eq", "eq", "gt", "lt"))
    pivot = _pivot(builder, base, path, is_high=operator == "gt", is_anywhere=operator == "eq")
    if not isinstance(pivot, datetime):
        raise Rejected(reasons.UNFIT_VALUE)
    return And(base, Year(operator, path, _number(Decimal(pivot.year))))


def superlative(builder: Builder, edge: Edge) -> Node:
    return Extreme(builder.pick(("ARGMAX", "ARGMIN")), *_measured(builder, edge))


def top_k(builder: Builder, edge: Edge) -> Node:
    base, path = _measured(builder, edge)
    ranked = len(builder.evaluator.values(builder.evaluator.members(base), path))
    limit = builder.pick([limit for limit in TOP_K if limit < ranked - 1 and limit <= builder.mix.max_answers])
    return Extreme(builder.pick(("ARGMAX", "ARGMIN")), base, path, limit)


def most(builder: Builder, edge: Edge) -> Node:
    """Never the fewest: a query cannot rank what has none."""
    member, end = builder.fact(edge)
    base = _base(builder, member, edge)
    ends = builder.evaluator.reach(builder.evaluator.members(base), edge)
    id = builder.class_for(ends, Edge(edge.id, not edge.reverse), end)
    return Extreme("ARGMAX", base, (edge,), counted=builder.class_node(id) if id else Anything())


def aggregate(builder: Builder, edge: Edge) -> Node:
    base, path = _measured(builder, edge)
    can_be_summed = scale_of(builder.schema.relations[edge.id].name) == "amount"
    return Aggregate(builder.pick(("SUM", "AVG")) if can_be_summed else "AVG", base, path)


def _measured(builder: Builder, edge: Edge) -> tuple[Node, Path]:
    """A set, and a path from its members that ends in this edge."""
    member, _ = builder.fact(edge)
    path: Path = (edge,)
    owner = builder.schema.relations[edge.id].kind == "number" and builder.owner(member)
    if owner:
        member = owner[0]
        path = (owner[1], edge)
    return _base(builder, member, path[0]), path


def _base(builder: Builder, member: Term, edge: Edge) -> Node:
    """A set with this member, described by something other than the edge."""
    id = builder.class_for((member,), edge, member)
    if id and (builder.mix.max_hops == 1 or builder.chance(WHOLE_CLASS)):
        base = builder.class_node(id)
    else:
        base = builder.typed(builder.constraint(member, (edge,)), edge, member)
    if len(builder.evaluator.members(base)) < FEWEST_RANKED:
        raise Rejected(reasons.NO_PATTERN)
    return base


def _pivot(builder: Builder, base: Node, path: Path, *, is_high: bool, is_anywhere: bool = False) -> Any:
    """One of a set's values, so near one end that what lies beyond it is a short list."""
    terms = builder.evaluator.values(builder.evaluator.members(base), path).values()
    values: list[Any] = [ordered_value(term) for term in terms]
    values.sort(reverse=is_high)
    return builder.pick(values if is_anywhere else values[1 : builder.mix.max_answers + 1])


def _rounded(number: Decimal, digits: int) -> Decimal:
    return round(number.scaleb(-number.adjusted()), digits - 1).scaleb(number.adjusted())


def _number(number: Decimal) -> Value:
    text = f"{number.normalize():f}"
    # Oxigraph's numbers have 18 digits on either side of the point.
    if len(text) > 18:
        raise Rejected(reasons.INEXACT)
    return Value(text, text, "decimal" if "." in text else "integer")
