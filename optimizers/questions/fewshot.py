"""The teleprompter for `KQGCoT`."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import dspy
from dspy.teleprompt.teleprompt import Teleprompter

from ...errors import InputError
from ...kb.forms.ast import Form
from ...kb.forms.sexpr import parse
from ...lm.batching import answered, streamed
from ...metrics.overlap import rouge_l
from ...programs.learned import self_hosted
from ...programs.predictors import model_of
from ...programs.questions.program import KQGCoT
from ...programs.questions.state import CompileReport, Demonstration, QuestionState, WriterConfig
from ...programs.questions.template_index import Labelled
from ...signatures.questions import ADAPTERS
from ..nesting import Student, compiled_copy
from ..progress import announce
from . import hyperparameters as hp
from .demos import demonstration, taught
from .methods import METHODS, method_name, order
from .selectors import Pool, Selection, mean_similarity
from .writer_search import with_best_writer


@dataclass(frozen=True)
class StructureClusteredFewShot(Teleprompter):
    """Picks demonstrations by clustering the pool's structures, and orders them by complexity.

    Args:
        k: How many demonstrations.
        method: `default`, `paper`, `template`, or one of the paper's baselines and ablations.
        labels: The most questions that may be read from the pool, for demonstrations and all else.
        demos: Demonstrations to use instead of picking any.
        teacher: A model that writes the questions which the picked forms lack. Otherwise they get drafts.
        seed: Seeds every random choice.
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
        writer = WriterConfig(style=method.style, by_similarity=method.ordering == "similarity")
        if method.style == "template":
            program.learned.state = QuestionState(method=name, writer=writer)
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

        is_default = method.style == "rewrite"
        labelled = _labelled(demos, rows, forms, [at for at in allowed if at not in picked]) if is_default else []
        lm = program.rewrite.lm or dspy.settings.lm
        program.learned.state = QuestionState(
            method=name,
            models=[lm.model] if lm else [],
            self_hosted=self_hosted([lm]),
            writer=writer,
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
            program.learned.state = with_best_writer(program)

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
    kept = set(sorted((at for at in others if turn[at] < hp.LABELS_PER_SCHEMA), key=turn.__getitem__)[: hp.MOST_LABELS])
    pairs = [(demo.form, demo.question) for demo in demos if demo.source != "draft"]
    pairs += [(forms[at], rows[at].question) for at in others if at in kept]
    return [Labelled(form.source, dict(form.names), question) for form, question in pairs]


def _uncertainty(program: KQGCoT, forms: Sequence[Form]) -> list[float]:
    """How far the model's sampled questions for each form disagree."""

    def sample(form: Form, seed: int) -> str:
        config = {"max_tokens": 48, "temperature": hp.UNCERTAINTY_TEMPERATURE, "seed": seed}
        return program.reason(logical_form=form.text, demos=[], lm=model_of(program.reason), config=config).question

    announce("Measuring the model's uncertainty")
    count = hp.UNCERTAINTY_SAMPLES
    with dspy.context(adapter=ADAPTERS["none"]):
        questions = answered(streamed(partial(sample, form, seed) for form in forms for seed in range(count)))
    groups = (questions[start : start + count] for start in range(0, len(questions), count))
    return [100 - fmean(itertools.starmap(rouge_l, itertools.combinations(group, 2))) for group in groups]
