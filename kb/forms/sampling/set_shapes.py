"""The shapes that follow and combine relations. Each builds a tree around a given edge, or raises `Rejected`."""

from ...graph.neighbours import flipped
from ...graph.terms import Term, is_iri, is_literal, read_literal
from ..ast import And, Ask, Count, Edge, Join, Node, Not, Or
from . import reasons
from .building import Builder
from .reasons import Rejected

WIDEST_STEP = 5
WIDEST_TYPED_STEP = 30
"""Members of a set in the middle of a chain. Without a class to name them, more than a few are a jumble."""
SECOND_CONSTRAINT = 0.3
"""How often a count is of two constraints, and not one."""
_IMPLIED_STEPS = 3


def one_hop(builder: Builder, edge: Edge) -> Node:
    return builder.join(edge, builder.fact(edge)[1])


def one_hop_class(builder: Builder, edge: Edge) -> Node:
    member, end = builder.fact(edge)
    node = builder.typed(builder.join(edge, end), edge, member, may_narrow=True)
    if isinstance(node, Join):
        raise Rejected(reasons.NO_PATTERN)
    return node


def two_hops(builder: Builder, edge: Edge) -> Node:
    return _chain(builder, edge, *builder.fact(edge), hops=2)


def three_hops(builder: Builder, edge: Edge) -> Node:
    return _chain(builder, edge, *builder.fact(edge), hops=3)


def same(builder: Builder, edge: Edge) -> Node:
    member, _ = builder.fact(edge)
    relation = builder.schema.relations[edge.id]
    if relation.symmetric or len(builder.schema.neighbours.of(member, edge)) > 1:
        raise Rejected(reasons.NO_PATTERN)
    entity = builder.leaf(member)
    shared = Join((flipped(edge),), entity)
    # The shared value must be one that could be named: two unknown colours are not the same colour.
    for value in builder.evaluator.members(shared):
        if not is_iri(value):
            builder.end(edge, value)
    return And(builder.typed(Join((edge,), shared), edge, member), Not(entity))


def both(builder: Builder, edge: Edge) -> Node:
    member, end = builder.fact(edge)
    return builder.typed(builder.and_more(builder.join(edge, end), member), edge, member)


def either(builder: Builder, edge: Edge) -> Node:
    member, end = builder.fact(edge)
    choices = Or(builder.end(edge, end), builder.end(edge, builder.peer(end, edge, (end,))))
    return builder.typed(Join((edge,), choices), edge, member)


def but_not(builder: Builder, edge: Edge) -> Node:
    member, end = builder.fact(edge)
    kept = builder.typed(builder.join(edge, end), edge, member)
    others = sorted(builder.evaluator.members(kept) - {member})
    excluded = builder.constraint(builder.pick(others))
    if excluded.target == builder.leaf(end):
        raise Rejected(reasons.NO_PATTERN)
    node = And(kept, Not(excluded))
    # Where the graph is silent about an answer, the negation would only find a gap in the data.
    if not all(builder.evaluator.follow(builder.evaluator.members(node), excluded.path[0]).values()):
        raise Rejected(reasons.NO_PATTERN)
    return node


def count(builder: Builder, edge: Edge) -> Node:
    member, end = builder.fact(edge)
    node = builder.join(edge, end)
    if builder.mix.max_hops > 1 and builder.chance(SECOND_CONSTRAINT):
        node = builder.and_more(node, member)
    node = builder.typed(node, edge, member, may_narrow=True)
    # Nobody asks how many capitals a country has.
    if len(builder.evaluator.members(node)) < 2:
        raise Rejected(reasons.NO_PATTERN)
    return Count(node)


def yes_no(builder: Builder, edge: Edge) -> Node:
    member, end = builder.fact(edge)
    # Both answers draw the same way, so that nothing but the fact tells them apart.
    other = builder.peer(end, edge, _implied(builder, member, edge))
    yes = builder.join(edge, end)
    no = builder.join(edge, other)
    return Ask(And(builder.leaf(member), yes if builder.wants_yes else no))


def _implied(builder: Builder, member: Term, edge: Edge) -> set[Term]:
    """What a "no" must not name. The relation may be transitive: a town in a county is in that county's state too."""
    implied = {member}
    level = {member}
    for _ in range(1 if builder.schema.relations[edge.id].symmetric else _IMPLIED_STEPS):
        level = set().union(*builder.schema.neighbours.follow(level, edge).values()) - implied
        implied |= level
    for id, share in builder.schema.relations[edge.id].mirrors.items():
        if share and id in builder.schema.relations:
            implied.update(builder.schema.neighbours.of(member, Edge(id, not edge.reverse)))
    return implied


def _chain(builder: Builder, edge: Edge, member: Term, end: Term, hops: int) -> Node:
    """A set with `member` in it, whose path starts with the edge to `end`."""
    if hops == 1:
        return builder.typed(builder.join(edge, end), edge, member)
    kinds = ("entity", "text") if hops == 2 else ("entity",)
    onward = builder.pick(builder.edges_at(end, (flipped(edge),), kinds))
    beyond = builder.pick(builder.schema.neighbours.of(end, onward))
    if beyond == member:
        raise Rejected(reasons.NO_PATTERN)
    inner = _chain(builder, onward, end, beyond, hops - 1)
    passed = builder.evaluator.members(inner)
    if len(passed) > _widest_step(member, is_typed=isinstance(inner, And)):
        raise Rejected(reasons.HUGE)
    node = Join((edge,), inner)
    reached = builder.evaluator.members(node)
    # A chain that comes back to where it has been has a hop that says nothing.
    if beyond in passed or beyond in reached or reached == passed:
        raise Rejected(reasons.NO_PATTERN)
    # "The religion of what is based in London" takes for granted what is true of few.
    led_on = builder.evaluator.follow(passed, flipped(edge)).values()
    if not isinstance(inner, And) and 2 * sum(map(bool, led_on)) < len(passed):
        raise Rejected(reasons.NO_PATTERN)
    return builder.typed(node, edge, member)


def _widest_step(member: Term, *, is_typed: bool) -> int:
    if is_iri(member):
        return WIDEST_TYPED_STEP if is_typed else WIDEST_STEP
    # A list of numbers or dates says nothing without whose they are.
    is_words = is_literal(member) and read_literal(member).kind == "text"
    return WIDEST_STEP if is_words and any(map(str.isalpha, read_literal(member).text)) else 1
