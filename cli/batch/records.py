"""Predicting numbered rows into the records that `predict` writes, here or on a worker."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import dspy
from dspy.utils.exceptions import LMError

from ...programs.base import Program
from ..options import PredictOptions
from ..tasks import task_of_program
from ..tasks.protocol import Record

Numbered = tuple[int, dspy.Example]


@dataclass(frozen=True)
class Failure:
    row: int
    cause: str


def predicted(program: Program, options: PredictOptions, rows: Iterable[Numbered]) -> Iterator[Record | Failure]:
    task = task_of_program(program)
    to_predict, to_record = itertools.tee(rows)
    outcomes = program.stream((row for _, row in to_predict), **task.row_options(options))
    for outcome, (number, row) in zip(outcomes, to_record, strict=True):
        if isinstance(outcome, LMError):
            yield Failure(number, outcome.message)
        else:
            yield task.record(row, outcome) | {"row": number}
