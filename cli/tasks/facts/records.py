"""What `predict` writes for a row of facts, and says about them all."""

from collections import Counter

import dspy

from ....data.facts.exports import challenge_row
from ..protocol import Record


def record(row: dspy.Example, prediction: dspy.Prediction) -> Record:
    facts = prediction["facts"]
    record = challenge_row(row, prediction["objects"], [fact.id for fact in facts])
    record["Facts"] = [
        {"label": f.label, "id": f.id, "confidence": f.confidence, "sources": f.sources, "prior_only": f.prior_only}
        for f in facts
    ]
    record["Asked"] = prediction["asked"]
    if prediction["missing"]:
        record["Missing"] = prediction["missing"]
    return record


def count(record: Record) -> dict[str, int]:
    return {"facts": len(record["Facts"]), "linked": len(record["ObjectEntitiesID"]), "asked": record["Asked"]}


def summary(counts: Counter[str], rows: int) -> str:
    facts = counts["facts"]
    unlinked = (facts - counts["linked"]) / (facts or 1)
    return f"{facts:,} facts, {unlinked:.1%} unlinked; {counts['asked'] / rows:.2f} members asked a row"
