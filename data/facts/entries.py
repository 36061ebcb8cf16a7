"""What one row of a file says: the subject and relation that it is about, and their objects."""

from collections.abc import Iterator
from typing import Any

from ..rows import Row, field_key
from . import cells, literals, numbers, spreadsheet
from .guards import FACT_LISTS, OF_ROW, Fact, listed_facts, read_guards
from .ids import plain_id, wikidata_id
from .relations import Catalogue, Relation

Entry = dict[str, Any]
"""The fields of an example."""

SUBJECT = ("subject", "subjectentity")
_SUBJECT_ID = ("subjectid", "subjectentityid")
_LISTS = ("objects", "objectentities", "objectentitiessurfaceforms")
_ID_LISTS = ("objectids", "objectentitiesid")
_OBJECTS = ("object", *_LISTS, *_ID_LISTS)
_NO_RELATION = (*SUBJECT, *_SUBJECT_ID, "id", "row", "note", "notes", "comment", "comments")


def questions(row: Row, relation: str | None, catalogue: Catalogue) -> list[Entry]:
    """The subject with its relation, or with each of the catalogue's relations that heads a column."""
    if spreadsheet.is_exported(row):
        row = spreadsheet.unescaped(row)
    names = [name for name in _relation_columns(row, catalogue).values() if catalogue.get(name)]
    if relation or not names:
        return [_question(row, relation)]
    return [_question(row, name) for name in names]


def entries(row: Row, relation: str | None, catalogue: Catalogue) -> Iterator[Entry]:
    """The row's subject and relation with their objects. A table with a column for each relation gives several."""
    if spreadsheet.is_exported(row):
        yield _exported(spreadsheet.unescaped(row), relation, catalogue)
    elif not row.from_table or has_objects(row):
        yield _given(row, _question(row, relation), catalogue)
    else:
        yield from _by_column(row, relation, catalogue)


def has_objects(row: Row) -> bool:
    return any(key in row.fields for key in _OBJECTS)


def paired(labels: list[str], ids: list[str]) -> list[Fact]:
    """Labels with their ids. Lists of different lengths cannot be paired, so the labels stand alone."""
    if len(ids) == len(labels):
        return [{"label": label, "id": id} for label, id in zip(labels, ids, strict=True)]
    return [{"label": label, "id": ""} for label in labels] or [{"label": id, "id": id} for id in ids if id]


def _question(row: Row, default_relation: str | None) -> Entry:
    subject = row.text(*SUBJECT)
    relation = row.text("relation") or default_relation
    if not subject:
        raise row.error("no subject; a row needs the field or column `subject` (or `SubjectEntity`)")
    if not relation:
        raise row.error("no relation; a row needs the field or column `relation`")
    cells.refuse_spreadsheet_error(row, subject)
    id = plain_id(cells.checked_id(row, row.text(*_SUBJECT_ID))) or wikidata_id(subject)
    return {"subject": subject, "relation": relation, "subject_id": id, "place": row.place}


def _relation_columns(row: Row, catalogue: Catalogue) -> dict[str, str]:
    """Relation names by column, for a table that has neither `relation` nor `object`."""
    if not row.from_table or "relation" in row.fields or has_objects(row):
        return {}
    spellings = {field_key(relation.name): relation.name for relation in catalogue}
    id_columns = {key + ending for key in row.columns for ending in ("id", "ids")}
    return {
        key: spellings.get(key, header)
        for key, header in row.columns.items()
        if key in spellings or not (key in _NO_RELATION or key in id_columns)
    }


def _by_column(row: Row, relation: str | None, catalogue: Catalogue) -> Iterator[Entry]:
    columns = _relation_columns(row, catalogue)
    if not columns or (relation and not any(map(catalogue.get, columns.values()))):
        raise row.error("no objects; a table needs the column `object`, for one fact a row, or `objects`")
    for key, name in columns.items():
        literal = _literal(catalogue, name)
        ids = cells.listed_ids(row, row.get(f"{key}id", f"{key}ids"))
        labels = _labels(row, row.get(key), ids, literal)
        entry = _question(row, name) | _objects(row, labels, ids, literal)
        # Such a table has a cell for every pair, so an empty one does not say that there is no object.
        if not row.text(key) and not ids:
            entry["status"] = "unknown"
        yield entry | _unguarded(entry)


