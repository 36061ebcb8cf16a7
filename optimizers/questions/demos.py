"""Making demonstrations from rows, with drafts or a teacher's words for what they lack."""

from collections.abc import Sequence
from typing import Literal

import dspy

from ...data import starter_questions
from ...errors import InputError
from ...kb.forms import parse
from ...kb.verbalize.lexicon import BUILT_IN, Lexicon
from ...kb.verbalize.questions import subquestions, template_question
from ...lm.batching import answered
from ...programs.questions.program import KQGCoT
from ...programs.questions.state import Demonstration, QuestionState, WriterConfig
from ..progress import announce
from . import hyperparameters as hp
from .capability import is_capable


def demonstration(row: dspy.Example, source: Literal["pool", "file", "draft"], lexicon: Lexicon) -> Demonstration:
    """The row with its rationale. Only a file of demonstrations may bring its own steps."""
    form = parse(row.logical_form, row.get("names"))
    draft = template_question(form, lexicon)
    drafted_steps = subquestions(form, lexicon)
    question = (source != "draft" and row.get("question")) or draft
    steps = (source == "file" and row.get("steps")) or drafted_steps
    if (
        not isinstance(steps, list)
        or not all(isinstance(step, str) for step in steps)
        or len(steps) != len(drafted_steps)
    ):
        raise InputError(f"demonstration {row.get('id')}: `steps` must be a list of {len(drafted_steps)} phrases")
    return Demonstration(
        id=str(row.get("id") or ""),
        logical_form=row.logical_form,
        names=dict(form.names),
        steps=steps,
        question=question,
        source="draft" if question == draft and source != "pool" else source,
    )


def teachers_questions(teacher: dspy.BaseLM, state: QuestionState, rows: Sequence[dspy.Example]) -> list[str]:
    """The teacher's question for each row. It is empty where it was not verified, or rests on an unsure entry."""
    announce(f"Asking the teacher for {len(rows):,} questions")
    by_structure = {parse(row.logical_form, row.names).structure: row for row in starter_questions()}
    shown = [demonstration(row, "pool", BUILT_IN) for row in list(by_structure.values())[: hp.TEACHER_DEMOS]]
    writer = KQGCoT()
    writer.set_lm(teacher)
    capable = [teacher.model] if is_capable(teacher) else []
    writer.learned.state = state.model_copy(
        update={"writer": WriterConfig(), "demonstrations": shown, "capable": capable}
    )
    return [each.question if each.status in ("model", "repaired") else "" for each in answered(writer.stream(rows))]


def taught(demos: Sequence[Demonstration], teacher: dspy.BaseLM, state: QuestionState) -> list[Demonstration]:
    """The demonstrations with each draft rewritten by the teacher, wherever its question is verified."""
    drafted = [at for at, demo in enumerate(demos) if demo.source == "draft"]
    rows = [dspy.Example(demos[at].model_dump()) for at in drafted]
    changes = dict(zip(drafted, teachers_questions(teacher, state, rows), strict=True)) if rows else {}
    return [
        demo.model_copy(update={"question": changes[at], "source": "teacher"}) if changes.get(at) else demo
        for at, demo in enumerate(demos)
    ]
