"""The two tasks, and telling which one a program or a file belongs to."""

from pathlib import Path
from typing import Any

from ...data.questions.sources import FORM_FIELDS, SPARQL_FIELDS, has_form_field, is_query_source
from ...data.rows import Row
from ...data.tables import read_rows
from ...errors import InputError
from .facts.task import FactTask
from .protocol import Task
from .questions.task import QuestionTask

_BY_PROGRAM: dict[str, Task[Any]] = {"kqg_cot": QuestionTask(), "lmkbc": FactTask()}
_SUBJECT_FIELDS = ("subject", "subjectentity")


def task_of_program(program: Any) -> Task[Any]:
    return _BY_PROGRAM[program.learned.program]


def task_of_file(path: Path, encoding: str) -> Task[Any]:
    """Facts if the file is about subjects and relations, and questions if it is about logical forms."""
    if is_query_source(path):
        return _BY_PROGRAM["kqg_cot"]
    row = _first_row(path, encoding)
    holds_facts = not has_form_field(row) and not row.fields.keys().isdisjoint(_SUBJECT_FIELDS)
    return _BY_PROGRAM["lmkbc" if holds_facts else "kqg_cot"]


def holds_rows(path: Path, encoding: str) -> bool:
    """Whether a file has either task's rows, and so is not a compiled program."""
    if is_query_source(path):
        return True
    try:
        row = _first_row(path, encoding)
    except InputError:
        return False
    return has_form_field(row) or not row.fields.keys().isdisjoint(_SUBJECT_FIELDS)


def _first_row(path: Path, encoding: str) -> Row:
    for row in read_rows(path, _SUBJECT_FIELDS + FORM_FIELDS + SPARQL_FIELDS, encoding):
        return row
    raise InputError(f"{path} has no rows")
