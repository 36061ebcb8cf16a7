"""One run of `predict`: which rows are due, and what became of them."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import dspy

from ...errors import InputError, RunError, UnusableRow
from ...paths import rereadable
from ...programs import load
from ...signatures.adapter import MOST_UNREADABLE, UNREADABLE
from ..console import LISTED, say, say_some
from ..options import PredictOptions
from ..session import Session, session
from ..tasks import task_of_program
from ..tasks.protocol import Record
from .records import Failure, Numbered, predicted
from .writer import opened

Predict = Callable[[Iterable[Numbered]], Iterator[Record | Failure]]


def run_predictions(options: PredictOptions, out: Path, *, overwrite: bool, ray: str | None) -> None:
    with session(options.models) as current, ExitStack() as stack:
        run = _Run(options, current)
        # Reading everything first finds a bad row before anything is paid for.
        current.stage(f"Checking {options.input}")
        wanted = run.count_usable()
        current.stage("Predicting")
        predict: Predict = partial(predicted, run.program, options)
        if options.models.dry_run:
            for _ in run.records(predict, lambda row: True):
                pass
            return
        if ray:
            from .ray import on_cluster

            predict = stack.enter_context(on_cluster(ray, options, run.program, current.meter))
        writer = stack.enter_context(opened(out, run.fingerprint(), overwrite=overwrite))
        current.progress.update(current.task, total=wanted, completed=writer.last - len(writer.gaps))
        writer.fill(run.records(predict, lambda row: row in writer.gaps, last=max(writer.gaps, default=0)))
        writer.append(run.records(predict, lambda row: row > writer.last))
    run.show(out, wanted)


class _Run:
    def __init__(self, options: PredictOptions, current: Session) -> None:
        self.program = load(rereadable(options.program))
        self._options = options
        self._session = current
        self._task = task_of_program(self.program)
        self._row_options = self._task.row_options(options)
        self._task.bind(self.program, options, current)
        self._written = 0
        self._incomplete = 0
        self._counts: Counter[str] = Counter()
        self._failures: list[Failure] = []

    def count_usable(self) -> int:
        usable = 0
        skipped = 0
        cases = []
        for _, row in self._rows():
            if not isinstance(row, UnusableRow):
                usable += 1
                continue
            skipped += 1
            if skipped <= LISTED:
                cases.append(str(row))
        say_some("Rows without a usable form", cases, skipped)
        if not usable:
            raise InputError(f"{self._options.input} has no rows to predict")
        return usable

    def records(self, predict: Predict, is_due: Callable[[int], bool], last: int | None = None) -> Iterator[Record]:
        """The records of the rows that are due. A row that failed is noted, and never written."""
        rows = itertools.islice(self._rows(), last)
        for outcome in predict((at, row) for at, row in rows if is_due(at) and isinstance(row, dspy.Example)):
            self._session.progress.advance(self._session.task)
            if isinstance(outcome, Failure):
                self._failures.append(outcome)
                continue
            self._written += 1
            self._incomplete += "Missing" in outcome
            self._counts.update(self._task.count(outcome))
            yield outcome

    def fingerprint(self) -> str:
        """A digest of everything that a row's result depends on, so that no address is kept in clear.

        The limit is left out, so that a higher one goes on.
        """
        options = self._options
        sources = (options.program, options.input, options.lexicon, *options.answers, *options.graph)
        digests = [_digest(source) for source in sources if source]
        if options.graph:
            digests.append(options.language)
        if self._session.documents:
            digests.append(self._session.documents.digest)
        state = self.program.learned.state
        models = self._session.model_names(state, state.models)
        lms: dict[str, Any] = self._session.connect(models)
        servers = [lm.engine.backend.identity for lm in lms.values()]
        settings = (models, self._row_options, bool(options.wikidata), options.wikidata_api, options.encoding)
        everything = (digests, servers, settings, list(options.relations), options.per_relation)
        return hashlib.sha256(ascii(everything).encode()).hexdigest()

    def show(self, out: Path, wanted: int) -> None:
        earlier = wanted - self._written - len(self._failures)
        print(f"Wrote {self._written:,} rows to {out}" + (f"; {earlier:,} were there already" if earlier else ""))
        if self._written:
            print(self._task.summary(self._counts, self._written))
        for failure in self._failures:
            say(f"Row {failure.row} failed: {failure.cause}")
        if self._failures or self._incomplete:
            raise RunError(
                f"{len(self._failures)} rows failed and {self._incomplete} lack a vote; run again to retry them"
            )
        unreadable = self._task.unreadable_share(self._counts, self._written) if self._written else 0
        if unreadable > MOST_UNREADABLE:
            raise RunError(f"{unreadable:.0%} of the replies {UNREADABLE}; then run again with --overwrite")

    def _rows(self) -> Iterator[tuple[int, dspy.Example | UnusableRow]]:
        return enumerate(
            itertools.islice(self._task.rows(self.program, self._options, self._session), self._options.limit), 1
        )


def _digest(source: str | Path) -> str:
    """Of a file's content, of the files in a folder, or of an endpoint's address."""
    path = rereadable(source)
    if path.is_dir():
        return " ".join(_digest(file) for file in sorted(path.rglob("*")) if file.is_file())
    if not path.exists():
        return str(source)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
