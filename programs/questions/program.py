"""The program that turns logical forms into questions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import dspy

from ...errors import InputError
from ...kb.forms.sexpr import parse
from ...kb.labels import fold
from ...kb.verbalize.questions import drafts, subquestions, template_question
from ...metrics.faithfulness import problems
from ...signatures.questions import ReasonLayout, RewriteLayout
from ..base import Learned, Program
from ..calls import CompactPredict, Plan
from ..drivers import run, run_async
from .chain_of_thought import reason
from .rewrite import Written, rewrite
from .state import DemoCache, QuestionState


class Step(NamedTuple):
    subgraph: str
    subquestion: str


class KQGCoT(Program):
    """Writes the question that a logical form asks. Until it is compiled, it has no demonstrations."""

    def __init__(self) -> None:
        super().__init__()
        self.rewrite = CompactPredict(RewriteLayout())
        self.reason = CompactPredict(ReasonLayout())
        self.learned = Learned("kqg_cot", QuestionState())
        self._repertoire = DemoCache(self.learned.state)

    def forward(self, logical_form: str, names: Mapping[str, str] | None = None, n: int = 1) -> dspy.Prediction:
        """Predict the `question`, its `steps`, and up to `n - 1` `alternatives`.

        `status` says who wrote the question, and `problems` what the check found in it.
        """
        return run(self.plan(logical_form, names, n))

    async def aforward(self, logical_form: str, names: Mapping[str, str] | None = None, n: int = 1) -> dspy.Prediction:
        return await run_async(self.plan(logical_form, names, n))

    def inputs_of(self, row: dspy.Example) -> dict[str, Any]:
        return {"logical_form": row["logical_form"], "names": row.get("names")}

    def plan(
        self, logical_form: str, names: Mapping[str, str] | None = None, n: int = 1, seed: int = 0
    ) -> Plan[dspy.Prediction]:
        if n < 1:
            raise InputError(f"n must be 1 or more, not {n}")
        if self._repertoire.state is not self.learned.state:
            self._repertoire = DemoCache(self.learned.state)
        form, repertoire, phrases = parse(logical_form, names), self._repertoire, []
        match repertoire.state.recipe.writer:
            case "template":
                written = [Written(text, "template") for text in (drafts(form) if n > 1 else [template_question(form)])]
            case "rewrite":
                written = yield from rewrite(self.rewrite, repertoire, form, n)
            case _:
                written, phrases = yield from reason(self.reason, repertoire, form, n, seed)
        (question, status), *rest = written
        distinct = {fold(question): question}
        for other in rest if n > 1 else ():
            distinct.setdefault(fold(other.question), other.question)
        if len(phrases) != len(form.subtrees) - 1:
            phrases = subquestions(form)
        return dspy.Prediction(
            question=question,
            steps=list(map(Step, form.steps, [*phrases, question])),
            alternatives=list(distinct.values())[1:n],
            status=status,
            problems=problems(question, form, repertoire.names) if status == "unchecked" else [],
        )
