"""Gathering the rows of a table that are about one subject and relation."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ...errors import InputError
from ..rows import Row
from .entries import Entry, has_objects
from .guards import FACT_LISTS
from .spreadsheet import is_exported
from .verdicts import settled

Keyed = tuple[Hashable, Entry]


class _Exported(NamedTuple):
    """A line of our CSV, which numbers its subjects. One that a reviewer added has no number."""

    number: float = math.inf


def is_spread(row: Row) -> bool:
    """Whether other rows of the file may hold more objects of this row's subject."""
    return "object" in row.fields or (row.from_table and has_objects(row))


def origin(row: Row) -> Hashable:
    """Differs between rows that must stay apart, even with the same subject."""
    if is_exported(row):
        # A spreadsheet may have saved 1200 as 1,200 or 1200.00.
        digits = re.sub(r"[.,]0{1,2}$|\D", "", row.text("row"))
        return _Exported(float(digits)) if digits else _Exported()
    return None if row.from_table or is_spread(row) else row.number


def grouped(keyed: Iterable[Keyed]) -> list[list[Entry]]:
    """Each subject's entries, in the file's order. An id given on one of its rows holds for the others."""
    named = [((key, *_about(entry)), entry) for key, entry in _in_exported_order(list(keyed))]
    ids: defaultdict[Hashable, set[str]] = defaultdict(set)
    for name, entry in named:
        if entry["subject_id"]:
            ids[name].add(entry["subject_id"])
    groups: defaultdict[Hashable, list[Entry]] = defaultdict(list)
    for name, entry in named:
        entry["subject_id"] = entry["subject_id"] or _only_id(entry, ids[name])
        groups[name, entry["subject_id"]].append(entry)
    return list(groups.values())


def _about(entry: Entry) -> tuple[str, str]:
    return entry["subject"], entry["relation"].casefold()


def _in_exported_order(keyed: list[Keyed]) -> list[Keyed]:
    """Our CSV's lines in the order of the predictions, however they were sorted. An added line joins its subject."""
    lines = [(key, entry) for key, entry in keyed if isinstance(key, _Exported)]
    if not lines:
        return keyed
    lines.sort(key=lambda line: (line[0], line[1].pop("position", math.inf)))
    numbers: dict[Hashable, _Exported] = {}
    ordered: list[Keyed] = []
    for key, entry in lines:
        first = numbers.setdefault(_about(entry), key)
        first_with_id = numbers.setdefault((*_about(entry), entry["subject_id"]), key)
        if key == _Exported():
            key = first_with_id if entry["subject_id"] and first_with_id != key else first
        ordered.append((key, entry))
    return ordered


def _only_id(entry: Entry, ids: set[str]) -> str:
    if len(ids) > 1:
        raise InputError(f"{entry['place']}: {entry['subject']!r} may be {' or '.join(sorted(ids))}; fill in its id")
    return next(iter(ids), "")


def merged(entries: list[Entry]) -> Entry:
    """One entry with the objects of all, and their verdicts applied. A row that repeats another adds nothing."""
    for entry in entries:
        entry.setdefault("rejected", [])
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
    return settled(whole)


def _content(entry: Entry) -> str:
    return repr([entry.get(name) for name in ("aliases", "object_ids", "status", *FACT_LISTS)])


def _pad_ids(entry: Entry) -> None:
    """Keep each id beside its label where only some rows have ids."""
    if not entry["object_ids"] and not entry["is_predicted"]:
        entry["object_ids"] = [""] * len(entry["objects"])
