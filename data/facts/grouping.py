"""Gathering the rows of a table that are about one subject and relation."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from ...errors import InputError
from ..rows import Row
from .entries import Entry, has_objects
from .guards import FACT_LISTS
from .spreadsheet import is_exported

Keyed = tuple[Hashable, Entry]


def is_spread(row: Row) -> bool:
    """Whether other rows of the file may hold more objects of this row's subject."""
    return "object" in row.fields or (row.from_table and has_objects(row))


def origin(row: Row) -> Hashable:
    """Differs between rows that must stay apart, even with the same subject. Our CSV numbers its subjects."""
    if is_exported(row):
        return row.text("row") or None
    return None if row.from_table or is_spread(row) else row.number


def grouped(keyed: Iterable[Keyed]) -> list[list[Entry]]:
    """Each subject's entries, in the file's order. An id given on one of its rows holds for the others."""
    named = [((key, entry["subject"], entry["relation"].casefold()), entry) for key, entry in keyed]
    ids: defaultdict[Hashable, set[str]] = defaultdict(set)
    for name, entry in named:
        if entry["subject_id"]:
            ids[name].add(entry["subject_id"])
    groups: defaultdict[Hashable, list[Entry]] = defaultdict(list)
    for name, entry in named:
        entry["subject_id"] = entry["subject_id"] or _only_id(entry, ids[name])
        groups[name, entry["subject_id"]].append(entry)
    return list(groups.values())


def _only_id(entry: Entry, ids: set[str]) -> str:
    if len(ids) > 1:
        raise InputError(f"{entry['place']}: {entry['subject']!r} may be {' or '.join(sorted(ids))}; fill in its id")
    return next(iter(ids), "")


def merged(entries: list[Entry]) -> Entry:
    """One entry with the objects of all. A row that repeats another adds nothing."""
    whole = entries[0]
    seen = {_content(whole)}
    for entry in entries[1:]:
        if _content(entry) in seen:
            continue
        seen.add(_content(entry))
        if any(whole["object_ids"]) or any(entry["object_ids"]):
            _pad_ids(whole)
            _pad_ids(entry)
        for name in ("objects", "object_ids", "aliases", *FACT_LISTS):
            whole[name] += entry[name]
        for name in ("has_aliases", "known", "is_predicted"):
            whole[name] |= entry[name]
        if "status" in entry and whole.get("status") != "found":
            whole["status"] = entry["status"]
    return whole


def _content(entry: Entry) -> str:
    return repr([entry.get(name) for name in ("aliases", "object_ids", "status", *FACT_LISTS)])


def _pad_ids(entry: Entry) -> None:
    """Keep each id beside its label where only some rows have ids."""
    if not entry["object_ids"] and not entry["is_predicted"]:
        entry["object_ids"] = [""] * len(entry["objects"])
