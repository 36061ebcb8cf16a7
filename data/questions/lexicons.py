"""The lexicon as a TOML file that people edit."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import dspy
from pydantic import TypeAdapter, ValidationError

from ...errors import InputError, describe, unknown
from ...kb.verbalize.lexicon import BUILT_IN, Entry, Lexicon
from ..toml import read_toml

_FIELDS = [name for name in Entry.model_fields if name not in ("source", "confidence")]
_CARRIED = TypeAdapter(dict[str, Entry])
_UNCHECKED_CONFIDENCE = 0.3
_ORIGINS = {"user": "yours", "built-in": "built in", "labels": "from your questions", "model": "by a model"}
_HEADER = """\
# How each relation is said, the least sure first. {s} is its subject and {o} its object.
# Correct a sentence, then pass this file as --lexicon to `predict` or `compile`.
# Questions are marked as unsure while a sentence equals its `guess`. If it is right, delete that line.
# A field after # holds until you change the sentence. Remove the # to keep or to change it.
"""


def read_lexicon(path: str | Path) -> dict[str, Entry]:
    """The entries by id. Each is a table, or just a sentence."""
    entries = {}
    for id, table in read_toml(path).items():
        try:
            entries[id] = _entry({"sentence": table} if isinstance(table, str) else table)
        except (ValidationError, InputError) as error:
            raise InputError(f"{path}, entry {id}: {describe(error)}") from None
    if not entries:
        raise InputError(f"{path} has no entries")
    return entries


def _entry(table: Any) -> Entry:
    if not isinstance(table, dict):
        raise InputError("expected a sentence, or a table with one")
    fields = dict(table)
    guess = fields.pop("guess", None)
    for name, value in fields.items():
        if name not in _FIELDS:
            hint = "; an id with dots needs quotes round it" if "{s}" in str(value) else ""
            raise InputError(f"{unknown('field', name, _FIELDS)}{hint}")
    if fields.get("sentence") == "":
        raise InputError("the sentence is empty")
    if guess is not None and guess == fields.get("sentence"):
        fields["confidence"] = _UNCHECKED_CONFIDENCE
    return Entry.model_validate(fields)


def lexicon_of(row: dspy.Example, own: Mapping[str, Entry]) -> Lexicon:
    """The lexicon that a prediction was written with, from the entries that it carries. `own` goes before those."""
    try:
        carried = _CARRIED.validate_python(row.get("lexicon") or {})
    except ValidationError as error:
        raise InputError(f"the lexicon of row {row.get('id')}: {describe(error)}") from None
    return Lexicon(carried | dict(own)) if carried or own else BUILT_IN


def lexicon_text(entries: Mapping[str, Entry]) -> str:
    tables = [_HEADER]
    for id, entry in sorted(entries.items(), key=lambda pair: (pair[1].confidence, pair[0])):
        fields = entry.model_dump(include=set(_FIELDS), exclude_defaults=True)
        lines = [f"[{toml_value(id)}]  # {_ORIGINS.get(entry.source, 'by rule')}"]
        if entry.sentence:
            lines.append(f"sentence = {toml_value(fields.pop('sentence'))}")
        if not entry.is_sure:
            lines.append(f"guess = {toml_value(entry.sentence)}")
        for name, value in fields.items():
            stands = entry.source == "user" or (name == "object_type" and entry.value_type)
            lines.append(f"{'' if stands else '# '}{name} = {toml_value(value)}")
        tables.append("\n".join(lines) + "\n")
    return "\n".join(tables)


def toml_value(value: object) -> str:
    """JSON spells texts, lists and booleans as TOML does, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
