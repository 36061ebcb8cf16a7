"""Writing a form in another system's notation, or saying why that cannot hold it."""

import re

import dspy

from ...errors import UnusableRow
from ...kb.forms import ast
from ...kb.forms.ids import PREFIXES
from ...kb.forms.sparql import to_sparql
from .carried import given_sparql

_BEYOND_S_EXPRESSIONS: dict[type, str] = {
    ast.Ask: "yes/no questions",
    ast.Or: "OR",
    ast.Not: "NOT",
    ast.Aggregate: "SUM, AVG, MIN or MAX",
    ast.Year: "a filter on a year",
    ast.Match: "a filter on text",
    ast.Limit: "LIMIT",
    ast.Columns: "several columns",
    ast.Anything: "a relation to anything at all",
}
_NUMBER = re.compile(r"[-+]?\d*(\.\d+)?([eE][-+]?\d+)?")


def query_of(row: dspy.Example, form: ast.Form) -> str:
    """The row's own SPARQL, or else its form written as SPARQL."""
    return given_sparql(row) or to_sparql(form.root, form.names)


def beyond(notation: str, construct: str) -> UnusableRow:
    return UnusableRow(f"{notation}'s notation cannot express {construct}; export them as qald or csv")


def check_s_expression(form: ast.Form, notation: str) -> None:
    """Refuse a form that needs more than the operators of the Freebase data sets."""
    for item in reversed(form.items):
        construct = _construct(item)
        if construct:
            raise beyond(notation, construct)


def _construct(item: ast.Node | ast.Edge) -> str:
    match item:
        case ast.Edge() if item.repeat:
            return "a repeated relation"
        case ast.Extreme() | ast.Compare() if item.counted:
            return "ranking or comparing by a count"
        case ast.Extreme() if item.limit > 1:
            return "the top k"
        case ast.Compare(operator="ne"):
            return '"other than"'
        case ast.Compare() if not isinstance(item.value, ast.Value):
            return "a comparison with another entity's value"
    return _BEYOND_S_EXPRESSIONS.get(type(item), "")


def datatype_of(value: ast.Value) -> str:
    """The name of a literal's type, which the spelling of a bare number implies. Plain text has none."""
    if value.datatype:
        return value.datatype
    number = _NUMBER.fullmatch(value.id)
    if not number:
        return "boolean" if value.id in ("true", "false") else ""
    if number[2]:
        return "double"
    return "decimal" if number[1] else "integer"


def typed_literal(value: ast.Value) -> str:
    """A literal of SPARQL as the Freebase data sets spell it: `5^^http://www.w3.org/2001/XMLSchema#integer`."""
    datatype = datatype_of(value)
    written = value.id.partition("^^")[2].strip("<>")
    if written and not written.startswith("xsd:"):
        return f"{value.text}^^{written}"
    return f"{value.text}^^{PREFIXES['xsd']}{datatype}" if datatype else value.id
