"""A query as it was written, in the few constructs that a tree can hold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ....errors import UnusableRow
from ..ast import Named, Path, Value

BLANK = "?_:"
"""How the variable that stands for a blank node begins."""


class Variable(str):
    """Spelt with its question mark."""

    __slots__ = ()


Term = Variable | Named | Value


@dataclass(frozen=True)
class Call:
    """An operator, a function or an aggregate. The argument of EXISTS is a pattern."""

    name: str
    arguments: tuple[Expression | Pattern, ...]
    distinct: bool = False


Expression = Term | Call


@dataclass(frozen=True)
class Triple:
    """`paths` are the alternatives that lead from the subject to the object."""

    subject: Term
    paths: tuple[Path, ...]
    object: Term


@dataclass(frozen=True)
class Filter:
    test: Expression


@dataclass(frozen=True)
class Bind:
    expression: Expression
    variable: Variable


@dataclass(frozen=True)
class Values:
    variable: Variable
    constants: tuple[Named | Value, ...]


@dataclass(frozen=True)
class Union:
    branches: tuple[Pattern, ...]


@dataclass(frozen=True)
class Nested:
    """OPTIONAL, MINUS, or the label SERVICE."""

    keyword: str
    pattern: Pattern


@dataclass(frozen=True)
class Select:
    """A query or a subquery. ASK has no `columns`. Each key in `order` comes with whether it is descending."""

    columns: tuple[Expression, ...]
    where: Pattern
    names: tuple[Variable, ...] = ()
    distinct: bool = False
    group_by: tuple[Expression, ...] = ()
    having: tuple[Expression, ...] = ()
    order: tuple[tuple[Expression, bool], ...] = ()
    limit: int | None = None


Element = Triple | Filter | Bind | Values | Union | Nested | Select
Pattern = tuple[Element, ...]


def unsupported(construct: str) -> UnusableRow:
    return UnusableRow(f"the query has {construct}, which is not supported")


def terms(item: Element | Expression | Pattern) -> Iterator[Term]:
    """The terms that something mentions, in written order. Only its columns are visible outside a subquery."""
    match item:
        case Variable() | Named() | Value():
            yield item
        case Triple():
            yield from (item.subject, item.object)
        case Values():
            yield item.variable
        case Bind():
            yield from (*terms(item.expression), item.variable)
        case Select():
            yield from item.names
        case Filter():
            yield from terms(item.test)
        case Nested():
            yield from terms(item.pattern)
        case _:
            inner = item if isinstance(item, tuple) else item.branches if isinstance(item, Union) else item.arguments
            for each in inner:
                yield from terms(each)


def variables(*items: Element | Expression | Pattern) -> list[Variable]:
    return list(dict.fromkeys(term for item in items for term in terms(item) if isinstance(term, Variable)))


def bound(pattern: Pattern) -> list[Variable]:
    """The variables that have a value in every solution of a pattern."""
    found: list[Variable] = []
    for element in pattern:
        if isinstance(element, Triple | Values | Select):
            found += variables(element)
        elif isinstance(element, Union):
            branches = [bound(branch) for branch in element.branches]
            found += [variable for variable in branches[0] if all(variable in branch for branch in branches)]
    return list(dict.fromkeys(found))


def operands(expression: Expression, operator: str) -> list[Expression]:
    """The operands of a chain of `&&` or `||`."""
    if isinstance(expression, Call) and expression.name == operator:
        arguments = [argument for argument in expression.arguments if not isinstance(argument, tuple)]
        return [operand for argument in arguments for operand in operands(argument, operator)]
    return [expression]


def substituted(expression: Expression, aliases: dict[Variable, Expression]) -> Expression:
    """An expression with each variable that is an alias replaced by what it stands for."""
    if isinstance(expression, Call):
        arguments = [each if isinstance(each, tuple) else substituted(each, aliases) for each in expression.arguments]
        return replace(expression, arguments=tuple(arguments))
    return aliases.get(expression, expression) if isinstance(expression, Variable) else expression
