"""Making demonstrations from rows, with drafts or a teacher's words for what they lack."""

from collections.abc import Sequence
from typing import Literal

import dspy

from ...data import starter_questions
from ...errors import InputError
from ...kb.forms.sexpr import parse
from ...kb.verbalize.questions import subquestions, template_question
from ...lm.batching import answered
from ...programs.questions.program import KQGCoT
from ...programs.questions.state import Demonstration, QuestionState, WriterConfig
from ..progress import announce
from . import hyperparameters as hp


def demonstration(row: dspy.Example, source: Literal["pool", "file", "draft"]) -> Demonstration:
    """The row with its rationale. Only a file of demonstrations may bring its own steps."""
    form = parse(row.logical_form, row.get("names"))
    draft, drafted_steps = template_question(form), subquestions(form)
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


def taught(demos: Sequence[Demonstration], teacher: dspy.BaseLM) -> list[Demonstration]:
    """The demonstrations with each draft rewritten by the teacher, wherever its question passes the check."""
    announce("Asking the teacher")
    by_structure = {parse(row.logical_form, row.names).structure: row for row in starter_questions()}
    examples = list(by_structure.values())[: hp.TEACHER_DEMOS]
    writer = KQGCoT()
    writer.set_lm(teacher)
    shown = [demonstration(row, "pool") for row in examples]
    writer.learned.state = QuestionState(writer=WriterConfig(rerank=False), demonstrations=shown)
    drafted = [at for at, demo in enumerate(demos) if demo.source == "draft"]
    written = answered(writer.stream(dspy.Example(demos[at].model_dump()) for at in drafted))
    changes = {at: reply.question for at, reply in zip(drafted, written, strict=True) if reply.status != "fallback"}
    return [
        demo.model_copy(update={"question": changes[at], "source": "teacher"}) if at in changes else demo
        for at, demo in enumerate(demos)
    ]
