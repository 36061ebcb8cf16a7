"""The program that turns logical forms into questions."""

from collections.abc import Mapping, Sequence
from typing import Any

import dspy

from ...errors import InputError
from ...kb.forms.ast import Form
from ...kb.forms.sexpr import parse
from ...kb.labels import fold
from ...kb.verbalize.questions import drafts, subquestions, template_question
from ...signatures.adapter import Fields
from ...signatures.questions import RewriteDraft, WriteQuestion
from ..base import Program
from ..learned import Learned
from ..predictors import PortablePredict, inputs_for, is_optimized
from .chain_of_thought import write_with_rationale
from .demos import DemoCache, usable_demos
from .rewrite import Rewriter
from .state import QuestionState
from .written import Step, Written


class KQGCoT(Program):
    """Writes the question that a logical form asks. Until it is compiled, it has no demonstrations."""

    row_inputs = ("logical_form", "names")
    predictor_inputs = frozenset([*RewriteDraft.input_fields, *WriteQuestion.input_fields])

    def __init__(self) -> None:
        super().__init__()
        self.rewrite: dspy.Predict = PortablePredict(RewriteDraft)
        self.reason: dspy.Predict = PortablePredict(WriteQuestion)
        self.learned = Learned("kqg_cot", QuestionState())

    def forward(
        self, logical_form: str, names: Mapping[str, str] | None = None, n: int = 1, seed: int = 0, **added: Any
    ) -> dspy.Prediction:
        """Write the form's question.

        Args:
            logical_form: An s-expression.
            names: The names of its ids.
            n: How many distinct wordings are wanted.
            seed: Seeds the sampling of further wordings.
            **added: Values for the input fields that you added to a predictor's signature.

        Returns:
            The `question`, its `steps`, up to `n - 1` `alternatives`, and a `status` that says who wrote it. `problems`
            is what the check finds in it. `rejected` maps a question of the model's that was set aside to the reasons.
        """
        if n < 1:
            raise InputError(f"n must be 1 or more, not {n}")
        self.check_added_inputs(added)
        form = parse(logical_form, names)
        cache = self.learned.derived(DemoCache)
        match cache.writer.style:
            case "template":
                return _prediction(form, self._write_by_rule(form, n), n)
            case "rewrite":
                demos = self._added_demos(self.rewrite, form)
                rewriter = Rewriter(self.rewrite, cache, form, demos, inputs_for(self.rewrite, added))
                return _prediction(form, rewriter.write(n), n)
            case rationale:
                demos = self._added_demos(self.reason, form)
                written, phrases = write_with_rationale(
                    self.reason, cache, form, demos, inputs_for(self.reason, added), rationale=rationale, n=n, seed=seed
                )
                return _prediction(form, written, n, phrases)

    def _write_by_rule(self, form: Form, n: int) -> list[Written]:
        if is_optimized(self.rewrite, RewriteDraft):
            self.note("the method `template` calls no model, so demonstrations and instructions change nothing")
        return [Written(text, "template") for text in (drafts(form) if n > 1 else [template_question(form)])]

    def _added_demos(self, predictor: dspy.Predict, form: Form) -> list[Fields]:
        """The demonstrations that DSPy's optimizers left on the predictor, apart from the form's own."""
        usable = usable_demos(predictor.demos, rewriting=predictor is self.rewrite)
        if len(usable) < len(predictor.demos):
            self.note(
                f"{len(predictor.demos) - len(usable)} of {len(predictor.demos)} demonstrations are not shown: "
                "each needs a `logical_form`, and a `question` that passes the check"
            )
        return [demo for demo in usable if demo.get("logical_form") != form.text]


def _prediction(form: Form, written: Sequence[Written], n: int, phrases: Sequence[str] = ()) -> dspy.Prediction:
    best = written[0]
    distinct: dict[str, str] = {}
    for each in written:
        distinct.setdefault(fold(each.question), each.question)
    if len(phrases) != len(form.subtrees) - 1:
        phrases = subquestions(form)
    stands = best.status == "unchecked"
    return dspy.Prediction(
        question=best.question,
        steps=list(map(Step, form.steps, [*phrases, best.question])),
        alternatives=list(distinct.values())[1:n],
        status=best.status,
        problems=list(best.problems) if stands else [],
        rejected={best.rejected: list(best.problems)} if best.problems and not stands else {},
    )
