"""Reading a SPARQL query as a form. Nothing is executed or fetched."""

from collections.abc import Mapping
from functools import lru_cache

from ....errors import InputError
from ..ast import Form, Node, Value, parts, walk
from ..ids import PREFIXES
from ..sexpr import MAX_DEPTH, MAX_FORM_CHARACTERS
from .answers import read_query
from .query import unsupported
from .shapes import Shape, entity
from .syntax import read_select


def read(query: str, names: Mapping[str, str]) -> Form:
    """Raises `InputError` if the query is malformed, and `UnusableRow` if a tree cannot hold all of it."""
    if len(query) > MAX_FORM_CHARACTERS:
        raise InputError(f"the form is longer than the limit of {MAX_FORM_CHARACTERS:,} characters")
    try:
        root, notes, prefixes = _read(query)
    except RecursionError:
        raise InputError("the query has too many patterns, or is nested too deeply") from None

    # The names may be keyed by the query's own prefixes, which the tree does not keep.
    expanded = {}
    for id in names if prefixes else ():
        prefix, colon, local = id.partition(":")
        if colon and prefix in prefixes:
            expanded[entity(prefixes[prefix] + local).id] = names[id]
    return Form(root, {**expanded, **names} if expanded else names, notes)


@lru_cache(maxsize=16384)
def _read(query: str) -> tuple[Node, tuple[str, ...], dict[str, str]]:
    shape = Shape(query)
    root, notes = read_query(read_select(shape))
    if _height(root) > MAX_DEPTH:
        raise InputError(f"the form is nested deeper than the limit of {MAX_DEPTH}")
    if any(isinstance(item, Value) and not item.text.strip() for item in walk(root)):
        raise unsupported("an empty literal")
    own = {prefix: iri for prefix, iri in shape.prefixes.items() if iri != PREFIXES.get(prefix)}
    return root, notes, own


def _height(node: Node) -> int:
    operands = parts(node)[1]
    return max((len(each) if isinstance(each, tuple) else 1 + _height(each) for each in operands), default=0)
