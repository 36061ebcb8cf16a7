"""The figures and rows that the report's pages show."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import dspy
import numpy as np

from ...data.facts.readers import facts_of
from ...kb.forms.sexpr import parse
from ...kb.verbalize.questions import subquestions, template_question
from ...metrics import problems, score_facts, score_questions
from ...metrics.facts import Match, calibration, pair_facts, right_labels
from ...metrics.questions import pair_questions
from ...programs import PromptEnsemble
from ...programs.questions.state import QuestionState

_MOST_ROWS = 3000
_MOST_STRUCTURES = 20


def question_view(
    state: QuestionState, predictions: Sequence[dspy.Example], gold: Sequence[dspy.Example]
) -> dict[str, Any]:
    paired = pair_questions(predictions, gold) if gold else [None] * len(predictions)
    rows, by_structure = [], defaultdict(list)
    for row, wanted in zip(predictions, paired, strict=True):
        form, question = parse(row.logical_form, row.names), row.get("question", "")
        rows.append(
            {
                "form": form,
                "steps": zip(form.steps, [*(row.get("steps") or subquestions(form)), ""], strict=False),
                "question": question,
                "status": row.get("status", ""),
                "problems": problems(question, form),
                "gold": wanted,
            }
        )
        by_structure[form.structure].append(rows[-1])

    def scored(group: list[dict[str, Any]]) -> dict[str, Any]:
        references = [row["gold"] for row in group]
        ours = score_questions([row["question"] for row in group], references, with_meteor=False)
        template = score_questions([template_question(row["form"]) for row in group], references, with_meteor=False)
        return {"ours": ours, "template": template}

    largest = sorted(by_structure.items(), key=lambda item: -len(item[1]))[:_MOST_STRUCTURES]
    chosen = defaultdict(list)
    for number, demo in enumerate(state.demonstrations, 1):
        chosen[demo.form.structure].append(number)
    return {
        "state": state,
        "chosen": chosen,
        "total": len(rows),
        "rows": rows[:_MOST_ROWS],
        "statuses": Counter(row["status"] for row in rows if row["status"]).most_common(),
        "failures": [row for row in rows if row["problems"] or row["status"] == "fallback"],
        "overall": scored(rows) if gold else None,
        "structures": {structure: scored(group) for structure, group in largest} if gold else {},
    }


def fact_view(
    program: PromptEnsemble, predictions: Sequence[dspy.Example], gold: Sequence[dspy.Example], match: Match | None
) -> dict[str, Any]:
    state = program.learned.state
    policies = {policy.relation.name: policy for policy in state.policies}
    match = match or ("label" if state.report and state.report.match == "label" else None)
    scores = score_facts(predictions, gold, match=match, catalogue=program.catalogue) if gold else None
    facts = []
    for row, wanted in pair_facts(predictions, gold) if gold else [(row, None) for row in predictions]:
        relation, found = program.catalogue[row.relation], facts_of(row)
        tolerance = relation.tolerance if relation.is_number else None
        marks = right_labels([fact["label"] for fact in found], wanted, tolerance) if wanted else [None] * len(found)
        for fact, right in zip(found, marks, strict=True):
            if wanted and scores and scores.match == "id" and fact.get("id"):
                right = fact["id"] in wanted.object_ids
            evidence = [state.wording_of(policies[relation.name], name) for name in fact.get("sources", ())]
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
        "policies": policies,
        "members": list(dict.fromkeys(member for each in relations.values() for member in each.members)),
        "scores": scores,
        "calibration": calibration(*np.array(judged).T) if judged else tuned,
        "total": len(facts),
        "facts": facts[: 3 * _MOST_ROWS],
    }
