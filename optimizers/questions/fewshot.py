"""The teleprompter for `KQGCoT`."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import dspy
from dspy.teleprompt.teleprompt import Teleprompter

from ...errors import InputError
from ...kb.forms.ast import Form
from ...kb.forms.sexpr import parse
from ...metrics.overlap import rouge_l
from ...programs.base import self_hosted
from ...programs.calls import Options, Plan, answered, ask
from ...programs.drivers import announce, run_all
from ...programs.questions.program import KQGCoT
from ...programs.questions.state import CompileReport, Demonstration, QuestionState, WriterConfig
from ...programs.questions.template_index import Labelled
from ..nesting import Student, compiled_copy
from .demos import demonstration, taught
from .methods import METHODS, method_name, order
from .selectors import Pool, Selection, mean_similarity
from .writer_search import with_best_recipe

_SAMPLES_FOR_DOUBT = 4
_LABELS_PER_SCHEMA = 30
_MOST_LABELS = 6000


@dataclass(frozen=True)
class StructureClusteredFewShot(Teleprompter):
    """Picks demonstrations by clustering the pool's structures, and orders them by complexity.

    Args:
        k: How many demonstrations.
        method: `default`, `paper`, `template`, or one of the paper's baselines and ablations.
        labels: The most questions that may be read from the pool, for demonstrations and all else.
        demos: Demonstrations to use instead of picking any.
        teacher: A model that writes the questions which the picked forms lack. Otherwise they get drafts.
    """

    k: int = 12
    method: str = "default"
    labels: int | None = None
    demos: Sequence[dspy.Example] | None = None
    teacher: dspy.BaseLM | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if method_name(self.method) == "manual-cot" and not self.demos:
            raise InputError("manual-cot needs your own demonstrations: pass --demos FILE")
        if self.k < 0 or (self.labels or 0) < 0:
            raise InputError(f"k and labels cannot be negative, but are {self.k} and {self.labels}")

    def compile(self, student: Student, *, trainset: Sequence[dspy.Example] = ()) -> Student:  # pyright: ignore
        """A copy of `student` with each `KQGCoT` in it compiled. Rows of `trainset` need no questions."""
        return compiled_copy(student, KQGCoT, lambda program: self._tune(program, trainset))

    def _tune(self, program: KQGCoT, rows: Sequence[dspy.Example]) -> None:
        name, rng = method_name(self.method), random.Random(self.seed)
        method = METHODS[name]
        recipe = WriterConfig(writer=method.writer, by_similarity=method.ordering == "similarity")
        if method.writer == "template":
            program.learned.state = QuestionState(method=name, recipe=recipe)
            return
        if not rows and not self.demos:
            raise InputError("the pool has no usable forms")
        forms = [_parsed(row, number) for number, row in enumerate(rows, 1)]
        with_question = [at for at, row in enumerate(rows) if row.get("question")]
        eligible = with_question if len(with_question) >= self.k and self.labels != 0 else range(len(rows))
        pool = Pool([forms[at] for at in eligible], self.k, rng, lambda some: _uncertainty(program, some))

        announce("Choosing demonstrations")
        selection = method.selector(pool) if method.selector and self.k and not self.demos else Selection([])
        picked = [eligible[at] for at in selection.positions]
        # Labels go to the demonstrations first.
        rest = [at for at in rng.sample(with_question, len(with_question)) if at not in picked]
        allowed = [at for at in (*picked, *rest) if rows[at].get("question")][: self._labels_left]
        demos = [demonstration(rows[at], "pool" if at in allowed[: self.k] else "draft") for at in picked]
        demos += [demonstration(row, "file") for row in self.demos or ()]
        demos = taught(demos, self.teacher) if self.teacher else demos
        demos = [demos[at] for at in order([demo.form for demo in demos], method.ordering, pool)]

        is_default = method.writer == "rewrite"
        labelled = _labelled(demos, rows, forms, [at for at in allowed if at not in picked]) if is_default else []
        lm = program.rewrite.lm or dspy.settings.lm
        program.learned.state = QuestionState(
            method=name,
            models=[lm.model] if lm else [],
            self_hosted=self_hosted([lm]),
            recipe=recipe,
            demonstrations=demos,
            labelled=labelled,
            report=CompileReport(
                pool=len(rows),
                labels_used=len(labelled) if is_default else sum(demo.source in ("pool", "file") for demo in demos),
                similarity=mean_similarity([demo.form for demo in demos]),
                clusters=list(selection.clusters),
            ),
        )
        if is_default and lm:
            program.learned.state = with_best_recipe(program)

    @property
    def _labels_left(self) -> int | None:
        return None if self.labels is None else max(0, self.labels - len(self.demos or ()))


def _parsed(row: dspy.Example, number: int) -> Form:
    if "logical_form" not in row:
        raise InputError(f"example {number} has no `logical_form`")
    try:
        return parse(row.logical_form, row.get("names"))
    except InputError as error:
        raise InputError(f"example {number}: {error}") from None


def _labelled(
    demos: Sequence[Demonstration], rows: Sequence[dspy.Example], forms: Sequence[Form], others: Sequence[int]
) -> list[Labelled]:
    """The questions that the program keeps to learn wording from. Every schema gets one before any gets two."""
    turns: dict[tuple, itertools.count] = {}
    turn = {at: next(turns.setdefault(tuple(forms[at].schema), itertools.count())) for at in others}
    kept = set(sorted((at for at in others if turn[at] < _LABELS_PER_SCHEMA), key=turn.__getitem__)[:_MOST_LABELS])
    pairs = [(demo.form, demo.question) for demo in demos if demo.source != "draft"]
    pairs += [(forms[at], rows[at].question) for at in others if at in kept]
    return [Labelled(form.source, dict(form.names), question) for form, question in pairs]


def _uncertainty(program: KQGCoT, forms: Sequence[Form]) -> list[float]:
    """How far the model's sampled questions for each form disagree."""

    def doubt(form: Form) -> Plan[float]:
        inputs = {"logical_form": form.text, "rationale": "none"}
        calls = [program.reason.call(inputs, (), Options(48, 0.7, seed)) for seed in range(_SAMPLES_FOR_DOUBT)]
        questions = [answered(reply).question for reply in (yield from ask(calls))]
        return 100 - fmean(itertools.starmap(rouge_l, itertools.combinations(questions, 2)))

    announce("Measuring the model's uncertainty")
    return run_all(map(doubt, forms))
