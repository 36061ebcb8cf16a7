"""A reviewer's verdicts, and what they do to a row's facts."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...kb.labels import label_key
from .guards import ACCEPTED, FACT_LISTS, REJECTED, STANDING, Fact

REPLACED = "replaced"
"""The verdict on an object that the reviewer typed over, until the row's other lines have been read."""


def is_accepted(fact: Fact) -> bool:
    return fact.get("verdict") == ACCEPTED


def is_same(first: Fact, second: Fact) -> bool:
    if first.get("id") and second.get("id"):
        return first["id"] == second["id"]
    return label_key(first["label"]) == label_key(second["label"])


def settled(row: dict[str, Any]) -> dict[str, Any]:
    """A row just read, with each fact in the list where its verdict puts it."""
    standing = [fact for name in STANDING for fact in row[name]]
    accepted = [fact for fact in standing if is_accepted(fact)]
    # A line may have been copied to add an object, so what still stands on another line was not replaced.
    earlier = [fact for fact in row["rejected"] if fact.get("verdict") != REPLACED or not _find(fact, standing)]
    rejected = earlier + [fact for fact in standing if fact.get("verdict") == REJECTED]
    row = row | {"rejected": [fact | {"verdict": REJECTED} for fact in earlier]}
    return row | judged(row, accepted, rejected) if accepted or rejected else row


def judged(row: Mapping[str, Any], accepted: Sequence[Fact], rejected: Sequence[Fact]) -> dict[str, Any]:
    """The fields that these verdicts change. An accepted fact that the row lacks is added, and a rejection wins."""
    lists: dict[str, list[Fact]] = {name: [] for name in FACT_LISTS}
    lists["rejected"] += row.get("rejected") or ()
    for name in STANDING:
        for fact in row.get(name) or ():
            if _find(fact, rejected):
                _reject(fact, lists["rejected"])
            elif _find(fact, accepted):
                _accept(fact, lists["facts"])
            else:
                lists[name].append(fact)
    for fact in accepted:
        if not _find(fact, rejected):
            _accept(fact, lists["facts"])
    lists["rejected"] = [fact for fact in lists["rejected"] if not _find(fact, lists["facts"])]
    return lists | object_fields(row, lists["facts"]) | _status(lists)


def object_fields(row: Mapping[str, Any], facts: Sequence[Fact]) -> dict[str, Any]:
    """The fields that repeat a row's facts."""
    aliases = {names[0]: names for names in row.get("aliases") or ()}
    return {
        "objects": [fact["label"] for fact in facts],
        # As in the file of `predict`, where a fact without an id is no prediction by id.
        "object_ids": [fact["id"] for fact in facts if fact["id"] or not row.get("is_predicted")],
        "aliases": [aliases.get(fact["label"], [fact["label"]]) for fact in facts],
    }


def _find(fact: Fact, facts: Sequence[Fact]) -> Fact | None:
    return next((other for other in facts if is_same(fact, other)), None)


def _reject(fact: Fact, rejected: list[Fact]) -> None:
    if not _find(fact, rejected):
        rejected.append(fact | {"verdict": REJECTED})


def _accept(fact: Fact, facts: list[Fact]) -> None:
    """Add the fact, unless it is there. The reviewer may have given it the id that it lacked."""
    present = _find(fact, facts)
    if present is None:
        present = {}
        facts.append(present)
    present.update(fact | present, id=present.get("id") or fact.get("id") or "", verdict=ACCEPTED)
    if present.get("prior_only"):
        present["prior_only"] = False


def _status(lists: Mapping[str, list[Fact]]) -> dict[str, str]:
    if lists["facts"]:
        return {"status": "found"}
    if not lists["rejected"]:
        return {}
    # That the objects offered were wrong does not show that there is none.
    return {"status": "withheld" if lists["withheld"] else "unknown"}
