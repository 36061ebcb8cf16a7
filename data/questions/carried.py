"""What a row brought with it, whichever data set spelt it: its query, its split and its answers."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import dspy

from ...errors import InputError, unknown
from ...kb.forms import is_sparql
from ..rows import field_key
from .sources import SPARQL_FIELDS

_IRI = re.compile(r"([a-z][a-z0-9+.-]*://|urn:|mailto:|tag:)\S+")
_BARE_ID = re.compile(r"[mg]\.[0-9][\w-]*|Q[1-9]\d*")


@dataclass(frozen=True)
class Answer:
    """An entity's IRI or id, or a literal's lexical form."""

    value: str
    label: str
    is_entity: bool


def carried_field(row: dspy.Example, *keys: str) -> Any:
    """The first of these fields that the row carries, by field key."""
    by_key = {field_key(name): value for name, value in (row.get("carried") or {}).items()}
    return next((by_key[key] for key in keys if by_key.get(key) not in (None, "")), None)


def carried_text(row: dspy.Example, key: str) -> str:
    value = carried_field(row, key)
    return "" if value is None else str(value).strip()


def given_sparql(row: dspy.Example) -> str:
    """The query as the row's author wrote it, if there is one."""
    if is_sparql(row.logical_form):
        return row.logical_form
    query = carried_field(row, *SPARQL_FIELDS)
    return query if isinstance(query, str) else ""


def rows_of_split(rows: Iterable[dspy.Example], split: str) -> list[dspy.Example]:
    by_split: dict[str, list[dspy.Example]] = {}
    for row in rows:
        by_split.setdefault(carried_text(row, "split"), []).append(row)
    splits = [name for name in by_split if name]
    if not splits:
        raise InputError("--split needs rows with a `split`, and these have none")
    if split not in splits:
        raise unknown("split", split, splits)
    return by_split[split]


def answers_of(row: dspy.Example) -> list[Answer] | None:
    """The row's answers, or None if it does not give them."""
    given = carried_field(row, "answers", "answer")
    if given is None:
        given = row.get("answer")
    if given is None:
        return None
    items = _items(given)
    labels = _items(carried_field(row, "answerlabels") or [])
    if len(labels) != len(items):
        labels = [""] * len(items)
    return [answer for item, label in zip(items, labels, strict=True) for answer in _answers(item, str(label or ""))]


def is_sparql_results(item: object) -> bool:
    return isinstance(item, dict) and ("results" in item or "boolean" in item)


def _items(given: object) -> list[Any]:
    """A list, which a table holds as JSON, or a single item."""
    if isinstance(given, str) and given.startswith("["):
        try:
            return json.loads(given)
        except ValueError, RecursionError:
            return [given]
    return given if isinstance(given, list) else [given]


def _answers(item: Any, label: str) -> list[Answer]:
    if is_sparql_results(item):
        return _result_answers(item)
    if isinstance(item, dict) and "answer_argument" in item:
        value = str(item["answer_argument"])
        return [Answer(value, str(item.get("entity_name") or value), item.get("answer_type") == "Entity")]
    value = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
    # A literal is its own label, so an id that is called the same is only text that looks like one.
    is_id = bool(_BARE_ID.fullmatch(value)) and label != value
    return [Answer(value, label or value, is_id or bool(_IRI.fullmatch(value)))]


def _result_answers(results: dict[str, Any]) -> list[Answer]:
    if "boolean" in results:
        truth = str(results["boolean"]).lower()
        return [Answer(truth, truth, is_entity=False)]
    try:
        columns = results.get("head", {}).get("vars", ())
        bindings = filter(None, results["results"].get("bindings", ()))
        # The answer is the first column, but some editions of QALD list other variables than they bind.
        terms = [next((each[name] for name in columns if name in each), next(iter(each.values()))) for each in bindings]
        return [Answer(str(term["value"]), str(term["value"]), term.get("type") == "uri") for term in terms]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"`answers` are not SPARQL results in the expected shape ({error})") from None
