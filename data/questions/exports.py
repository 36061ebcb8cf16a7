"""Generated questions as training rows for KBQA systems."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

import dspy

from ...kb.forms.ast import Class, Compare, Count, Edge, Extreme, Form, Leaf, Named, write
from ...kb.forms.sexpr import parse

_FUNCTIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "ARGMAX": "argmax", "ARGMIN": "argmin"}


def export_questions(
    rows: Iterable[dspy.Example], format: str, *, with_unsure: bool = False
) -> tuple[str, Counter[str]]:
    """A JSON array with a row for each wording, and how many rows were left out, by reason."""
    exported, left_out = [], Counter()
    for row in rows:
        if not row.get("question"):
            left_out["they have no question"] += 1
            continue
        if (row.get("status") == "unsure" or row.get("problems")) and not with_unsure:
            left_out["they are unsure or failed the check; correct the lexicon, or pass --unsure"] += 1
            continue
        form = parse(row.logical_form, row.names)
        for number, question in enumerate([row.question, *row.get("alternatives", ())]):
            id = f"{row.id}-{number + 1}" if number else row.id
            exported.append(FORMATS[format](id, question, form) | ({"answer": row.answer} if "answer" in row else {}))
    return json.dumps(exported, indent=1, ensure_ascii=False) + "\n", left_out


def _grailqa(id: str, question: str, form: Form) -> dict[str, Any]:
    functions = [_FUNCTIONS[item.operator] for item in form.items if isinstance(item, Compare | Extreme)]
    kinds = {Class: "class", Named: "entity"}
    nodes = [item for item in form.items if isinstance(item, Leaf) and not isinstance(item, Edge)]
    return {
        "qid": int(id) if id.isdecimal() and id[0] != "0" else id,
        "question": question,
        "s_expression": form.source,
        "function": "count" if isinstance(form.root, Count) else next(iter(functions), "none"),
        "num_edge": form.hops,
        "graph_query": {
            "nodes": [
                {
                    "nid": at,
                    "node_type": kinds.get(type(node), "literal"),
                    "id": node.id,
                    "friendly_name": form.names.get(node.id),
                }
                for at, node in enumerate(nodes)
            ],
            "edges": [
                {"relation": e.id, "friendly_name": form.names.get(e.id)} for e in form.schema if isinstance(e, Edge)
            ],
        },
    }


def _webqsp(id: str, question: str, form: Form) -> dict[str, Any]:
    def bracketed(leaf: Leaf) -> str:
        if isinstance(leaf, Class | Edge):
            return f"[ {leaf.id.replace('.', ' , ').replace('_', ' ')} ]"
        return f"[ {form.name(leaf)} ]" if isinstance(leaf, Named) else leaf.id

    spellings: list[str] = []
    # Leaves go in last, so that the brackets in a name are not spaced out.
    skeleton = write(form.root, lambda leaf: spellings.append(bracketed(leaf)) or "{}")
    return {
        "ID": id,
        "question": question,
        "sexpr": form.source,
        "normed_sexpr": skeleton.replace("(", "( ").replace(")", " )").format(*spellings),
        "gold_entity_map": {each.id: form.name(each) for each in form.mentions if isinstance(each, Named)},
    }


FORMATS = {"grailqa": _grailqa, "webqsp": _webqsp}
