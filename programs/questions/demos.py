"""Demonstrations in the fields of the predictor that shows them."""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from ...errors import InputError
from ...kb.forms.ast import Form, Named
from ...kb.forms.sexpr import parse
from ...kb.verbalize.questions import drafts, subquestions
from ...metrics.faithfulness import problems
from ...signatures.adapter import Fields
from . import hyperparameters as hp
from .repair import tidy
from .rerank import MBRReranker
from .state import QuestionState
from .template_index import TemplateIndex


class DemoCache:
    """What is worked out once from a state: its demonstrations' forms and fields, and its index of templates."""

    def __init__(self, state: QuestionState) -> None:
        self.writer = state.writer
        self.forms = [demo.form for demo in state.demonstrations]
        self._state = state

    @cached_property
    def demos(self) -> list[Fields]:
        pairs = zip(self.forms, self._state.demonstrations, strict=True)
        if self.writer.style == "rewrite":
            return [rewrite_demo(form, demo.question, guarded=self.writer.rerank) for form, demo in pairs]
        return [chain_demo(form, demo.steps, demo.question) for form, demo in pairs]

    @cached_property
    def templates(self) -> TemplateIndex:
        return TemplateIndex(self._state.labelled)

    @cached_property
    def names(self) -> list[str]:
        return [name for form in self.forms for name in entity_names(form)]


def entity_names(form: Form) -> list[str]:
    return [form.name(mention) for mention in form.mentions if isinstance(mention, Named)]


def rewrite_demo(form: Form, question: str, *, guarded: bool) -> dict[str, Any]:
    """The question beside its nearest draft. If `guarded`, one that is far or unfaithful gives way to that draft."""
    likeness = MBRReranker([(question, 1)]).score
    draft = max(drafts(form), key=likeness)
    if guarded and (likeness(draft) < hp.LEAST_LIKENESS_TO_DRAFT or problems(question, form)):
        return {"draft": draft, "question": draft}
    return {"draft": draft, "question": tidy(question, form)}


def chain_demo(form: Form, steps: Sequence[str], question: str) -> dict[str, Any]:
    return {"logical_form": form.text, "subgraphs": form.steps, "subquestions": list(steps), "question": question}


def usable_demos(demos: Sequence[Fields], *, rewriting: bool) -> list[Fields]:
    """What DSPy's optimizers left on a predictor: traced calls as they are, and labelled rows that pass the check."""
    usable = []
    for demo in demos:
        if not isinstance(demo.get("question"), str):
            continue
        if ("draft" if rewriting else "subquestions") in demo:
            usable.append(demo)
        elif isinstance(demo.get("logical_form"), str):
            names = json.dumps(demo.get("names"))
            if fields := _from_labelled_row(demo["logical_form"], names, demo["question"], rewriting):
                usable.append({**demo, **fields})
    return usable


@lru_cache(maxsize=1024)
def _from_labelled_row(logical_form: str, names: str, question: str, rewriting: bool) -> dict[str, Any] | None:
    try:
        form = parse(logical_form, json.loads(names))
    except InputError:
        return None
    if problems(question, form):
        return None
    fields = chain_demo(form, subquestions(form), question)
    if rewriting:
        fields |= rewrite_demo(form, question, guarded=False)
    return fields | {"entities": entity_names(form)}
