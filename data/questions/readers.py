"""Reading logical forms, with or without questions, from every format that we know."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dspy

from ...errors import InputError, MalformedQuery, UnusableRow
from ...kb.forms import parse
from ...kb.forms.subgraphs import path_form, tree_form, walked_form
from ..rows import Row, field_key
from .names import NameIds, looked_up_names, row_names
from .sources import DATA_SET_FORMS, FORM_FIELDS, SPARQL_FIELDS, QueryFile, has_form_field, question_rows
from .spreadsheet import is_exported

_ID = ("id", "qid", "questionid", "uid")
_QUESTION = ("question", "correctedquestion", "outseq", "rawquestion")
_CONSUMED = (*FORM_FIELDS, "names", "goldentitymap", "graphquery", "ingraph", "carried")
_OUR_FIELDS = ("steps", "answer", "status", "alternatives", "problems", "lexicon")
_ENGLISH = re.compile(r"\s*en\b", re.I)
_NO_FORM = ("", "null", "none")
# How LC-QuAD 2.0 marks a query that nobody worded.
_NO_QUESTION = ("n/a", "na", "[]")


class Examples(list[dspy.Example]):
    """A file's usable rows. `skipped` says where each other row is, and why it has no usable form."""

    def __init__(self) -> None:
        super().__init__()
        self.skipped: list[str] = []


@dataclass(frozen=True)
class _Found:
    """A row's form. `is_fallback` marks the SPARQL of a data set's row whose s-expression is null."""

    logical_form: str
    names: dict[str, str] = field(default_factory=dict)
    question: str = ""
    is_fallback: bool = False


def read_questions(path: str | Path, *, encoding: str = "utf-8", name_ids: NameIds | None = None) -> Examples:
    """Examples with the inputs `logical_form` and `names`, an `id`, and the `question` where the file has one.

    `carried` holds each row's other fields, as the file spells them. `name_ids` is asked for the ids that a row's
    own names lack. The path may be a folder of `.rq` files.
    """
    examples = Examples()
    for item in stream_questions(path, encoding=encoding, name_ids=name_ids):
        if isinstance(item, UnusableRow):
            examples.skipped.append(str(item))
        else:
            examples.append(item)
    return examples


def stream_questions(
    path: str | Path, *, encoding: str = "utf-8", name_ids: NameIds | None = None
) -> Iterator[dspy.Example | UnusableRow]:
    """Each row's example, or the reason why it has none. A malformed row or `.rq` file raises."""
    for row in question_rows(path, encoding):
        try:
            example = _example(row, name_ids)
        except UnusableRow as error:
            yield UnusableRow(f"{row.place}: {error}")
        except MalformedQuery as error:
            # Published sets hold a few queries that only their own server took.
            if isinstance(row, QueryFile):
                raise row.error(error) from None
            yield UnusableRow(f"{row.place}: {error}")
        except InputError as error:
            raise error if str(error).startswith(row.place) else row.error(error) from None
        else:
            yield example


def _example(row: Row, name_ids: NameIds | None) -> dspy.Example:
    try:
        found = _find_form(row)
    except (KeyError, TypeError, AttributeError) as error:
        raise row.error(f"its graph is not in the expected shape ({error})") from None
    fields: dict[str, Any] = {
        "id": row.text(*_ID) or str(row.number),
        "logical_form": found.logical_form,
        "names": _checked_names(found, name_ids),
    }
    question = found.question or _question(row)
    if question:
        fields["question"] = question
    # In someone else's table, a column such as `status` means something else.
    if not row.from_table or is_exported(row):
        fields |= {name: row.get(name) for name in _OUR_FIELDS if row.get(name)}
    if isinstance(fields.get("status"), str):
        fields["status"] = row.text("status").lower()
    fields["carried"] = _carried(row)
    return dspy.Example(fields).with_inputs("logical_form", "names")


def _checked_names(found: _Found, name_ids: NameIds | None) -> dict[str, str]:
    """The names with which the form parses."""
    names = dict(found.names)
    try:
        if name_ids:
            names |= looked_up_names(found.logical_form, names, name_ids)
        parse(found.logical_form, names)
    except InputError as error:
        # WebQSP's hardest queries are in a server's own dialect, which is no fault of the file.
        if found.is_fallback:
            raise UnusableRow(f"there is no logical form, and its SPARQL cannot stand in: {error}") from None
        raise
    return names


def _find_form(row: Row) -> _Found:
    if row.get("ingraph") is not None:
        return _Found(*_subgraph(row))
    if has_form_field(row) or isinstance(row.get("query"), dict):
        return _field_form(row)
    if "line" not in row.fields:
        raise InputError("no logical form; a row needs the field or column `sparql` or `logical_form`")
    path = re.fullmatch(r"([^\t]*)\t[^\t]*\t([^\t]*#[^\t]*)(\t.*)?", row.text("line"))
    if not path:
        return _Found(row.text("line"))
    steps = path[2].partition("#<end>")[0].split("#")
    form, names = path_form(steps[0].replace("_", " "), steps[1::2])
    return _Found(form, names, question=path[1].replace("_", " ").strip())


def _field_form(row: Row) -> _Found:
    form = row.text(*FORM_FIELDS)
    if form.lower() not in _NO_FORM:
        return _Found(form, row_names(row))
    query = _sparql(row)
    is_fallback = bool(query) and not row.fields.keys().isdisjoint(DATA_SET_FORMS)
    return _Found(query, row_names(row), is_fallback=is_fallback)


def _sparql(row: Row) -> str:
    query = row.get(*SPARQL_FIELDS)
    nested = row.fields.get("query")
    if query is None and isinstance(nested, dict):
        query = nested.get("sparql")
    if row.as_text(query, "sparql").lower() in _NO_FORM:
        return ""
    # As it is written: composing its letters would change its IRIs, and trimming its start its line numbers.
    return str(query).removeprefix("\ufeff").rstrip()


def _question(row: Row) -> str:
    given = row.get(*_QUESTION)
    if isinstance(given, list) and all(isinstance(each, dict) for each in given):
        english = (each for each in given if _ENGLISH.match(str(each.get("language", "en"))))
        given = next((each.get("string") for each in english), "")
    question = row.as_text(given, "question")
    return "" if question.lower() in _NO_QUESTION else question


def _carried(row: Row) -> dict[str, Any]:
    id_key = next((key for key in _ID if row.get(key) is not None), None)
    carried = {key: value for key, value in row.as_written.items() if field_key(key) not in (*_CONSUMED, id_key)}
    # An example that was saved whole brings what it carried.
    earlier = row.fields.get("carried")
    if isinstance(earlier, dict):
        return earlier | carried
    return carried if earlier is None else carried | {"carried": earlier}


def _subgraph(row: Row) -> tuple[str, dict[str, str]]:
    graph = row.get("ingraph")
    names = {node: row.as_text(name, "a node's name") for node, name in graph["g_node_names"].items()}
    edges = [(subject, labels, object) for subject, ends in graph["g_adj"].items() for object, labels in ends.items()]
    answers = [row.as_text(answer, "an answer") for answer in row.get("answers") or ()]
    # PathQuestions lists the relations between two nodes, and WebQuestions has one.
    if any(isinstance(labels, list) for _, labels, _ in edges):
        return walked_form([(s, label, o) for s, labels, o in edges for label in labels], names, answers)
    return tree_form(edges, names, row.get("answerids") or [node for node, name in names.items() if name in answers])
