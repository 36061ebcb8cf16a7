"""The default writer: the model rewrites a rule-made draft, and every question is checked against its form."""

from collections.abc import Sequence
from functools import partial

import dspy

from ...kb.forms.ast import Form
from ...kb.verbalize.english import stems
from ...kb.verbalize.questions import drafts
from ...lm.batching import answered, concurrently
from ...lm.calls import room_for
from ...metrics.faithfulness import problems
from ...signatures.adapter import Fields
from ...signatures.questions import RewriteAdapter
from ..predictors import model_of
from . import hyperparameters as hp
from .demos import DemoCache, entity_names, rewrite_demo
from .repair import restore_names, tidy
from .written import Written

_ADAPTER = RewriteAdapter()


class Rewriter:
    """Writes one form's questions.

    Args:
        predictor: Has the signature `RewriteDraft`.
        cache: The compiled program's demonstrations and templates.
        form: What the questions ask.
        added_demos: Demonstrations from DSPy's optimizers, which follow the program's own.
        added_inputs: Values for the fields that the user added to the signature.
    """

    def __init__(
        self, predictor: dspy.Predict, cache: DemoCache, form: Form, added_demos: Sequence[Fields], added_inputs: Fields
    ) -> None:
        self._predictor = predictor
        self._cache = cache
        self._form = form
        self._added_inputs = added_inputs
        self._drafts = drafts(form)
        neighbours = cache.templates.neighbours(form)
        self._wordings, self._reranker = cache.templates.wordings(form, self._drafts, neighbours)
        shown = cache.templates.nearest_faithful(form, neighbours, cache.writer.neighbours)
        near = [rewrite_demo(entry.form, entry.question, guarded=cache.writer.rerank) for entry in reversed(shown)]
        self._demos = [*cache.demos, *near, *added_demos]
        self._other_names = [
            *cache.names,
            *(name for entry in shown for name in entity_names(entry.form)),
            *(name for demo in added_demos for name in demo.get("entities", ())),
        ]

    def write(self, n: int) -> list[Written]:
        """Faithful questions, the best first: rewrites of the `n` best wordings, then spare ones in case of repeats."""
        written = answered(concurrently(partial(self._rewrite, wording) for wording in self._wordings[:n]))
        if written[0].status == "fallback" and len(self._wordings) > n:
            second = self._rewrite(self._wordings[n])
            if second.status in ("model", "repaired"):
                written[0] = written[0]._replace(question=second.question, status="repaired")
        spare = self._wordings if n > 1 else []
        return written + [Written(tidy(wording, self._form), "template") for wording in spare]

    def _rewrite(self, wording: str) -> Written:
        draft = tidy(wording, self._form)
        with dspy.context(adapter=_ADAPTER):
            reply = self._predictor(
                draft=draft,
                **self._added_inputs,
                demos=self._demos,
                lm=model_of(self._predictor),
                config={"max_tokens": room_for(16 + len(draft.encode()) // 2)},
            )
        written = self._checked(reply.question, draft)
        # The reply is also in DSPy's trace, from which optimizers take demonstrations.
        reply.question = written.question
        return written

    def _checked(self, question: str, draft: str) -> Written:
        mended = restore_names(question, self._form)
        if found := problems(mended, self._form, self._other_names):
            return Written(draft, "fallback", question, tuple(found))
        if self._cache.writer.rerank and self._strays(mended, draft):
            return Written(draft, "outvoted", question, ("it strays far from every other wording of the form",))
        return Written(tidy(mended, self._form), "model" if mended == question else "repaired")

    def _strays(self, question: str, draft: str) -> bool:
        """A weak model's errors of sense pass the check, but show as straying from what the other wordings say."""
        new_words = self._cache.templates.unfounded(question, self._form, self._drafts)
        lost_words = stems(draft) - stems(question)
        if len(new_words) > hp.MOST_NEW_WORDS or len(lost_words) > hp.MOST_LOST_WORDS:
            return True
        return self._reranker.score(question) < hp.LEAST_SHARE_OF_DRAFTS_SCORE * self._reranker.score(draft)
