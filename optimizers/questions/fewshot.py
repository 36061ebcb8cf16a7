"""The teleprompter for `KQGCoT`."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dspy
from dspy.teleprompt.teleprompt import Teleprompter

from ...errors import InputError
from ...kb.forms import parse
from ...kb.forms.ast import Form
from ...kb.verbalize.analysis import analyse
from ...kb.verbalize.lexicon import Entry, Lexicon
from ...programs.learned import self_hosted
from ...programs.questions.labelled import learn_entries
from ...programs.questions.program import KQGCoT
from ...programs.questions.state import CompileReport, QuestionState, WriterConfig
from ...programs.questions.style import best_style
from ..nesting import compiled_copy
from ..progress import announce
from . import hyperparameters as hp
from .capability import is_capable
from .demos import demonstration, taught, teachers_questions
from .finetune import check_finetunable, finetuned
from .lexicon import described
from .methods import METHODS, method_name, order
from .selectors import Pool, Selection, mean_similarity
from .uncertainty import uncertainty
from .writer_search import choose_writer, only_copies


@dataclass(frozen=True)
class StructureClusteredFewShot(Teleprompter):
    """Picks demonstrations by clustering the pool's structures, and orders them by complexity.

    The default method also learns the lexicon and the style, and chooses a writer. The student's own entries stay.

    Args:
        k: How many demonstrations.
        method: `default`, `paper`, `template`, or one of the paper's baselines and ablations.
        labels: The most questions that may be read from the pool, for demonstrations and all else.
        demos: Demonstrations to use instead of picking any.
        teacher: A model that describes the pool's relations, and writes the questions that are lacking.
        seed: Seeds every random choice.
        finetune: Whether to train LoRA weights for the embedded model. They are kept if they win on held-out rows.
    """

    k: int = 12
    method: str = "default"
    labels: int | None = None
    demos: Sequence[dspy.Example] | None = None
    teacher: dspy.BaseLM | None = None
    seed: int = 0
    finetune: bool = False

    def __post_init__(self) -> None:
        if method_name(self.method) == "manual-cot" and not self.demos:
            raise InputError("manual-cot needs your own demonstrations: pass --demos FILE")
        if self.k < 0 or (self.labels or 0) < 0:
            raise InputError(f"k and labels cannot be negative, but are {self.k} and {self.labels}")
        if self.finetune and method_name(self.method) != "default":
            raise InputError(f"only the default method can be fine-tuned, not {self.method}")

    def compile[Student: dspy.Module](self, student: Student, *, trainset: Sequence[dspy.Example] = ()) -> Student:  # pyright: ignore
        """A copy of `student` with each `KQGCoT` in it compiled. Rows of `trainset` need no questions."""
        return compiled_copy(student, KQGCoT, lambda program: _Compilation(self, program, trainset).run())


class _Compilation:
    """One program's compiling, a step to a method."""

    def __init__(self, options: StructureClusteredFewShot, program: KQGCoT, rows: Sequence[dspy.Example]) -> None:
        self._options = options
        self._program = program
        self._rows = rows
        self._name = method_name(options.method)
        self._method = METHODS[self._name]
        self._rng = random.Random(options.seed)
        if program.learned.state.writer.weights:
            # The weights were trained on another lexicon's drafts.
            program.rewrite.lm = program.reason.lm
        self._lm: Any = program.rewrite.lm or dspy.settings.lm
        writer = WriterConfig(
            prompt=self._method.prompt,
            verified=self._method.prompt in ("template", "rewrite"),
            by_similarity=self._method.ordering == "similarity",
        )
        before = program.learned.state
        hints = {id: entry for id, entry in before.learned_entries.items() if not entry.sentence}
        program.learned.state = QuestionState(
            method=self._name, writer=writer, own_entries=before.own_entries, learned_entries=hints
        )
        self._forms = [_parsed(row, number, program.lexicon) for number, row in enumerate(rows, 1)]

    def run(self) -> None:
        options = self._options
        if self._method.prompt == "template":
            self._learn_from_model(options.teacher)
            return
        if not self._rows and not options.demos:
            raise InputError("the pool has no usable forms")
        if options.finetune:
            check_finetunable(self._lm)
        self._update(models=[self._lm.model] if self._lm else [], self_hosted=self_hosted([self._lm]))
        pool, picked, selection = self._select()
        labelled = self._labelled(picked)
        spare = [self._rows[at] for at in labelled if at not in picked]
        held_out = spare[: self._held_out_size(len(spare))]
        is_default = self._method.prompt == "rewrite"
        if is_default:
            shown = [self._rows[at] for at in labelled if at in picked]
            self._learn_wording([*(options.demos or ()), *shown, *spare[len(held_out) :]])
        self._add_demonstrations(pool, picked, labelled)
        demos = self._program.learned.state.demonstrations
        report = CompileReport(
            pool=len(self._rows),
            labels_used=sum(demo.source in ("pool", "file") for demo in demos) + (len(spare) if is_default else 0),
            similarity=mean_similarity([demo.form for demo in demos]),
            clusters=list(selection.clusters),
        )
        self._update(report=report)
        if is_default and self._lm:
            self._choose_writer(spare, set(labelled) | set(picked))
            self._spare_needless_calls(spare, picked)

    def _update(self, **fields: Any) -> None:
        self._program.learned.state = self._program.learned.state.model_copy(update=fields)

    def _select(self) -> tuple[Pool, list[int], Selection]:
        options = self._options
        announce("Choosing demonstrations")
        with_question = [at for at, row in enumerate(self._rows) if row.get("question")]
        has_enough = len(with_question) >= options.k and options.labels != 0
        eligible = with_question if has_enough else range(len(self._rows))
        pool = Pool(
            [self._forms[at] for at in eligible], options.k, self._rng, lambda some: uncertainty(self._program, some)
        )
        selector = self._method.selector if options.k and not options.demos else None
        selection = selector(pool) if selector else Selection([])
        return pool, [eligible[at] for at in selection.positions], selection

    def _labelled(self, picked: Sequence[int]) -> list[int]:
        """The rows whose questions may be read. Labels go to the demonstrations first."""
        options = self._options
        with_question = [at for at, row in enumerate(self._rows) if row.get("question")]
        rest = [at for at in self._rng.sample(with_question, len(with_question)) if at not in picked]
        most = hp.MOST_LABELS if options.labels is None else max(0, options.labels - len(options.demos or ()))
        return [at for at in (*picked, *rest) if self._rows[at].get("question")][:most]

    def _held_out_size(self, spare: int) -> int:
        size = min(hp.MOST_HELD_OUT_FOR_WEIGHTS if self._options.finetune else hp.MOST_HELD_OUT, spare // 4)
        return size if size >= hp.FEWEST_HELD_OUT else 0

    def _learn_wording(self, labelled: Sequence[dspy.Example]) -> None:
        pairs = [(parse(row.logical_form, row.get("names")), row.question) for row in labelled if row.get("question")]
        lexicon = self._program.lexicon
        self._add_entries(learn_entries((analyse(form, lexicon), question) for form, question in pairs))
        if self._lm and is_capable(self._lm):
            self._update(capable=[self._lm.model])
        self._learn_from_model(self._options.teacher or (self._lm if self._program.learned.state.capable else None))
        lexicon = self._program.lexicon
        self._update(style=best_style((analyse(form, lexicon), question) for form, question in pairs))

    def _learn_from_model(self, lm: dspy.BaseLM | None) -> None:
        if lm:
            self._add_entries(described(lm, self._rows, self._forms, self._program.lexicon))

    def _add_entries(self, entries: dict[str, Entry]) -> None:
        self._update(learned_entries=self._program.learned.state.learned_entries | entries)

    def _add_demonstrations(self, pool: Pool, picked: Sequence[int], labelled: Sequence[int]) -> None:
        options = self._options
        lexicon = self._program.lexicon
        demos = [demonstration(self._rows[at], "pool" if at in labelled else "draft", lexicon) for at in picked]
        demos += [demonstration(row, "file", lexicon) for row in options.demos or ()]
        if options.teacher:
            demos = taught(demos, options.teacher, self._program.learned.state)
        positions = order([demo.form for demo in demos], self._method.ordering, pool)
        self._update(demonstrations=[demos[at] for at in positions])

    def _choose_writer(self, spare: list[dspy.Example], used: set[int]) -> None:
        options = self._options
        state = self._program.learned.state
        if options.finetune and options.teacher:
            spare = spare + self._teachers_rows(used, hp.MOST_TEACHER_ROWS - len(spare))
        held_out = spare[: self._held_out_size(len(spare))]
        tuned = finetuned(self._program, spare[len(held_out) :], options.seed) if options.finetune else None
        # A small embedded model takes seconds for a chain, and gains nothing from it.
        with_chain = bool(state.capable) or not self._lm.model.startswith("local/")
        # A query is never its own demonstration, so with no other labels each of these is tried in turn.
        shown = [dspy.Example(demo.model_dump()) for demo in state.demonstrations if demo.source != "draft"]
        rows = held_out or (shown if with_chain and len(shown) >= hp.FEWEST_HELD_OUT else [])
        if rows:
            scores = choose_writer(self._program, rows, with_chain=with_chain, tuned=tuned)
            if held_out:
                self._update(report=state.report.model_copy(update={"held_out": len(held_out), "bleu4": scores}))

    def _spare_needless_calls(self, spare: list[dspy.Example], picked: Sequence[int]) -> None:
        state = self._program.learned.state
        is_small_model = self._lm.model.startswith("local/") and not state.capable
        if not is_small_model or state.writer != WriterConfig() or len(self._rows) < hp.FEWEST_ROWS_FOR_TRIAL:
            return
        others = [row for at, row in enumerate(self._rows) if at not in picked]
        # The held-out rows come first, since their replies are in the cache.
        rows = [*spare, *self._rng.sample(others, len(others))][: hp.COPYING_TRIALS]
        if len(rows) == hp.COPYING_TRIALS and only_copies(self._program, rows):
            announce("It hardly does, so it will not be asked")
            self._update(copying=[self._lm.model])

    def _teachers_rows(self, used: set[int], count: int) -> list[dspy.Example]:
        teacher = self._options.teacher
        unused = {self._forms[at].text: at for at in range(len(self._rows)) if at not in used}
        rows = [self._rows[at] for at in self._rng.sample(list(unused.values()), max(0, min(count, len(unused))))]
        if not teacher or not rows:
            return []
        questions = teachers_questions(teacher, self._program.learned.state, rows)
        return [row.copy(question=question) for row, question in zip(rows, questions, strict=True) if question]


def _parsed(row: dspy.Example, number: int, lexicon: Lexicon) -> Form:
    if "logical_form" not in row:
        raise InputError(f"example {number} has no `logical_form`")
    try:
        form = parse(row.logical_form, row.get("names"))
        analyse(form, lexicon)
    except InputError as error:
        raise InputError(f"example {number}: {error}") from None
    return form