def _given(row: Row, entry: Entry, catalogue: Catalogue) -> Entry:
    literal = _literal(catalogue, entry["relation"])
    if "object" in row.fields:
        ids = cells.single_id(row, row.get("objectid"))
        labels = cells.single_object(row, row.get("object"), has_id=bool(ids))
        ids += [""] * (len(labels) - len(ids))
    else:
        ids = cells.listed_ids(row, row.get(*_ID_LISTS, "objectid"))
        labels = _labels(row, row.get(*_LISTS), ids, literal)
    entry = entry | _objects(row, labels, ids, literal)
    entry |= _unguarded(entry)
    if row.from_table:
        return _with_objects(entry | spreadsheet.line_guards(row, entry["facts"]), entry)
    return entry | _json_guards(row, entry["facts"])


def _json_guards(row: Row, named: list[Fact]) -> Entry:
    """What `predict` wrote beside the objects. In the user's own rows, `facts` may hold anything."""
    listed = row.get("facts")
    if not isinstance(listed, list) or not all(isinstance(fact, dict) and "label" in fact for fact in listed):
        return read_guards(row, row.fields, OF_ROW, strict=False)
    guards = read_guards(row, row.fields, OF_ROW, strict=True)
    guards |= {name: listed_facts(row, name) for name in FACT_LISTS}
    return guards | {"facts": guards["facts"] or named, "is_predicted": "subjectentity" in row.fields}


def _exported(row: Row, relation: str | None, catalogue: Catalogue) -> Entry:
    entry = _question(row, relation)
    facts = spreadsheet.exported_fact(row)
    literal = _literal(catalogue, entry["relation"])
    for fact in facts:
        cells.refuse_spreadsheet_error(row, fact["label"])
        if literal:
            fact["label"] = literals.resaved_label(row, fact["label"], literal)
            fact["id"] = literals.resaved_label(row, fact["id"], literal)
    entry |= spreadsheet.line_guards(row, facts)
    labels = [fact["label"] for fact in entry["facts"]]
    # As in the file of `predict`, where a fact without an id is no prediction by id.
    ids = [fact["id"] for fact in entry["facts"] if fact["id"] or not entry["is_predicted"]]
    return entry | {"objects": labels, "object_ids": ids, "aliases": [[each] for each in labels], "has_aliases": False}


def _with_objects(guarded: Entry, given: Entry) -> Entry:
    """A line that is marked as withheld or as a conflict adds no object."""
    if given["facts"] and not guarded["facts"]:
        return guarded | {"objects": [], "object_ids": [], "aliases": []}
    return guarded


def _labels(row: Row, value: object, ids: list[Any], literal: Relation | None) -> list[Any]:
    # A comma in a value is for the value's reader to judge.
    if literal and isinstance(value, str) and "," in value and not set(value) & set(";|\n["):
        return [value]
    return cells.listed_objects(row, value, has_ids=any(ids))


def _objects(row: Row, labels: list[Any], given_ids: list[Any], literal: Relation | None) -> Entry:
    aliases = [_names(row, label, literal) for label in labels]
    ids = [plain_id(row.as_text(id, "an object's id")) for id in given_ids]
    if not ids and any(names and wikidata_id(names[0]) for names in aliases):
        ids = [""] * len(aliases)
    if len(aliases) == len(ids):
        pairs = [(names or [id], id) for names, id in zip(aliases, ids, strict=True) if names or id]
        aliases = [names for names, _ in pairs]
        ids = [id or wikidata_id(names[0]) for names, id in pairs]
    aliases = [names for names in aliases if names]
    return {
        "objects": [names[0] for names in aliases],
        "object_ids": ids,
        "aliases": aliases,
        "has_aliases": any(isinstance(label, list) for label in labels),
    }


def _names(row: Row, label: object, literal: Relation | None) -> list[str]:
    written = label if isinstance(label, list) else [label]
    names = [name for name in (row.as_text(alias, "an object") for alias in written) if name]
    if literal and row.from_table:
        return [literals.typed_label(row, name, literal) for name in names]
    if literal:
        return [literals.given_label(name, literal) for name in names]
    return [_plain(name) if numbers.is_spreadsheet_notation(name) else name for name in names]


def _plain(text: str) -> str:
    return numbers.plain_number(text) or text


def _unguarded(entry: Entry) -> Entry:
    facts = paired(entry["objects"], entry["object_ids"])
    return {"facts": facts, "withheld": [], "conflicts": [], "known": False, "is_predicted": False}


def _literal(catalogue: Catalogue, name: str) -> Relation | None:
    """The relation, if its objects are values."""
    relation = catalogue.get(name)
    return relation if relation and relation.is_literal else None
