"""A row with every field of GrailQA's own files."""

import re
from typing import Any

import dspy

from ...errors import UnusableRow
from ...kb.forms import is_sparql
from ...kb.forms.ast import Form, Leaf, Named, Value, write
from ...kb.forms.ids import canonical, domain_of, prefix_of
from ..rows import field_key
from .carried import Answer, answers_of, carried_field, carried_text
from .names import is_plain_name
from .notation import beyond, check_s_expression, query_of, typed_literal
from .query_graph import QueryGraph

_LEVELS = {"seen": "i.i.d.", "iid": "i.i.d.", "newcomposition": "compositional", "newrelation": "zero-shot"}
# GrailQA splits an s-expression at these, inside quotes too.
_SEPARATORS = re.compile(r"[\s()]+")


def grailqa_record(row: dspy.Example, form: Form) -> dict[str, Any]:
    check_s_expression(form, "GrailQA")

    def spell(leaf: Leaf) -> str:
        return _token(leaf, from_sparql=is_sparql(row.logical_form))

    graph = QueryGraph(form, spell)
    level = carried_text(row, "level")
    return {
        "qid": int(row.id) if re.fullmatch(r"[1-9][0-9]{0,17}", row.id) else row.id,
        "question": row.question,
        "answer": [_answer(each) for each in answers_of(row) or ()],
        "function": graph.function,
        "num_node": len(graph.nodes),
        "num_edge": len(graph.edges),
        "graph_query": {"nodes": graph.nodes, "edges": graph.edges},
        "sparql_query": _query(row, form),
        "domains": _domains(row, graph),
        "level": _LEVELS.get(field_key(level), level) or None,
        "s_expression": write(form.root, spell),
    }


def _token(leaf: Leaf, *, from_sparql: bool) -> str:
    if isinstance(leaf, Named) and is_plain_name(leaf):
        return _SEPARATORS.sub("_", leaf.id)
    token = typed_literal(leaf) if isinstance(leaf, Value) and from_sparql else leaf.id
    if _SEPARATORS.search(token):
        raise beyond("GrailQA", "a space or a parenthesis in an id or a literal")
    return token


def _query(row: dspy.Example, form: Form) -> str:
    try:
        return query_of(row, form)
    except UnusableRow:
        # Names in place of ids have no SPARQL, and the s-expression is still good to train on.
        return ""


def _answer(answer: Answer) -> dict[str, str]:
    if answer.is_entity:
        return {"answer_type": "Entity", "answer_argument": answer.value, "entity_name": answer.label}
    return {"answer_type": "Value", "answer_argument": answer.value}


def _domains(row: dspy.Example, graph: QueryGraph) -> list[str]:
    given = carried_field(row, "domains")
    if isinstance(given, list):
        return given
    return list(dict.fromkeys(_domain(edge["relation"]) for edge in graph.edges))


def _domain(relation: str) -> str:
    """A Freebase relation's domain, or another's vocabulary."""
    if domain_of(relation):
        first, second = relation.split(".")[:2]
        return f"{first}.{second}" if first in ("base", "user") else first
    id = canonical(relation)
    if re.fullmatch(r"P\d+", id):
        return "wikidata"
    return prefix_of(id) or re.sub(r"[^/#]*$", "", id) or "default"
