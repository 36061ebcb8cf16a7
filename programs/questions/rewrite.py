"""The default writer: the model sees the form's steps and a draft, and its question stands if it is verified."""

from collections.abc import Sequence
from functools import partial

import dspy

from ...kb.verbalize.questions import drafts
from ...lm.batching import answered, concurrently
from ...lm.calls import room_for
from ...signatures.adapter import Fields
from ...signatures.questions import RewriteAdapter, TunedAdapter
from ..predictors import model_of
from .query import Query
from .written import Written

_FEW_SHOT = RewriteAdapter()
_TUNED = TunedAdapter()


def rewrite(
    predictor: dspy.Predict, query: Query, demos: Sequence[Fields], added_inputs: Fields, *, n: int, is_tuned: bool
) -> list[Written]:
    """Right questions, the best first: rewrites of `n` drafts, then spare drafts in case of repeats.

    Args:
        predictor: Has the signature `RewriteDraft`.
        query: What the questions ask.
        demos: The demonstrations to show.
        added_inputs: Values for the fields that the user added to the signature.
        n: How many distinct wordings are wanted.
        is_tuned: Whether the model was fine-tuned on this task, and so needs no instructions or demonstrations.
    """

    def write(draft: str) -> Written:
        with dspy.context(adapter=_TUNED if is_tuned else _FEW_SHOT):
            reply = predictor(
                steps=query.steps,
                draft=draft,
                **added_inputs,
                demos=[] if is_tuned else demos,
                lm=model_of(predictor),
                config={"max_tokens": room_for(16 + len(draft.encode()) // 2), "prediction": f" {draft}"},
            )
        written = query.verified(reply.question, draft)
        # The reply is also in DSPy's trace, from which optimizers take demonstrations.
        reply.question = written.question
        return written

    if n == 1:
        return [write(query.draft)]
    wordings = drafts(query.asked, query.style)
    written = answered(concurrently(partial(write, draft) for draft in wordings[:n]))
    return written + [Written(draft, "template") for draft in wordings]
