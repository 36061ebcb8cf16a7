"""The figures and rows that the report shows for facts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import dspy
import numpy as np

from ...data.facts.readers import facts_of
from ...kb.labels import find_phrase
from ...kb.linking import Entity
from ...metrics import score_facts
from ...metrics.facts import Match, calibration, pair_facts, right_objects
from ...programs import PromptEnsemble

_MOST_FACTS = 9000


def fact_view(
    program: PromptEnsemble, predictions: Sequence[dspy.Example], gold: Sequence[dspy.Example], match: Match | None
) -> dict[str, Any]:
    state = program.learned.state
    report = state.report
    if match is None and report and report.match == "label":
        match = "label"
    scores = None
    if gold and not all(row.get("known") for row in predictions):
        scores = score_facts(predictions, gold, match=match, catalogue=program.catalogue)
    pairs = pair_facts(predictions, gold) if gold else [(row, None) for row in predictions]
    by_id = scores is not None and scores.match == "id"
    facts = [fact for row, wanted in pairs for fact in _facts(program, row, wanted, by_id=by_id)]
    judged = [
        (fact["confidence"], fact["right"]) for fact in facts if fact["right"] is not None and "confidence" in fact
    ]
    tuned = report.calibration if report else []
    relations = report.relations if report else {}
    statuses = Counter("known" if row.get("known") else row.get("status") for row in predictions)
    return {
        "state": state,
        "report": report,
        "configs": {config.relation.name: config for config in state.configs},
        "members": list(dict.fromkeys(member for each in relations.values() for member in each.members)),
        "scores": scores,
        "statuses": [(status, count) for status, count in statuses.most_common() if status],
        "calibration": calibration(*np.array(judged).T) if judged else tuned,
        "total": len(facts),
        "facts": facts[:_MOST_FACTS],
    }


def _facts(
    program: PromptEnsemble, row: dspy.Example, gold: dspy.Example | None, *, by_id: bool
) -> Iterator[dict[str, Any]]:
    """A row's facts, with those that were withheld or are in conflict. A known row's are not marked right or wrong."""
    config = program.resources(row.relation).config
    found = [
        *(fact | {"kind": "known" if fact.get("known") else fact.get("verdict", "")} for fact in facts_of(row)),
        *(fact | {"kind": "withheld"} for fact in row.get("withheld") or ()),
        *(fact | {"kind": "conflict"} for fact in row.get("conflicts") or ()),
    ]
    marks = [None] * len(found)
    if gold is not None and not row.get("known"):
        objects = [Entity(fact["label"], fact.get("id") or "") for fact in found]
        marks = right_objects(objects, gold, config.relation, by_id=by_id)
    for fact, right in zip(found, marks, strict=True):
        yield fact | {
            "subject": row.subject,
            "relation": config.relation.name,
            "right": right,
            "votes": [program.learned.state.wording_of(config, name) for name in fact.get("sources", ())],
            "quotes": [quote | {"parts": _around_object(quote, fact)} for quote in fact.get("evidence") or ()],
        }


def _around_object(quote: dict[str, Any], fact: dict[str, Any]) -> tuple[str, str, str]:
    """The quote before the object, the object, and the rest."""
    text = str(quote.get("quote", ""))
    start, end = quote.get("object_start"), quote.get("object_end")
    if not (isinstance(start, int) and isinstance(end, int)):
        start, end = find_phrase(text, fact.get("wording") or fact["label"]) or (0, 0)
    return text[:start], text[start:end], text[end:]
