"""Reading logical forms, with or without questions, from every format that we know."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import dspy

from ...errors import InputError, UnusableRow
from ...kb.forms.sexpr import MAX_FORM_CHARACTERS, parse
from ...kb.forms.subgraphs import path_form, tree_form, walked_form
from ..rows import Row
from ..tables import read_rows

_FORM = ("logicalform", "sexpression", "sexpr", "normedsexpr", "form")
_QUESTION = ("question", "outseq", "rawquestion")


class Examples(list[dspy.Example]):
    """A file's usable rows. `skipped` says where each other row is, and why it has no usable form."""

    def __init__(self) -> None:
        super().__init__()
        self.skipped: list[str] = []


def read_questions(path: str | Path, *, encoding: str = "utf-8") -> Examples:
    """Examples with the inputs `logical_form` and `names`, an `id`, and the `question` where the file has one."""
    examples = Examples()
    for item in stream_questions(path, encoding=encoding):
        if isinstance(item, UnusableRow):
            examples.skipped.append(str(item))
        else:
            examples.append(item)
    return examples


def stream_questions(path: str | Path, *, encoding: str = "utf-8") -> Iterator[dspy.Example | UnusableRow]:
    """Each row's example, or the reason why it has none. A malformed row raises."""
    for row in _whole_forms(read_rows(path, _FORM, encoding)):
        try:
            fields = _fields(row)
            parse(fields["logical_form"], fields["names"])
        except UnusableRow as error:
            yield UnusableRow(f"{row.place}: {error}")
        except InputError as error:
            raise error if str(error).startswith(row.place) else row.error(error) from None
        except (KeyError, TypeError, AttributeError) as error:
            raise row.error(f"its graph is not in the expected shape ({error})") from None
        else:
            yield dspy.Example(fields).with_inputs("logical_form", "names")


def _whole_forms(rows: Iterable[Row]) -> Iterator[Row]:
    """Join the lines of a form that is spread over several."""
    pending: Row | None = None
    for row in rows:
        if pending and "line" in row.fields:
            pending.fields["line"] += row.fields["line"]
            row = pending
        line = row.fields.get("line") if len(row.fields) == 1 else None
        is_open = isinstance(line, str) and line.lstrip()[:1] == "(" and line.count("(") > line.count(")")
        pending = row if is_open and len(row.fields["line"]) <= MAX_FORM_CHARACTERS else None
        if not pending:
            yield row
    if pending:
        yield pending


def _fields(row: Row) -> dict[str, Any]:
    question = row.text(*_QUESTION)
    if row.get("ingraph") is not None:
        form, names = _subgraph(row)
    elif any(key in row.fields for key in _FORM):
        form, names = row.text(*_FORM), _names(row)
    elif path := re.fullmatch(r"([^\t]*)\t[^\t]*\t([^\t]*#[^\t]*)(\t.*)?", row.text("line")):
        question, steps = path[1].replace("_", " ").strip(), path[2].partition("#<end>")[0].split("#")
        form, names = path_form(steps[0].replace("_", " "), steps[1::2])
    elif "line" in row.fields:
        form, names = row.text("line"), {}
    else:
        raise InputError("no logical form; a row needs the field or column `logical_form`")
    fields = {"id": row.text("id", "qid", "questionid") or str(row.number), "logical_form": form, "names": names}
    if question:
        fields["question"] = question
    extras = {name: row.get(name) for name in ("steps", "answer", "status", "alternatives", "problems", "lexicon")}
    return fields | {name: value for name, value in extras.items() if value and not row.from_table}


def _names(row: Row) -> dict[str, str]:
    given = row.get("names", "goldentitymap") or {}
    if isinstance(given, str):
        try:
            given = json.loads(given) if given.strip() else {}
        except (ValueError, RecursionError):
            given = None
    if not isinstance(given, dict):
        raise InputError('names must map ids to names, as in {"m.01x": "Blue"}')
    graph = row.get("graphquery") or {}
    if isinstance(graph, dict):
        for item in (*graph.get("nodes", ()), *graph.get("edges", ())):
            # The value node of a superlative is a placeholder.
            if item.get("function") not in ("argmax", "argmin"):
                given.setdefault(item.get("relation") or item["id"], item.get("friendly_name"))
        # A form leaves out the classes of its inner sets, which the graph still names.
        classes = {node["nid"]: node for node in graph.get("nodes", ()) if node.get("node_type") == "class"}
        for edge in graph.get("edges", ()):
            if edge.get("start") in classes and "." in edge["relation"]:
                given.setdefault(edge["relation"].rpartition(".")[0], classes[edge["start"]].get("friendly_name"))
    return {id.strip(): text for id, name in given.items() if (text := row.as_text(name, f"the name of {id}"))}


def _subgraph(row: Row) -> tuple[str, dict[str, str]]:
    graph = row.get("ingraph")
    names = {node: row.as_text(name, "a node's name") for node, name in graph["g_node_names"].items()}
    edges = [(subject, labels, object) for subject, ends in graph["g_adj"].items() for object, labels in ends.items()]
    answers = [row.as_text(answer, "an answer") for answer in row.get("answers") or ()]
    # PathQuestions lists the relations between two nodes, and WebQuestions has one.
    if any(isinstance(labels, list) for _, labels, _ in edges):
        return walked_form([(s, label, o) for s, labels, o in edges for label in labels], names, answers)
    return tree_form(edges, names, row.get("answerids") or [node for node, name in names.items() if name in answers])
