"""Which facts are sure enough to be exported."""

from collections import Counter
from dataclasses import dataclass, field

import dspy

from .guards import Fact
from .readers import facts_of
from .verdicts import is_accepted


@dataclass
class Floor:
    """Keeps the facts that reach `min_precision`, and counts the others.

    Without a `min_precision`, a row keeps the facts that `predict` gave it.
    """

    min_precision: float | None
    left_out: Counter[str] = field(default_factory=Counter)
    """Numbers of facts, by reason."""
    judged_by_confidence: int = 0
    """How many predicted facts had no precision to be judged by."""

    def applied(self, row: dspy.Example) -> dspy.Example:
        """The row with only the facts that pass."""
        withheld = row.get("withheld") or []
        self.left_out["they contradict a known fact"] += len(row.get("conflicts") or ())
        if self.min_precision is None:
            self.left_out["`predict` withheld them; --min-precision sets another floor"] += len(withheld)
            return row
        facts = [fact for fact in facts_of(row) if row.get("known") or self._passes(fact, unscored=True)]
        facts += [fact for fact in withheld if self._passes(fact, unscored=False)]
        if facts == facts_of(row) and not withheld:
            return row.copy(conflicts=[])
        return row.copy(
            objects=[fact["label"] for fact in facts],
            object_ids=[fact["id"] for fact in facts],
            facts=facts,
            withheld=[],
            conflicts=[],
            status="found" if facts else "withheld",
        )

    def _passes(self, fact: Fact, *, unscored: bool) -> bool:
        """`unscored` is the verdict on a fact with neither precision nor confidence."""
        if fact.get("known") or is_accepted(fact):
            return True
        measure = "precision" if "precision" in fact else "confidence"
        if measure not in fact:
            self.left_out["they are marked as withheld"] += not unscored
            return unscored
        self.judged_by_confidence += measure == "confidence"
        if fact[measure] >= self.min_precision:
            return True
        self.left_out[f"their {measure} is below --min-precision {self.min_precision:g}"] += 1
        return False
