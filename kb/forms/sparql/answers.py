"""What a query asks for: a set, several columns, a number, or yes or no."""

from dataclasses import replace

from ....errors import UnusableRow
from ..ast import Aggregate, Anything, Ask, Columns, Count, Limit, Named, Node
from . import measures
from .aggregates import aggregated, outer_calls, refuse_duplicates
from .constraints import Constraint, Context, Member, Test, constraints
from .labels import without_labels
from .query import (
    Call,
    Pattern,
    Select,
    Term,
    Triple,
    Variable,
    bound,
    substituted,
    terms,
    unsupported,
    variables,
)
from .tree import read_group, rooted

_AGGREGATES = ("COUNT", "SUM", "AVG", "MIN", "MAX")


def read_query(select: Select) -> tuple[Node, tuple[str, ...]]:
    """The tree and the notes."""
    context = Context(read_group, _subquery)
    node = _select(context, without_labels(select)) if select.columns else _ask(context, select)
    return node, tuple(dict.fromkeys(context.notes))


def _subquery(context: Context, select: Select) -> Node:
    if len(select.columns) != 1:
        raise unsupported("a subquery with several columns")
    node = _select(context, without_labels(select))
    if isinstance(node, Count | Aggregate | Limit):
        raise unsupported("a subquery that computes a value or has a bare LIMIT")
    return node


def _ask(context: Context, select: Select) -> Node:
    if select != Select((), select.where):
        raise unsupported("ASK with GROUP BY, HAVING, ORDER BY or LIMIT")
    where = without_labels(select).where
    subjects = [element.subject for element in where if isinstance(element, Triple)]
    roots: list[Term] = []
    roots += [term for term in subjects if isinstance(term, Named)][:1]
    roots += [term for term in subjects if isinstance(term, Variable)]
    roots += [*bound(where), *(term for term in terms(where) if isinstance(term, Named))]
    # Any term will do as the root, but a filtered value or a variable of one branch cannot be it.
    errors = []
    for root in list(dict.fromkeys(roots))[:8]:
        try:
            return Ask(read_group(context, where, root))
        except UnusableRow as error:
            errors.append(error)
    raise errors[0] if errors else unsupported("an empty pattern")


def _select(context: Context, select: Select) -> Node:
    if select.limit == 0:
        raise unsupported("LIMIT 0")
    aliases = dict(zip(select.names, select.columns, strict=True))
    order = tuple((substituted(key, aliases), descending) for key, descending in select.order)
    select = replace(select, order=order, having=tuple(substituted(test, aliases) for test in select.having))
    if select.order and not select.limit:
        context.notes.append("ORDER BY only sorts the answer.")
        select = replace(select, order=())

    answer = select.columns[0]
    if isinstance(answer, Call) and answer.name in _AGGREGATES:
        return _aggregate(context, select, answer)
    if not isinstance(answer, Variable):
        raise unsupported(f"an answer computed with {answer.name if isinstance(answer, Call) else 'a constant'}")
    if select.group_by or select.having:
        node = _grouped(context, select, answer)
    elif select.order:
        items = _constraints(context, select.where, variables(answer, select.order[0][0]))
        node = measures.ranking(context, items, select, answer)
        _note_columns(context, select, [answer])
    else:
        node = _columns(context, select, answer)

    if any(key != answer for key, _ in select.order[1:]):
        context.notes.append("The later keys of ORDER BY only break ties.")
    if select.limit and not select.order:
        context.notes.append(f"LIMIT {select.limit} only shortens the list of answers.")
        return Limit(node, select.limit)
    return node


def _constraints(context: Context, where: Pattern, needed: list[Variable]) -> list[Constraint]:
    items = constraints(context, where, needed)
    known = {*bound(where), *(item.term for item in items if isinstance(item, Member))}
    for variable in needed:
        if variable not in known:
            raise unsupported("an answer or a key that its patterns do not bind")
    return items


def _columns(context: Context, select: Select, answer: Variable) -> Node:
    if any(isinstance(column, Call) for column in select.columns):
        raise unsupported("a computed column")
    linked = variables(tuple(element for element in select.where if isinstance(element, Triple)))
    asked = [column for column in variables(*select.columns) if column == answer or column in linked]
    items = _constraints(context, select.where, asked)
    # A column that is filtered shows why a row was chosen, and is not a second question.
    filtered = {item.variable for item in items if isinstance(item, Test)}
    asked = [column for column in asked if column == answer or column not in filtered]
    _note_columns(context, select, asked)
    trees = []
    for column in asked:
        marks = [Member(other, Anything(is_column=True)) for other in asked if other != column]
        trees.append(rooted(context, items + marks, column))
    return Columns(tuple(trees)) if trees[1:] else trees[0]


def _note_columns(context: Context, select: Select, asked: list[Variable]) -> None:
    for name, column in zip(select.names[1:], select.columns[1:], strict=True):
        if isinstance(column, Variable) and column not in variables(select.where):
            context.notes.append(f"The column {name} is never bound.")
        elif column not in asked:
            context.notes.append(f"The column {name} is shown beside the answer, and is not asked for.")


def _aggregate(context: Context, select: Select, call: Call) -> Node:
    if select.group_by or select.having:
        raise unsupported(f"{call.name} for each group")
    if select.columns[1:]:
        raise unsupported("several aggregates")
    if select.limit:
        context.notes.append("ORDER BY and LIMIT do not change an answer of one row.")
    where = select.where
    value = aggregated(call, where, [])
    if call.name == "COUNT":
        refuse_duplicates(call, where, [value])
        return Count(rooted(context, _constraints(context, where, [value]), value))
    if call.name in ("MIN", "MAX"):
        return measures.aggregate(context, _constraints(context, where, [value]), call.name, value)
    if call.distinct:
        raise unsupported(f"{call.name}(DISTINCT)")

    match where:
        case (Select((Variable() as member, last), inner) as pairs,) if last == value:
            if pairs == Select((member, value), inner, (member, value), distinct=True):
                items = _constraints(context, inner, [member, value])
                return measures.aggregate(context, items, call.name, value, member)
    owners = variables(*(each for each in where if isinstance(each, Triple) and value in terms(each)))
    refuse_duplicates(call, where, owners)
    return measures.aggregate(context, _constraints(context, where, [value]), call.name, value)


def _grouped(context: Context, select: Select, answer: Variable) -> Node:
    keys = [key for key in select.group_by if isinstance(key, Variable)]
    if answer not in keys or len(keys) < len(select.group_by):
        raise unsupported("GROUP BY something other than the answer")
    deciding = [*select.having, *(key for key, _ in select.order[:1])]
    if not deciding:
        shown = [column for column in select.columns if isinstance(column, Call)]
        if shown:
            raise unsupported(f"{shown[0].name} for each group")
        return _columns(context, select, answer)

    calls = [call for each in deciding for call in outer_calls(each)]
    for call in calls:
        if call.name != "COUNT":
            raise unsupported(f"groups chosen by {call.name}")
    counted = {aggregated(call, select.where, keys) for call in calls}
    if len(counted) != 1 or counted <= set(keys) or (select.order and select.order[0][0] not in calls):
        raise unsupported("groups chosen by something other than one count")
    for call in calls:
        refuse_duplicates(call, select.where, [*keys, *counted])
    _note_columns(context, select, [answer])
    items = _constraints(context, select.where, [*keys, *counted])
    return measures.counting(context, items, select, answer, counted.pop())
