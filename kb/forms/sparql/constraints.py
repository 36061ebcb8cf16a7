"""A group's elements as constraints: links between two terms, sets that one term is in, and tests of a value."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from ..ast import Named, Node, Not, Value
from . import filters
from .query import (
    BLANK,
    Bind,
    Call,
    Element,
    Expression,
    Filter,
    Nested,
    Pattern,
    Select,
    Term,
    Triple,
    Union,
    Values,
    Variable,
    bound,
    substituted,
    terms,
    unsupported,
    variables,
)
from .sets import union


@dataclass(frozen=True)
class Member:
    term: Term
    of: Node


@dataclass(frozen=True)
class Test:
    variable: Variable
    test: Expression


@dataclass(frozen=True)
class Choice:
    """A UNION, which meets the rest of its group at one or two terms."""

    ends: tuple[Term, ...]
    branches: tuple[Pattern, ...]


Constraint = Triple | Member | Test | Choice


@dataclass
class Context:
    """What the groups of one query share: its notes, and how to read what is nested in them."""

    read_group: Callable[[Context, Pattern, Term], Node]
    read_subquery: Callable[[Context, Select], Node]
    notes: list[str] = field(default_factory=list)


def ends(constraint: Constraint) -> tuple[Term, ...]:
    match constraint:
        case Triple():
            return constraint.subject, constraint.object
        case Member():
            return (constraint.term,)
        case Test():
            return (constraint.variable,)
    return constraint.ends


def constraints(context: Context, pattern: Pattern, exposed: Collection[Term]) -> list[Constraint]:
    """One constraint for each element. `exposed` are the terms that are used outside the group."""
    pattern = _without_optionals(context, _without_binds(pattern), exposed)
    found: list[Constraint] = []
    for index, element in enumerate(pattern):
        match element:
            case Triple():
                found.append(element)
            case Values(variable, constants):
                found.append(Member(variable, union(constants)))
            case Select():
                found.append(Member(element.names[0], context.read_subquery(context, element)))
            case Union():
                found.append(_choice(element, [*exposed, *terms(pattern[:index] + pattern[index + 1 :])]))
            case Nested("MINUS", inner):
                if not set(variables(inner)) & set(bound(pattern[:index])):
                    raise unsupported("MINUS that shares no variable with what precedes it")
                found.append(_nested(context, inner, pattern, "MINUS"))
            case Filter(Call("EXISTS" | "NOT EXISTS" as keyword, (tuple() as inner,))):
                found.append(_nested(context, inner, pattern, keyword))
            case Filter(Call("!", (Call("EXISTS", (tuple() as inner,)),))):
                found.append(_nested(context, inner, pattern, "NOT EXISTS"))
            case Filter(test):
                found.append(_filter(test, pattern))
            case _:
                raise unsupported("the label SERVICE inside another pattern")
    return list(dict.fromkeys(found))


def _filter(test: Expression, pattern: Pattern) -> Constraint:
    tested = variables(test)
    if len(tested) > 1:
        raise unsupported("a filter that compares or combines several variables")
    if not tested or tested[0] not in bound(pattern):
        raise unsupported("a filter on a variable that its group does not bind")
    allowed = filters.listed(test)
    return Member(tested[0], allowed) if allowed else Test(tested[0], test)


def _choice(element: Union, outside: list[Term]) -> Choice:
    shared: list[Term] = [variable for variable in variables(element) if variable in outside]
    if len(shared) > 2 or not set(shared) <= set(bound((element,))):
        raise unsupported("a UNION whose branches bind different or many variables")
    for term in () if shared else terms(element):
        if isinstance(term, Named) and term in outside and all(term in terms(each) for each in element.branches):
            return Choice((term,), element.branches)
    return Choice(tuple(shared), element.branches)


def _nested(context: Context, inner: Pattern, pattern: Pattern, keyword: str) -> Member:
    visible = variables(tuple(each for each in pattern if isinstance(each, Triple | Values | Select | Union)))
    shared: list[Term] = [variable for variable in variables(inner) if variable in visible]
    if not shared:
        entities = [term for each in pattern if isinstance(each, Triple) for term in terms(each)]
        shared += [term for term in terms(inner) if isinstance(term, Named) and term in entities][:1]
    if len(shared) != 1:
        raise unsupported(f"{keyword} that does not share exactly one variable with its group")
    node = context.read_group(context, inner, shared[0])
    return Member(shared[0], node if keyword == "EXISTS" else Not(node))


def _without_binds(pattern: Pattern) -> Pattern:
    """A BIND is VALUES if it names a constant, and else is written into the filters that use it."""
    aliases: dict[Variable, Expression] = {}
    rest: list[Element] = []
    for index, element in enumerate(pattern):
        if not isinstance(element, Bind):
            rest.append(element)
        elif isinstance(element.expression, Named | Value):
            rest.append(Values(element.variable, (element.expression,)))
        elif element.variable in variables(tuple(each for each in pattern[index + 1 :] if isinstance(each, Filter))):
            if not set(variables(element.expression)) <= set(bound(pattern[:index])):
                raise unsupported("BIND of a variable that is not bound before it")
            aliases[element.variable] = element.expression
        else:
            raise unsupported("BIND of a computed value")
    rest = [Filter(substituted(each.test, aliases)) if isinstance(each, Filter) else each for each in rest]
    if aliases.keys() & set(variables(tuple(rest))):
        raise unsupported("BIND of a computed value")
    return tuple(rest)


def _without_optionals(context: Context, pattern: Pattern, exposed: Collection[Term]) -> Pattern:
    """An OPTIONAL with !BOUND is a negation. Any other must leave the answer as it is, and becomes a note."""
    rest = list(pattern)
    for index, element in enumerate(pattern):
        if not (isinstance(element, Nested) and element.keyword == "OPTIONAL"):
            continue
        rest.remove(element)
        own = [variable for variable in variables(element) if variable not in bound(pattern[:index])]
        unbound = [Filter(Call("!", (Call("BOUND", (each,)),))) for each in own if each in bound(element.pattern)]
        negations = [test for test in unbound if test in rest]
        rest = [each for each in rest if each not in negations]
        required = tuple(each for each in rest if not (isinstance(each, Nested) and each.keyword == "OPTIONAL"))
        if set(own) & {*exposed, *variables(tuple(rest) if negations else required)}:
            raise unsupported("an OPTIONAL that the answer depends on")
        if negations:
            rest.append(Filter(Call("NOT EXISTS", (element.pattern,))))
        else:
            named = [variable for variable in own if not variable.startswith(BLANK)]
            context.notes.append(f"The OPTIONAL part for {', '.join(named) or 'no variable'} only adds columns.")
    return tuple(rest)
