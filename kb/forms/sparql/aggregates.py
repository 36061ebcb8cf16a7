"""What an aggregate is taken over, and whether repeated rows could change it."""

from .query import (
    Call,
    Element,
    Expression,
    Nested,
    Pattern,
    Select,
    Triple,
    Union,
    Values,
    Variable,
    unsupported,
    variables,
)


def outer_calls(expression: Expression | Pattern) -> list[Call]:
    """The outermost functions and aggregates in an expression."""
    if not isinstance(expression, Call):
        return []
    if expression.name[0].isalpha():
        return [expression]
    return [call for argument in expression.arguments for call in outer_calls(argument)]


def aggregated(call: Call, where: Pattern, keys: list[Variable]) -> Variable:
    """The variable that is aggregated. COUNT(*) counts the only one there is."""
    if not call.arguments:
        free = [variable for variable in _visible(where) if variable not in keys]
        if len(free) != 1:
            raise unsupported("COUNT(*) over several variables")
        return free[0]
    if not isinstance(call.arguments[0], Variable):
        raise unsupported(f"{call.name} of a computed value")
    return call.arguments[0]


def _visible(where: Pattern) -> list[Variable]:
    optional = [each for each in where if isinstance(each, Nested) and each.keyword == "OPTIONAL"]
    return variables(*(each for each in where if isinstance(each, Triple | Values | Union | Select)), *optional)


def refuse_duplicates(call: Call, where: Pattern, key: list[Variable]) -> None:
    """Without DISTINCT, an aggregate is what the tree says only if no two rows agree on the key."""
    if not call.distinct and (set(_visible(where)) - set(key) or any(map(_repeats_rows, where))):
        raise unsupported(f"{call.name} over rows that may repeat (use DISTINCT)")


def _repeats_rows(element: Element) -> bool:
    match element:
        case Triple(paths=paths):
            return sum(map(len, paths)) > 1
        case Values(constants=constants):
            return len(set(constants)) < len(constants)
        case Select():
            return not element.distinct and element.group_by != element.columns and element.limit != 1
    return isinstance(element, Union)
