"""The figures and rows that the report shows for facts."""

from collections.abc import Sequence
from typing import Any

import dspy
import numpy as np

from ...data.facts.readers import facts_of
from ...kb.linking import Entity
from ...metrics import score_facts
from ...metrics.facts import Match, calibration, pair_facts, right_objects
from ...programs import PromptEnsemble

_MOST_FACTS = 9000


def fact_view(
    program: PromptEnsemble, predictions: Sequence[dspy.Example], gold: Sequence[dspy.Example], match: Match | None
) -> dict[str, Any]:
    state = program.learned.state
    configs = {config.relation.name: config for config in state.configs}
    match = match or ("label" if state.report and state.report.match == "label" else None)
    scores = score_facts(predictions, gold, match=match, catalogue=program.catalogue) if gold else None
    facts = []
    for row, wanted in pair_facts(predictions, gold) if gold else [(row, None) for row in predictions]:
        relation = program.catalogue[row.relation]
        found = facts_of(row)
        marks = [None] * len(found)
        if wanted and scores:
            objects = [Entity(fact["label"], fact.get("id") or "") for fact in found]
            marks = right_objects(objects, wanted, relation, by_id=scores.match == "id")
        for fact, right in zip(found, marks, strict=True):
            evidence = [state.wording_of(configs[relation.name], name) for name in fact.get("sources", ())]
            facts.append(
                fact | {"subject": row.subject, "relation": relation.name, "right": right, "evidence": evidence}
            )
    judged = [
        (fact["confidence"], fact["right"]) for fact in facts if fact["right"] is not None and "confidence" in fact
    ]
    tuned = state.report.calibration if state.report else []
    relations = state.report.relations if state.report else {}
    return {
        "state": state,
        "report": state.report,
        "configs": configs,
        "members": list(dict.fromkeys(member for each in relations.values() for member in each.members)),
        "scores": scores,
        "calibration": calibration(*np.array(judged).T) if judged else tuned,
        "total": len(facts),
        "facts": facts[:_MOST_FACTS],
    }
