"""One run of `predict`: which rows are due, and what became of them."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dspy

from ...data.facts.readers import stream_subjects
from ...data.questions.readers import stream_questions
from ...errors import InputError, RunError, UnusableRow
from ...programs import KQGCoT, PromptEnsemble, load
from ..console import say, say_some, shares
from ..session import session
from ..tasks.facts.inputs import only_relation
from . import writer as ledger
from .records import Failure, Numbered, predicted
from .settings import Setup

_REMEMBERED_CASES = 10


@dataclass(frozen=True)
class Selection:
    """The rows of the input that are wanted."""

    path: Path
    limit: int | None
    relations: Sequence[str]
    per_relation: int | None

    def rows(self, program: KQGCoT | PromptEnsemble, encoding: str) -> Iterator[tuple[int, dspy.Example | UnusableRow]]:
        is_questions = isinstance(program, KQGCoT)
        rows = stream_questions(self.path, encoding=encoding) if is_questions else self._subjects(program, encoding)
        return enumerate(itertools.islice(rows, self.limit), 1)

    def _subjects(self, program: PromptEnsemble, encoding: str) -> Iterator[dspy.Example]:
        catalogue, seen = program.catalogue, Counter()
        wanted = {catalogue[name].name for name in self.relations}
        for row in stream_subjects(self.path, relation=only_relation(catalogue, self.relations), encoding=encoding):
            relation = catalogue.get(row["relation"])
            if wanted and (relation is None or relation.name not in wanted):
                continue
            try:
                name = (relation or catalogue[row["relation"]]).name
            except InputError as error:
                raise InputError(f"{row['place']}: {error} (--relations leaves other rows out)") from None
            seen[name] += 1
            if self.per_relation is None or seen[name] <= self.per_relation:
                yield row


@dataclass
class _Summary:
    counts: Counter[str] = field(default_factory=Counter)
    statuses: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)

    def counted(self, outcomes: Iterable[dict[str, Any] | Failure]) -> Iterator[dict[str, Any]]:
        """The records among the outcomes. A row that failed is noted, and never written."""
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                self.failures.append(outcome)
                continue
            self.counts["rows"] += 1
            if "status" in outcome:
                self.statuses[outcome["status"]] += 1
            else:
                self.counts["facts"] += len(outcome["Facts"])
                self.counts["linked"] += len(outcome["ObjectEntitiesID"])
                self.counts["asked"] += outcome["Asked"]
                self.counts["missing"] += "Missing" in outcome
            yield outcome

    def show(self, out: Path, wanted: int) -> None:
        counts, earlier = self.counts, wanted - self.counts["rows"] - len(self.failures)
        print(f"Wrote {counts['rows']:,} rows to {out}" + (f"; {earlier:,} were there already" if earlier else ""))
        if self.statuses:
            print(f"Written by: {shares(self.statuses)}")
        elif counts["rows"]:
            facts, asked = counts["facts"], counts["asked"] / counts["rows"]
            unlinked = (facts - counts["linked"]) / (facts or 1)
            print(f"{facts:,} facts, {unlinked:.1%} unlinked; {asked:.2f} members asked a row")
        for failure in self.failures:
            say(f"Row {failure.row} failed: {failure.cause}")
        if self.failures or counts["missing"]:
            raise RunError(
                f"{len(self.failures)} rows failed and {counts['missing']} lack a vote; run again to retry them"
            )


def run_predictions(setup: Setup, selection: Selection, out: Path, *, overwrite: bool, ray: str | None) -> None:
    program, summary = load(setup.program), _Summary()
    options = setup.options(program)
    with session(setup.models) as current, ExitStack() as stack:
        setup.bind(program, current)
        # Reading everything first finds a bad row before anything is paid for.
        current.stage(f"Checking {selection.path}")
        wanted = _count_usable(selection, program, setup.encoding)
        current.stage("Predicting")
        current.progress.update(current.task, total=wanted)

        def outcomes(is_due: Any, most: int | None = None) -> Iterator[dict[str, Any]]:
            rows = itertools.islice(selection.rows(program, setup.encoding), most)
            due: Iterable[Numbered] = ((at, row) for at, row in rows if is_due(at) and isinstance(row, dspy.Example))
            for record in summary.counted(spread(due) if spread else predicted(program, due, options)):
                current.progress.advance(current.task)
                yield record

        spread = None
        if setup.models.dry_run:
            for _ in outcomes(lambda at: True):
                pass
            return
        if ray:
            from .ray import on_cluster

            spread = stack.enter_context(on_cluster(ray, setup, program, current.meter))
        book = stack.enter_context(ledger.opened(out, _fingerprint(setup, selection, program), overwrite=overwrite))
        current.progress.update(current.task, completed=book.last - len(book.gaps))
        book.fill(outcomes(book.gaps.__contains__, max(book.gaps, default=0)))
        book.append(outcomes(lambda at: at > book.last))
    summary.show(out, wanted)


def _count_usable(selection: Selection, program: KQGCoT | PromptEnsemble, encoding: str) -> int:
    usable, skipped, cases = 0, 0, []
    for _, row in selection.rows(program, encoding):
        if isinstance(row, UnusableRow):
            skipped += 1
            cases += [str(row)] if skipped <= _REMEMBERED_CASES else []
        else:
            usable += 1
    say_some("Rows without a usable form", cases, skipped)
    if not usable:
        raise InputError(f"{selection.path} has no rows to predict")
    return usable


def _fingerprint(setup: Setup, selection: Selection, program: KQGCoT | PromptEnsemble) -> str:
    """Everything that a row's result depends on. The limit is left out, so that a higher one goes on."""
    digests = []
    for path in (setup.program, selection.path, *setup.answers):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    settings = (setup.model_names(program), setup.options(program), bool(setup.wikidata), setup.encoding)
    return hashlib.sha256(ascii((digests, settings, selection.relations, selection.per_relation)).encode()).hexdigest()
