"""Analysing a set into a noun and the clauses that are said of it."""

from dataclasses import dataclass, field

from ..forms.ast import And, Class, Compare, During, Edge, Extreme, Form, Join, Named, Node
from .english import singular, stems
from .schema import class_noun, domain_id, domain_noun, edge_label

_BARE_MEASURES = ("number", "amount", "value", "rate")


@dataclass(frozen=True)
class Description:
    """A set as English has it: "film", which "was directed by Ozu" and "has the genre drama".

    Args:
        noun: The set's class in words. It is empty if the form names no class.
        clauses: The conditions on its members. Each `Join` among them follows one relation.
    """

    noun: str = ""
    clauses: list[Node] = field(default_factory=list)


def describe(form: Form, node: Node) -> Description:
    match node:
        case Class(id):
            return Description(noun=class_noun(form, id))
        case And(left, right):
            return _describe_both(form, left, right)
        case Extreme(operator, of, (first, *rest)) if _leads_on(form, rest):
            # "The rocket that has the engine with the largest mass".
            kind = Class(domain_id(rest[0]) or "thing")
            extreme = Extreme(operator, kind, tuple(rest))
            return _with_clause(describe(form, of), Join((first,), extreme))
        case Compare(operator, (first, *rest), value) if _leads_on(form, rest):
            # "Has an engine with a mass less than 5".
            comparison = Compare(operator, tuple(rest), value)
            return Description(clauses=[Join((first,), comparison)])
        case Extreme(_, of, _) | During(of, _, _):
            return _with_clause(describe(form, of), node)
        case Join((first, *rest), target) if rest:
            inner = Join(tuple(rest), target)
            return Description(clauses=[Join((first,), inner)])
    return Description(clauses=[node])


def head_noun(form: Form, description: Description, default: str = "") -> str:
    """What to call a set's members: its class, else its role, else the class that one of its relations belongs to."""
    if description.noun:
        return description.noun
    role = _first_role(form, description)
    if role:
        return singular(edge_label(form, role.path[0]).text)
    for clause in description.clauses:
        if isinstance(clause, Join | Compare | Extreme) and not clause.path[0].reverse:
            domain = domain_noun(form, clause.path[0])
            if domain:
                return domain
    return default or "thing"


def naming_role(form: Form, description: Description) -> Join | None:
    """The role that can stand for a set, as its class adds nothing: "the capital city of Peru" is plainly a city."""
    role = _first_role(form, description)
    if role and stems(description.noun) <= stems(edge_label(form, role.path[0]).text):
        return role
    return None


def _first_role(form: Form, description: Description) -> Join | None:
    """A role is a clause that makes a set something of something, such as "the capital of Peru"."""
    for clause in description.clauses:
        match clause:
            case Join((edge, *_), _) if edge.reverse and edge_label(form, edge).kind == "noun":
                return clause
    return None


def _describe_both(form: Form, left: Node, right: Node) -> Description:
    first = describe(form, left)
    second = describe(form, right)
    clauses = [*first.clauses, *second.clauses]
    if first.noun and isinstance(right, Class):
        # "The actor that is a singer".
        clauses.append(right)
    return Description(first.noun or second.noun, _merge_names(clauses))


def _with_clause(description: Description, clause: Node) -> Description:
    return Description(description.noun, [*description.clauses, clause])


def _merge_names(clauses: list[Node]) -> list[Node]:
    """Two clauses with one relation and a name each become one: "the genre of Blue and Kind of Blue"."""
    merged = clauses[:1]
    for clause in clauses[1:]:
        match merged[-1], clause:
            case Join(path, Named() as first), Join(other_path, Named() as second) if path == other_path:
                merged[-1] = Join(path, And(first, second))
            case _:
                merged.append(clause)
    return merged


def _leads_on(form: Form, rest: list[Edge]) -> bool:
    """Whether the rest of a measure's path goes on to another thing, and not just to the number inside a record."""
    if len(rest) == 1:
        return edge_label(form, rest[0]).text not in _BARE_MEASURES
    return bool(rest)
