"""The figures and rows that the report shows for questions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import dspy

from ...data.questions.lexicons import lexicon_of
from ...errors import UnusableRow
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
        form = parse(row.logical_form, row.names)
        question = row.get("question", "")
        lexicon = lexicon_of(row, state.own_entries)
        try:
            phrases = row.get("steps") or subquestions(form, lexicon)
            found = [*row.get("problems", ()), *problems(question, form, lexicon)]
            template = template_question(form, lexicon)
        except UnusableRow as error:
            phrases, found, template = [], [str(error)], ""
        rows.append(
            {
                "form": form,
                "steps": zip(form.steps, [*phrases, ""], strict=False),
                "question": question,
                "status": row.get("status", ""),
                "problems": list(dict.fromkeys(found)),
                "lexicon": lexicon,
                "template": template,
                "gold": wanted,
            }
        )
        by_structure[form.structure].append(rows[-1])

    def scored(group: list[dict[str, Any]]) -> dict[str, Any]:
        references = [row["gold"] for row in group]
        score = partial(score_questions, gold=references, with_meteor=False, lexicons=[row["lexicon"] for row in group])
        return {
            "ours": score([row["question"] for row in group]),
            "template": score([row["template"] for row in group]),
        }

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
