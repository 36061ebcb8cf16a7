"""Logical forms: their tree, and the notations that are read into it."""

import re
from collections.abc import Mapping

from . import sexpr
from .ast import Form
from .sparql import Query

__all__ = ["is_sparql", "parse"]

_SPARQL = re.compile(r"#|(PREFIX|BASE|SELECT|ASK|CONSTRUCT|DESCRIBE|LOAD|CLEAR|DROP|CREATE)\b", re.I)


def is_sparql(logical_form: str) -> bool:
    """Whether a form is meant as SPARQL. An s-expression opens with a parenthesis."""
    text = logical_form.lstrip("\ufeff").lstrip()
    return bool(_SPARQL.match(text)) or (not text.startswith("(") and "{" in text)


def parse(logical_form: str, names: Mapping[str, str] | None = None) -> Form:
    """Parse an s-expression or a SPARQL query.

    Raises `InputError` if it is malformed, and `UnusableRow` if it is null, an id has no name, or it has a construct
    that a tree cannot hold.
    """
    if isinstance(logical_form, Query):
        form = Form(logical_form.root, {**logical_form.names, **(names or {})})
    elif is_sparql(logical_form):
        from .sparql.reader import read  # rdflib builds its grammar on import, which is slow.

        form = read(logical_form.lstrip("\ufeff"), names or {})
    else:
        return sexpr.parse(logical_form, names)
    for mention in form.mentions:
        form.name(mention)
    return form
