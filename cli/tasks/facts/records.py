"""What `predict` writes for a row of facts, and says about them all."""

from collections import Counter

import dspy

from ....data.facts.exports import challenge_row
from ....programs import Fact
from ..protocol import Record

_ROW_KINDS = {
    "found": "found",
    "none": "have none",
    "unknown": "unknown",
    "withheld": "withheld by the floor",
    "known": "already known",
}


def record(row: dspy.Example, prediction: dspy.Prediction) -> Record:
    facts = prediction["facts"]
    fields = challenge_row(row, prediction["objects"], [fact.id for fact in facts])
    fields |= {"Status": prediction["status"], "Facts": list(map(_fields, facts)), "Asked": prediction["asked"]}
    optional = {
        "Known": prediction["known"],
        "Withheld": list(map(_fields, prediction["withheld"])),
        "Conflicts": list(map(_fields, prediction["conflicts"])),
        "Rejected": list(map(_fields, prediction["rejected"])),
        "Missing": prediction["missing"],
        "Unreadable": prediction["unreadable"],
    }
    return fields | {name: value for name, value in optional.items() if value}


def count(record: Record) -> dict[str, int]:
    return {
        "known" if record.get("Known") else record["Status"]: 1,
        "facts": len(record["Facts"]),
        "linked": len(record["ObjectEntitiesID"]),
        "conflicts": len(record.get("Conflicts", ())),
        "asked": record["Asked"],
        "unreadable": record.get("Unreadable", 0),
    }


def summary(counts: Counter[str], rows: int) -> str:
    facts = counts["facts"]
    unlinked = (facts - counts["linked"]) / (facts or 1)
    lines = [
        "Rows: " + ", ".join(f"{counts[kind]:,} {words}" for kind, words in _ROW_KINDS.items() if counts[kind]),
        f"{facts:,} facts, {unlinked:.1%} unlinked; {counts['asked'] / rows:.2f} members asked a row",
    ]
    if counts["conflicts"]:
        lines.append(f"{counts['conflicts']:,} of the model's facts conflict with known ones; see `Conflicts`")
    return "\n".join(lines)


def unreadable_share(counts: Counter[str], rows: int) -> float:
    return counts["unreadable"] / (counts["asked"] or 1)


def _fields(fact: Fact) -> Record:
    fields = fact._asdict() | {"prior_only": fact.prior_only}
    return {name: value for name, value in fields.items() if value or name not in ("evidence", "verdict")}
