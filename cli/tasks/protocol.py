"""What a command needs from a task."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import dspy

from ...errors import UnusableRow
from ...programs.base import Program
from ..options import FileOptions, PredictOptions
from ..session import Session

Record = dict[str, Any]


class Task[Compiled: Program](Protocol):
    name: str
    """What its files hold, which also names its page of the report."""
    formats: tuple[str, ...]
    """What `export` can write."""

    def rows(
        self, program: Compiled, options: PredictOptions, session: Session
    ) -> Iterator[dspy.Example | UnusableRow]:
        """The rows of the input that are wanted."""
        ...

    def row_options(self, options: PredictOptions) -> dict[str, Any]:
        """What goes to the program with each row. Raises for an option that belongs to the other task."""
        ...

    def bind(self, program: Compiled, options: PredictOptions, session: Session) -> None:
        """Give the program its models, and whatever else it draws on."""
        ...

    def record(self, row: dspy.Example, prediction: dspy.Prediction) -> Record:
        """What `predict` writes for a row."""
        ...

    def count(self, record: Record) -> dict[str, int]:
        """What a record adds to the summary of a run."""
        ...

    def summary(self, counts: Counter[str], rows: int) -> str: ...

    def unreadable_share(self, counts: Counter[str], rows: int) -> float:
        """The share of a run's replies that were blank, cut off or not in the form asked for."""
        ...

    def evaluate(self, predictions: Path, gold: Path, options: FileOptions, *, as_json: bool) -> None:
        """Print the scores."""
        ...

    def default_format(self, out: Path) -> str | None: ...

    def export(self, predictions: Path, format: str, options: FileOptions) -> tuple[str, list[str]]:
        """The file's text, and a line for each reason to leave something out."""
        ...

    def report_view(
        self, program: Compiled, predictions: Path | None, gold: Path | None, options: FileOptions
    ) -> dict[str, Any]:
        """What the task's page of the report shows."""
        ...
