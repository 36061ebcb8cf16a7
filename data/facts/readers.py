"""Reading rows of facts: the LM-KBC format of any edition, and tables."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dspy

from ...errors import InputError
from ...kb.values import read_number
from ..rows import Row
from ..tables import read_rows

_SUBJECT = ("subject", "subjectentity")
_SUBJECT_ID = ("subjectid", "subjectentityid")
_LISTS = ("objects", "objectentities", "objectentitiessurfaceforms")
_ID_LISTS = ("objectids", "objectentitiesid")


def read_facts(path: str | Path, *, relation: str | None = None, encoding: str = "utf-8") -> list[dspy.Example]:
    """Examples with the inputs `subject`, `relation` and `subject_id`, and `objects`, `object_ids` and `aliases`.

    `relation` serves the rows that name none. In a table with one fact a row, a subject's rows are merged.
    """
    merged: dict[object, dict[str, Any]] = {}
    for row in read_rows(path, _SUBJECT, encoding):
        fields = _fields(row, relation)
        key = (
            (fields["subject"], fields["subject_id"], fields["relation"].casefold()) if _is_single(row) else row.number
        )
        if (earlier := merged.setdefault(key, fields)) is not fields:
            for name in ("objects", "object_ids", "aliases"):
                earlier[name] += fields[name]
    return [_example(fields) for fields in merged.values()]


def stream_subjects(
    path: str | Path, *, relation: str | None = None, encoding: str = "utf-8"
) -> Iterator[dspy.Example]:
    """The rows to predict, one at a time. A table with one fact a row gives each subject once."""
    seen: set[tuple[str, ...]] = set()
    for row in read_rows(path, _SUBJECT, encoding):
        fields = _question(row, relation)
        if _is_single(row):
            if (key := (fields["subject"], fields["subject_id"], fields["relation"].casefold())) in seen:
                continue
            seen.add(key)
        yield _example(fields)


def facts_of(row: dspy.Example) -> list[dict[str, Any]]:
    """A row's facts, each with at least a `label` and an `id`, which may be empty."""
    if facts := row.get("facts"):
        return facts
    ids = row.get("object_ids") or []
    if len(ids) == len(row.objects):
        return [{"label": label, "id": id} for label, id in zip(row.objects, ids, strict=True)]
    return [{"label": label, "id": ""} for label in row.objects] or [{"label": id, "id": id} for id in ids if id]


def require_gold(rows: list[dspy.Example], name: object) -> None:
    """Refuse a split whose answers are all empty, as those of the challenge's test splits are."""
    if not any(row.get("objects") or any(row.get("object_ids") or ()) for row in rows):
        cause = "every answer in it is empty, as in a test split" if rows else "it has no rows"
        raise InputError(f"{name} has no gold to tune or score on: {cause}")


def require_numbers(row: dspy.Example) -> None:
    """Refuse gold for a numeric relation that is no number, or that could be read as two different ones."""
    for label in map(str, row.objects):
        if read_number(label) is None or re.search(r"\d,(\d\d?|\d{4,})\b|\.\d+[.,]\d", label):
            place = row.get("place") or row.subject
            raise InputError(f"{place}: {label!r} is not a number such as 1234.5; write decimals with a point")


def _example(fields: dict[str, Any]) -> dspy.Example:
    return dspy.Example(fields).with_inputs("subject", "relation", "subject_id")


def _is_single(row: Row) -> bool:
    return "object" in row.fields


def _question(row: Row, default_relation: str | None) -> dict[str, Any]:
    subject, relation = row.text(*_SUBJECT), row.text("relation") or default_relation
    if not subject:
        raise row.error("no subject; a row needs the field or column `subject` (or `SubjectEntity`)")
    if not relation:
        raise row.error("no relation; a row needs the field or column `relation`")
    return {"subject": subject, "relation": relation, "subject_id": row.text(*_SUBJECT_ID), "place": row.place}


def _fields(row: Row, default_relation: str | None) -> dict[str, Any]:
    if row.from_table and not _is_single(row) and row.fields.keys().isdisjoint((*_LISTS, *_ID_LISTS)):
        raise row.error("no objects; a table needs the column `object`, for one fact a row, or `objects`")
    if _is_single(row):
        labels, ids = _listed(row, row.get("object"), ""), _listed(row, row.get("objectid"), "")
        ids += [""] * (len(labels) - len(ids))
    else:
        labels, ids = _listed(row, row.get(*_LISTS), ";|"), _listed(row, row.get(*_ID_LISTS), ";|,")
    aliases = [
        [text for alias in (label if isinstance(label, list) else [label]) if (text := row.as_text(alias, "an object"))]
        for label in labels
    ]
    object_ids = [row.as_text(id, "an object's id") for id in ids]
    if len(aliases) == len(object_ids):
        object_ids = [id for id, names in zip(object_ids, aliases, strict=True) if id or names]
        aliases = [names or [id] for id, names in zip(ids, aliases, strict=True) if id or names]
    aliases = [list(map(str, names)) for names in aliases if names]
    fields = _question(row, default_relation)
    fields |= {"objects": [names[0] for names in aliases], "object_ids": object_ids, "aliases": aliases}
    fields["has_aliases"] = any(isinstance(label, list) for label in labels)
    facts = row.get("facts")
    if isinstance(facts, list) and all(isinstance(fact, dict) and isinstance(fact.get("label"), str) for fact in facts):
        fields["facts"] = facts
    return fields


def _listed(row: Row, value: object, separators: str) -> list[Any]:
    """A list as it is, or one cell's items: a JSON or Python list, or text split at the separators."""
    if isinstance(value, list):
        return value
    text = row.as_text(value, "objects")
    if text.startswith("[") and text.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            try:
                return list(parse(text))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
        if separators:
            raise row.error(f"the list {text[:60]!r} needs quotes round its items")
    if separators and "\n" in text:
        return text.splitlines()
    if used := [separator for separator in separators if separator in text]:
        return text.split(used[0])
    if separators and row.from_table and ", " in text:
        raise row.error(
            f"{text[:60]!r} may be one object or several: separate objects with ; or |, or write a JSON list"
        )
    return [text] if text else []
