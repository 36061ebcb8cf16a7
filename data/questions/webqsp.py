"""A row as the systems that train on WebQSP take it."""

from typing import Any

import dspy

from ...kb.forms import is_sparql
from ...kb.forms.ast import Class, Edge, Form, Leaf, Named, Value, write
from ...kb.forms.ids import domain_of, schema_words
from .carried import answers_of, given_sparql
from .notation import check_s_expression, typed_literal


def webqsp_record(row: dspy.Example, form: Form) -> dict[str, Any]:
    check_s_expression(form, "WebQSP")

    def plain(leaf: Leaf) -> str:
        return typed_literal(leaf) if isinstance(leaf, Value) and is_sparql(row.logical_form) else leaf.id

    spellings: list[str] = []

    def placeholder(leaf: Leaf) -> str:
        spellings.append(plain(leaf) if isinstance(leaf, Value) else f"[ {_words(leaf, form)} ]")
        return "{}"

    # Leaves go in last, so that the brackets in a name are not spaced out.
    skeleton = write(form.root, placeholder).replace("(", "( ").replace(")", " )")
    record: dict[str, Any] = {
        "ID": row.id,
        "question": row.question,
        "sexpr": write(form.root, plain),
        "normed_sexpr": skeleton.format(*spellings),
        "gold_entity_map": {each.id: form.name(each) for each in form.mentions if isinstance(each, Named)},
    }
    if given_sparql(row):
        record["sparql"] = given_sparql(row)
    answers = answers_of(row)
    if answers is not None:
        record["answer"] = [answer.value for answer in answers]
    return record


def _words(leaf: Named | Class | Edge, form: Form) -> str:
    if isinstance(leaf, Named):
        return form.name(leaf)
    if domain_of(leaf.id):
        return leaf.id.replace(".", " , ").replace("_", " ")
    return form.given_name(leaf.id) or schema_words(leaf.id) or leaf.id
