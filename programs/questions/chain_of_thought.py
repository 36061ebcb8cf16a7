"""The paper's writers: the standard prompt, a narrative, or the chain of subgraphs and subquestions."""

import numpy as np

from ...kb.forms.ast import Form
from ...kb.verbalize.questions import template_question
from ...lm.encoder import encode
from ...signatures.questions import ReasonLayout
from ..calls import CompactPredict, Options, Plan, answered, ask, room_for
from .rewrite import Written
from .state import DemoCache

_SAMPLING_TEMPERATURE = 0.8


def reason(
    predictor: CompactPredict, repertoire: DemoCache, form: Form, n: int, seed: int
) -> Plan[tuple[list[Written], list[str]]]:
    """The model's questions as it wrote them, greedy first and then sampled, and the first one's subquestions."""
    recipe, demos = repertoire.state.recipe, _shown(repertoire)
    if recipe.by_similarity and demos:
        query, *shown = encode([form.text, *(each.text for each in repertoire.forms)])
        demos = [demos[at] for at in np.argsort(-np.array(shown) @ query, kind="stable")]
    room = 48 + len(form.text) // 4
    if recipe.writer != "none":
        room += len(form.text) // 2 + 40 * len(form.subtrees)
    room = room_for(room)
    inputs = {"logical_form": form.text, "rationale": recipe.writer}
    options = [Options(room), *(Options(room, _SAMPLING_TEMPERATURE, 100 * seed + at) for at in range(2 * (n - 1)))]
    replies = [answered(reply) for reply in (yield from ask([predictor.call(inputs, demos, each) for each in options]))]
    # Only a reply without a whole question is replaced. The paper has no check, so its errors stand.
    fallback = Written(template_question(form), "fallback")
    written = [Written(reply.question, "unchecked") if reply.question else fallback for reply in replies]
    return written, replies[0].subquestions


def _shown(repertoire: DemoCache) -> list[str]:
    if repertoire.shown is None:
        state = repertoire.state
        repertoire.shown = [
            ReasonLayout().demonstration(
                {
                    "logical_form": form.text,
                    "rationale": state.recipe.writer,
                    "subgraphs": form.steps,
                    "subquestions": demo.steps,
                    "question": demo.question,
                }
            )
            for form, demo in zip(repertoire.forms, state.demonstrations, strict=True)
        ]
    return repertoire.shown
