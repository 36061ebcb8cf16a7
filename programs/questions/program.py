"""The program that turns logical forms into questions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import dspy

from ...errors import InputError
from ...kb.forms import parse
from ...kb.forms.ast import Form
from ...kb.labels import fold
from ...kb.verbalize.lexicon import Entry, Lexicon
from ...kb.verbalize.questions import drafts
from ...metrics.faithfulness import Verifier
from ...signatures.adapter import Fields
from ...signatures.questions import RewriteDraft, WriteQuestion
from ..base import Program
from ..learned import Learned
from ..predictors import PortablePredict, inputs_for, is_optimized, model_of
from .chain_of_thought import write_with_rationale
from .demos import DemoCache
from .query import Query
from .rewrite import rewrite
from .state import QuestionState
from .verify import JudgedVerifier
from .weights import copy_weights, runs_weights
from .written import Step, Written


class KQGCoT(Program):
    """Writes the question that a logical form asks. Until it is compiled, it has no demonstrations.

    Args:
        lexicon: Your own entries, by id.
        verifier: Decides whether a model's question stands. By default that is the lexical check, with the model as
            the judge of its doubts if `compile` found the model capable. It is not saved.
    """

    row_inputs = ("logical_form", "names")
    predictor_inputs = frozenset([*RewriteDraft.input_fields, *WriteQuestion.input_fields])

    def __init__(self, lexicon: Mapping[str, Entry] | None = None, verifier: Verifier | None = None) -> None:
        super().__init__()
        self.rewrite: dspy.Predict = PortablePredict(RewriteDraft)
        self.reason: dspy.Predict = PortablePredict(WriteQuestion)
        self.learned = Learned("kqg_cot", QuestionState(own_entries=dict(lexicon or {})))
        self.verifier = verifier
        self.weights_folder: Path | None = None

    @property
    def lexicon(self) -> Lexicon:
        return self.learned.derived(DemoCache).lexicon

    def use_lexicon(self, entries: Mapping[str, Entry]) -> None:
        """Put these entries before all others."""
        state = self.learned.state
        self.learned.state = state.model_copy(update={"own_entries": state.own_entries | dict(entries)})

    def use_schema(self, hints: Mapping[str, Entry]) -> None:
        """Word relations by the labels and types that a graph shows, as `Schema.entries` gives them."""
        state = self.learned.state
        worded = {id: entry for id, entry in state.learned_entries.items() if entry.sentence}
        self.learned.state = state.model_copy(update={"learned_entries": state.learned_entries | dict(hints) | worded})

    def forward(
        self, logical_form: str, names: Mapping[str, str] | None = None, n: int = 1, seed: int = 0, **added: Any
    ) -> dspy.Prediction:
        """Write the form's question.

        Args:
            logical_form: An s-expression or a SPARQL query.
            names: The names of its ids.
            n: How many distinct wordings are wanted.
            seed: Seeds the sampling of further wordings.
            **added: Values for the input fields that you added to a predictor's signature.

        Returns:
            The `question`, its `steps`, up to `n - 1` `alternatives`, and a `status` that says who wrote it or that it
            is unsure. `problems` says what is in doubt. `rejected` maps a question of the model's that was set aside
            to the reasons. `notes` name what a query has that is no part of a question. `entries` are the
            lexicon's entries that the question rests on.
        """
        if n < 1:
            raise InputError(f"n must be 1 or more, not {n}")
        self.check_added_inputs(added)
        form = parse(logical_form, names)
        cache = self.learned.derived(DemoCache)
        match cache.writer.prompt:
            case "template":
                query = cache.query(form)
                return _prediction(query, self._write_by_rule(query, n), n)
            case "rewrite" if n == 1 and self._would_copy():
                self.note("the model is not asked, since it hardly changed a draft when the program was compiled")
                query = cache.query(form)
                return _prediction(query, [Written(query.draft, "template")], n)
            case "rewrite":
                query = self._query(form, self.rewrite)
                demos = [*cache.demos, *self._added_demos(self.rewrite, form)]
                inputs = inputs_for(self.rewrite, added)
                return _prediction(
                    query, rewrite(self.rewrite, query, demos, inputs, n=n, is_tuned=self._is_tuned()), n
                )
            case rationale:
                query = self._query(form, self.reason)
                demos = self._added_demos(self.reason, form)
                inputs = inputs_for(self.reason, added)
                written, phrases = write_with_rationale(
                    self.reason, cache, query, demos, inputs, rationale=rationale, n=n, seed=seed
                )
                return _prediction(query, written, n, phrases)

    def save(self, path: str | Path, save_program: bool = False, modules_to_serialize: Any = None) -> None:
        """Write the program as JSON, and any fine-tuned weights beside it."""
        if self.weights_folder and self.learned.state.writer.weights == self.weights_folder.name:
            copy_weights(self.weights_folder, Path(path).parent)
        super().save(path, save_program, modules_to_serialize)

    def _query(self, form: Form, predictor: dspy.Predict) -> Query:
        cache = self.learned.derived(DemoCache)
        query = cache.query(form)
        lm = model_of(predictor)
        if lm.model in self.learned.state.capable:
            query = replace(query, lexicon=cache.lexicon_covering(form, lm), verifier=JudgedVerifier(lm))
        return replace(query, verifier=self.verifier) if self.verifier else query

    def _would_copy(self) -> bool:
        """Whether this model, with this very prompt and check, was seen to leave drafts as they are."""
        if model_of(self.rewrite).model not in self.learned.state.copying:
            return False
        signature: Any = self.rewrite.signature
        has_added_fields = signature.fields.keys() != RewriteDraft.fields.keys()
        return not (has_added_fields or self.verifier or is_optimized(self.rewrite, RewriteDraft))

    def _is_tuned(self) -> bool:
        weights = self.learned.state.writer.weights
        lm = model_of(self.rewrite)
        if weights and not runs_weights(lm, weights):
            self.note(f"{lm.model} is not the fine-tuned {weights}, so it is shown demonstrations")
        elif weights and is_optimized(self.rewrite, RewriteDraft):
            self.note("a fine-tuned writer keeps the prompt that it was trained on, without further demonstrations")
        return bool(weights) and runs_weights(lm, weights)

    def _write_by_rule(self, query: Query, n: int) -> list[Written]:
        if is_optimized(self.rewrite, RewriteDraft):
            self.note("the method `template` calls no model, so demonstrations and instructions change nothing")
        return [Written(text, "template") for text in (drafts(query.asked, query.style) if n > 1 else [query.draft])]

    def _added_demos(self, predictor: dspy.Predict, form: Form) -> list[Fields]:
        """The demonstrations that DSPy's optimizers left on the predictor, apart from the form's own."""
        usable = self.learned.derived(DemoCache).usable(predictor.demos, rewriting=predictor is self.rewrite)
        if len(usable) < len(predictor.demos):
            self.note(
                f"{len(predictor.demos) - len(usable)} of {len(predictor.demos)} demonstrations are not shown: "
                "each needs a `logical_form`, and a `question` that passes the check"
            )
        return [demo for demo in usable if demo.get("logical_form") != form.text]


def _prediction(query: Query, written: Sequence[Written], n: int, phrases: Sequence[str] = ()) -> dspy.Prediction:
    best = written[0]
    distinct: dict[str, str] = {}
    for each in written:
        distinct.setdefault(fold(each.question), each.question)
    if len(phrases) != len(query.form.subtrees) - 1:
        phrases = query.subquestions
    entries = query.asked.entries
    is_unchecked = best.status == "unchecked"
    guesses = [f"{id} may not mean {entry.sentence!r}" for id, entry in entries.items() if not entry.is_sure]
    return dspy.Prediction(
        question=best.question,
        steps=list(map(Step, query.form.steps, [*phrases, best.question], strict=True)),
        alternatives=list(distinct.values())[1:n],
        status="unsure" if guesses and not is_unchecked else best.status,
        problems=list(best.problems) if is_unchecked else guesses,
        rejected={best.rejected: list(best.problems)} if best.problems and not is_unchecked else {},
        notes=list(query.form.notes),
        entries=entries,
    )
