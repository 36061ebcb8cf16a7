"""Rankings, counts for each group, and aggregates: each measures a term by what a path leads to."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ..ast import Aggregate, Anything, Compare, Edge, Extreme, Join, Node, Path, Value
from . import filters
from .constraints import Constraint, Context, Member, Test, ends
from .query import Call, Expression, Select, Term, Triple, Variable, operands, unsupported
from .sets import conjuncts, intersection
from .tree import component, leading_from, note_one_value, rooted


@dataclass(frozen=True)
class _Measure:
    """The path from an owner to a variable, the constraints at that far end, and all the other constraints."""

    owner: Term
    path: Path
    far: list[Constraint]
    rest: list[Constraint]


def ranking(context: Context, items: list[Constraint], select: Select, answer: Variable) -> Node:
    """ORDER BY a value, with a LIMIT."""
    key, descending = select.order[0]
    limit = select.limit or 1
    if not isinstance(key, Variable):
        raise unsupported(f"ORDER BY {key.name if isinstance(key, Call) else 'a constant'}")
    if key == answer:
        if limit > 1:
            raise unsupported("the top values of the answer itself")
        return aggregate(context, items, "MAX" if descending else "MIN", key)
    measure = _measure(items, key, [answer])
    node = Extreme("ARGMAX" if descending else "ARGMIN", _owners(context, items, measure, key), measure.path, limit)
    if limit > 1 and measure.owner != answer:
        context.notes.append(f"LIMIT {limit} is read as the top {limit} of {measure.owner}, rather than of the rows.")
    return _answers(context, measure, node, answer)


def aggregate(
    context: Context, items: list[Constraint], operator: str, value: Variable, member: Variable | None = None
) -> Node:
    links = [item for item in items if isinstance(item, Triple) and value in ends(item)]
    if len(links) != 1:
        raise unsupported(f"{operator} of a value that is not at the end of one path")
    measure = _measure(items, value, [member or leading_from(links[0], value)[1]])
    if member and measure.owner != member:
        raise unsupported(f"{operator} over a path with conditions along it")
    return Aggregate(operator, _owners(context, items, measure, value), measure.path)


def counting(context: Context, items: list[Constraint], select: Select, answer: Variable, counted: Variable) -> Node:
    """GROUP BY, where HAVING and the first key of a ranking are all about the count of one variable."""
    keys = [key for key in select.group_by if isinstance(key, Variable)]
    measure = _measure(items, counted, keys)
    if measure.owner not in keys or any(key in ends(item) for key in keys for item in measure.far):
        raise unsupported("a count over a path with conditions along it")
    members = rooted(context, measure.far, counted)
    sets = [rooted(context, measure.rest, measure.owner)]
    for test in (each for having in select.having for each in operands(having, "&&")):
        match filters.comparison(test):
            case ("gt", Call("COUNT"), Value("0")) if select.order:
                pass  # Only what has some members is ranked.
            case (operator, Call("COUNT"), Value() as number):
                sets.append(Compare(operator, measure.path, number, members))
            case _:
                raise unsupported("HAVING that does not compare a count with a number")
    node = intersection(sets)
    if select.order and select.limit:
        node = Extreme("ARGMAX" if select.order[0][1] else "ARGMIN", node, measure.path, select.limit, members)
    return _answers(context, measure, node, answer)


def _measure(items: list[Constraint], end: Variable, goals: Collection[Expression]) -> _Measure:
    """Walk from a variable towards a goal, as far as the first term that has conditions of its own."""
    rest = list(items)
    far: list[Constraint] = []
    path: Path = ()
    term: Term = end
    while term not in goals or not path:
        touching = [item for item in rest if term in ends(item)]
        if path and (len(touching) != 1 or not isinstance(touching[0], Triple)):
            break
        link = _link_towards(rest, term, goals)
        if link is None or len(link.paths) > 1:
            if path:
                break
            raise unsupported(f"a ranking or an aggregate of {end}, which no single path leads to")
        rest.remove(link)
        if not path:
            far = component(rest, end)
            rest = [item for item in rest if item not in far]
        term = leading_from(link, term)[1]
        path = leading_from(link, term)[0][0] + path
    if (isinstance(term, Variable) and any(term in ends(item) for item in far)) or term == end:
        raise unsupported("a cycle")
    return _Measure(term, path, far, rest)


def _link_towards(items: list[Constraint], term: Term, goals: Collection[Expression]) -> Triple | None:
    for link in items:
        if isinstance(link, Triple) and term in ends(link):
            other = leading_from(link, term)[1]
            beyond = component([item for item in items if item != link], other)
            if other in goals or any(end in goals for item in beyond for end in ends(item)):
                return link
    return None


def _owners(context: Context, items: list[Constraint], measure: _Measure, value: Variable) -> Node:
    """The set that is measured. A filter on the value becomes a condition on its owner."""
    if not measure.far:
        return rooted(context, measure.rest, measure.owner)
    if not all(isinstance(item, Test | Member) for item in measure.far):
        raise unsupported("a ranking or an aggregate of a variable that has patterns of its own")
    note_one_value(context, value)
    return rooted(context, items, measure.owner)


def _answers(context: Context, measure: _Measure, chosen: Node, answer: Variable) -> Node:
    """The answers that the chosen owners lead to."""
    if measure.owner == answer:
        return chosen
    link = _link_towards(measure.rest, measure.owner, [answer])
    if link is None:
        raise unsupported("a ranking that no single path connects to the answer")
    paths, other = leading_from(link, measure.owner)
    if isinstance(chosen, Extreme) and paths == ((Edge(paths[0][0].id),),) and paths[0][0].id.startswith("ps:"):
        # Every statement has a value, so it need not be said.
        conditions = [each for each in conjuncts(chosen.of) if each != Join(paths[0], Anything())]
        chosen = replace(chosen, of=intersection(conditions))
    near = component([item for item in measure.rest if item != link], other)
    return rooted(context, [*near, link, Member(measure.owner, chosen)], answer)
