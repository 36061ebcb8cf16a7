"""Demonstrations in the fields of the predictor that shows them."""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import dspy

from ...errors import InputError, UnusableRow
from ...kb.forms import parse
from ...kb.forms.ast import Form
from ...kb.verbalize.lexicon import Lexicon
from ...signatures.adapter import Fields
from .describe import GrowingLexicon
from .query import Query
from .repair import tidy
from .state import Demonstration, QuestionState


class DemoCache:
    """What is worked out once from a state: its lexicon, and its demonstrations' forms and fields."""

    def __init__(self, state: QuestionState) -> None:
        self.writer = state.writer
        self.lexicon = Lexicon(state.own_entries, state.learned_entries)
        self.forms = [demo.form for demo in state.demonstrations]
        self._state = state
        self._growing: dict[str, GrowingLexicon] = {}
        self._from_labelled_row = lru_cache(maxsize=1024)(self._labelled_fields)

    def query(self, form: Form) -> Query:
        return Query(form, self.lexicon, self._state.style)

    def lexicon_covering(self, form: Form, lm: dspy.BaseLM) -> Lexicon:
        """The lexicon, with this model's entries for the form's new relations."""
        return self._growing.setdefault(lm.model, GrowingLexicon(self.lexicon, lm)).covering(form)

    @cached_property
    def demos(self) -> list[Fields]:
        pairs = zip(self.forms, self._state.demonstrations, strict=True)
        return [fields for form, demo in pairs if (fields := self._fields(self.query(form), demo))]

    def _fields(self, query: Query, demo: Demonstration) -> Fields | None:
        if not self.writer.verified:
            return chain_demo(query.form, demo.steps, demo.question)
        try:
            question = self._question_to_show(query, demo)
        except UnusableRow:
            # An earlier release took relations without names.
            return None
        if self.writer.prompt == "rewrite":
            return rewrite_demo(query, question)
        return chain_demo(query.form, demo.steps if demo.source == "file" else query.subquestions, question)

    def _question_to_show(self, query: Query, demo: Demonstration) -> str:
        """A question that would not stand could only teach the model to fail, so the draft takes its place."""
        verdict = query.verdict(demo.question)
        would_stand = verdict.is_faithful if self._state.capable else verdict.is_verified
        if demo.source == "file" or (would_stand and demo.source != "draft"):
            return tidy(demo.question, query.asked)
        return query.draft

    def usable(self, demos: Sequence[Fields], *, rewriting: bool) -> list[Fields]:
        """What DSPy's optimizers left on a predictor: traced calls, and labelled rows that pass the check."""
        usable = []
        for demo in demos:
            if not isinstance(demo.get("question"), str):
                continue
            if ("draft" if rewriting else "subquestions") in demo:
                usable.append(demo)
            elif isinstance(demo.get("logical_form"), str):
                fields = self._from_labelled_row(demo["logical_form"], json.dumps(demo.get("names")), demo["question"])
                if fields:
                    usable.append({**demo, **fields})
        return usable

    def _labelled_fields(self, logical_form: str, names: str, question: str) -> dict[str, Any] | None:
        try:
            query = self.query(parse(logical_form, json.loads(names)))
            if not query.verdict(question).is_faithful:
                return None
        except InputError:
            return None
        tidied = tidy(question, query.asked)
        return chain_demo(query.form, query.subquestions, tidied) | rewrite_demo(query, tidied)


def rewrite_demo(query: Query, question: str) -> dict[str, Any]:
    return {"steps": query.steps, "draft": query.draft, "question": question}


def chain_demo(form: Form, steps: Sequence[str], question: str) -> dict[str, Any]:
    return {"logical_form": form.text, "subgraphs": form.steps, "subquestions": list(steps), "question": question}
