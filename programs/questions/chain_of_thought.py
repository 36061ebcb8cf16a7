"""The paper's writers: the standard prompt, a narrative, or the chain of subgraphs and subquestions."""

from collections.abc import Sequence
from functools import partial

import dspy
import numpy as np

from ...kb.forms.ast import Form
from ...kb.verbalize.questions import drafts
from ...lm.batching import answered, concurrently
from ...lm.calls import room_for
from ...lm.encoder import encode
from ...signatures.adapter import Fields
from ...signatures.questions import ADAPTERS, Rationale
from ..predictors import model_of
from . import hyperparameters as hp
from .demos import DemoCache, chain_demo
from .query import Query
from .written import Written


def write_with_rationale(
    predictor: dspy.Predict,
    cache: DemoCache,
    query: Query,
    added_demos: Sequence[Fields],
    added_inputs: Fields,
    *,
    rationale: Rationale,
    n: int,
    seed: int,
) -> tuple[list[Written], list[str]]:
    """The model's questions, greedy first and then sampled, and the first one's subquestions."""
    form = query.form
    demos = [*(_most_similar_first(cache, form) if cache.writer.by_similarity else cache.demos), *added_demos]
    max_tokens = _room_for_reply(form, rationale)

    def write(**sampling: float) -> tuple[Written, list[str]]:
        with dspy.context(adapter=ADAPTERS[rationale]):
            reply = predictor(
                logical_form=form.text,
                **added_inputs,
                demos=demos,
                lm=model_of(predictor),
                config={"max_tokens": max_tokens, **sampling},
            )
        written = (
            query.verified(reply.question, query.draft) if cache.writer.verified else _as_it_is(reply.question, query)
        )
        steps = [] if written.status == "fallback" else reply.subquestions
        if written.problems:
            # The reply is also in DSPy's trace, from which optimizers take demonstrations.
            for name, value in chain_demo(form, query.subquestions, query.draft).items():
                if name in reply:
                    reply[name] = value
        return written, steps

    samples = [partial(write, temperature=hp.SAMPLING_TEMPERATURE, seed=100 * seed + at) for at in range(2 * (n - 1))]
    results = answered(concurrently([write, *samples]))
    spare = drafts(query.asked, query.style) if cache.writer.verified and n > 1 else []
    return [written for written, _ in results] + [Written(draft, "template") for draft in spare], results[0][1]


def _as_it_is(question: str, query: Query) -> Written:
    """Only a reply without a whole question is replaced. The paper has no check, so its errors stand."""
    found = query.verdict(question).problems
    return (
        Written(question, "unchecked", problems=found) if question else Written(query.draft, "fallback", problems=found)
    )


def _most_similar_first(cache: DemoCache, form: Form) -> list[Fields]:
    if not cache.demos:
        return []
    query, *shown = encode([form.text, *(each.text for each in cache.forms)])
    return [cache.demos[at] for at in np.argsort(-np.array(shown) @ query, kind="stable")]


def _room_for_reply(form: Form, rationale: Rationale) -> int:
    for_question = 48 + len(form.text) // 4
    for_steps = 0 if rationale == "none" else len(form.text) // 2 + 40 * len(form.subtrees)
    return room_for(for_question + for_steps)
