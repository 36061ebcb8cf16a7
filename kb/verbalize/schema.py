"""The words that a form has for its classes, relations and leaves."""

from ..forms.ast import ATTRIBUTE, And, Edge, Form, Named, Node, Path, Value
from .english import Label, label_of, words_of

_BOUNDS = {"from": "start date", "to": "end date"}


def edge_label(form: Form, edge: Edge) -> Label:
    return label_of(edge.id, form.names.get(edge.id))


def class_noun(form: Form, id: str) -> str:
    return words_of(id, form.names.get(id))


def domain_id(edge: Edge) -> str:
    """The class that a relation belongs to, if its id tells: `film.actor` for `film.actor.roles`."""
    return edge.id.rpartition(".")[0]


def domain_noun(form: Form, edge: Edge) -> str:
    """That class in words, or nothing: "actor" for `film.actor.roles`."""
    domain = domain_id(edge)
    return class_noun(form, domain) if domain else ""


def measure_noun(form: Form, edge: Edge) -> str:
    """What a relation to a number or a date is called: "area", or "start date" for `from`."""
    text = edge_label(form, edge).text
    return _BOUNDS.get(text, text)


def is_about_time(form: Form, path: Path, value: Node | None = None) -> bool:
    """Whether a path ends in a date. The value's datatype decides if it has one, and else the last label."""
    if isinstance(value, Value) and value.datatype not in ("", ATTRIBUTE):
        return value.datatype.startswith(("date", "gYear"))
    return edge_label(form, path[-1]).is_time


def names_of(form: Form, node: Node) -> str:
    """The name of a leaf or of several, as in "Ada and Byron". Any other node has none."""
    if isinstance(node, Named | Value):
        return form.name(node)
    if isinstance(node, And):
        left = names_of(form, node.left)
        right = names_of(form, node.right)
        if left and right:
            return f"{left} and {right}"
    return ""
