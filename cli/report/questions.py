"""The figures and rows that the report shows for questions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import dspy

from ...kb.forms.sexpr import parse
from ...kb.verbalize.questions import subquestions, template_question
from ...metrics import problems, score_questions
from ...metrics.questions import pair_questions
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
