"""One run of `generate`: sampling forms from a graph, and writing their questions."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import dspy
from dspy.utils.exceptions import LMError

from ....data.questions.lexicons import read_lexicon
from ....errors import InputError, RunError
from ....kb.forms.sampling import Mix, Sample, SampleResult, sample
from ....kb.graph import learn_schema, open_graph
from ....optimizers.questions.fewshot import StructureClusteredFewShot
from ....optimizers.questions.methods import method_name
from ....paths import rereadable
from ....programs import KQGCoT, load
from ....programs.questions.screening import Screen
from ....signatures.adapter import MOST_UNREADABLE, UNREADABLE
from ...batch.writer import opened
from ...console import say, shares
from ...options import GenerateOptions, split
from ...session import Session, session
from ..protocol import Record
from .binding import bind_model
from .records import BLANK, counts_of, findings, summary_of
from .summary import offer_lexicon


def run_generation(options: GenerateOptions, out: Path, *, overwrite: bool) -> None:
    program = _student(options)
    mix = _mix(options)
    with session(options.models) as current:
        result = _sampled(options, mix, program, current)
        if not result.rows:
            raise InputError(" ".join(result.shortfall))
        examples = [_example(row) for row in result.rows]
        program = _ready(program, examples, options, current)
        current.stage("Writing questions")
        run = _Run(program, result.rows, examples, current)
        if options.models.dry_run:
            list(run.records(range(1, len(examples) + 1)))
            return
        with opened(out, _fingerprint(program, result.rows), overwrite=overwrite) as writer:
            current.progress.update(current.task, total=len(examples), completed=writer.last - len(writer.gaps))
            writer.fill(run.records(sorted(writer.gaps)))
            writer.append(run.records(range(writer.last + 1, len(examples) + 1)))
    run.show(out)
    offer_lexicon(program, examples, out)
    run.check(result.shortfall)


def _student(options: GenerateOptions) -> KQGCoT:
    if options.program and (options.method or options.teacher):
        raise InputError("--method and --teacher are for compiling, so they cannot go with --program")
    method_name(options.method or "default")
    program = load(rereadable(options.program)) if options.program else KQGCoT()
    if not isinstance(program, KQGCoT):
        raise InputError(f"{options.program} predicts facts; `generate` needs a program that writes questions")
    if options.lexicon:
        program.use_lexicon(read_lexicon(options.lexicon))
    return program


def _mix(options: GenerateOptions) -> Mix:
    weights = {}
    for item in split(options.mix):
        shape, _, weight = item.partition("=")
        try:
            weights[shape.strip()] = float(weight)
        except ValueError:
            raise InputError(f"--mix takes pairs such as count=2, not {item!r}") from None
    return Mix(weights, max_hops=options.max_hops, max_answers=options.max_answers)


def _sampled(options: GenerateOptions, mix: Mix, program: KQGCoT, current: Session) -> SampleResult:
    current.stage("Loading the graph")
    with open_graph(options.graph, options.language) as graph:
        current.stage("Learning its schema")
        schema = learn_schema(graph)
        program.use_schema(schema.entries())
        current.stage("Sampling queries")

        def show(done: int) -> None:
            current.progress.update(current.task, total=options.count, completed=done)

        return sample(graph, schema, options.count, options.seed, mix, Screen(program.lexicon), show)


def _example(row: Sample) -> dspy.Example:
    answers = {"answers": row.answers, "answer_labels": row.answer_labels}
    return dspy.Example(logical_form=row.sparql, names=dict(row.form.names), carried=answers)


def _ready(program: KQGCoT, examples: Sequence[dspy.Example], options: GenerateOptions, current: Session) -> KQGCoT:
    """The user's program, or else one that is compiled on the sampled forms; with its model."""
    if options.program:
        bind_model(program, options.program, current)
        return program
    name = current.one_model()
    lms = current.connect([name, *filter(None, [options.teacher])])
    program.set_lm(lms[name])
    teacher = lms.get(options.teacher or "")
    optimizer = StructureClusteredFewShot(method=options.method or "default", teacher=teacher, seed=options.seed)
    return optimizer.compile(program, trainset=examples)


def _fingerprint(program: KQGCoT, rows: Sequence[Sample]) -> str:
    """A digest of everything that the file depends on."""
    lm = program.rewrite.lm
    server = getattr(getattr(lm and lm.engine, "backend", None), "identity", "")
    state = program.learned.state.model_dump(mode="json", exclude={"report"})
    everything = (state, server, [(row.sparql, row.answers, row.split, dict(row.form.names)) for row in rows])
    return hashlib.sha256(json.dumps(everything).encode()).hexdigest()


class _Run:
    def __init__(
        self, program: KQGCoT, rows: Sequence[Sample], examples: Sequence[dspy.Example], current: Session
    ) -> None:
        self._program = program
        self._rows = rows
        self._examples = examples
        self._session = current
        self._written = 0
        self._counts: Counter[str] = Counter()
        self._failures: list[str] = []

    def records(self, numbers: Sequence[int]) -> Iterator[Record]:
        """The rows with these numbers. One that failed is noted, and never written."""
        outcomes = self._program.stream(self._examples[number - 1] for number in numbers)
        for number, outcome in zip(numbers, outcomes, strict=True):
            self._session.progress.advance(self._session.task)
            if isinstance(outcome, LMError):
                self._failures.append(f"Row {number} failed: {outcome.message}")
                continue
            record = _record(number, self._rows[number - 1], outcome)
            self._written += 1
            self._counts.update(counts_of(record))
            yield record

    def show(self, out: Path) -> None:
        earlier = len(self._rows) - self._written - len(self._failures)
        print(f"Wrote {self._written:,} rows to {out}" + (f"; {earlier:,} were there already" if earlier else ""))
        print(f"Splits: {shares(Counter(f'{row.split} {row.level}'.strip() for row in self._rows))}")
        if self._written:
            print(summary_of(self._counts))

    def check(self, shortfall: Sequence[str]) -> None:
        for failure in self._failures:
            say(failure)
        if self._failures:
            raise RunError(f"{len(self._failures)} rows failed; run again to retry them")
        if self._counts[BLANK] > MOST_UNREADABLE * self._written:
            raise RunError(f"most of the replies {UNREADABLE}; then run again with --overwrite")
        if shortfall:
            raise RunError("\n".join(shortfall))


def _record(number: int, row: Sample, prediction: dspy.Prediction) -> Record:
    return {
        "id": str(number),
        "question": prediction["question"],
        "answers": row.answers,
        "answer_labels": row.answer_labels,
        "sparql": row.sparql,
        "names": dict(row.form.names),
        "structure": row.form.structure,
        "shape": row.shape,
        "split": row.split,
        "level": row.level,
        "status": prediction["status"],
        **findings(prediction),
        "row": number,
    }
