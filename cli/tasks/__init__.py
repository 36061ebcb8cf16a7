"""The two tasks, and telling which one a program or a file belongs to."""

from pathlib import Path
from typing import Any

from ...data.tables import read_rows
from ...errors import InputError
from .facts.task import FactTask
from .protocol import Task
from .questions.task import QuestionTask

_BY_PROGRAM: dict[str, Task[Any]] = {"kqg_cot": QuestionTask(), "lmkbc": FactTask()}
_SUBJECT_FIELDS = ("subject", "subjectentity")
_FORM_FIELDS = ("logicalform", "sexpression", "sexpr", "form")


def task_of_program(program: Any) -> Task[Any]:
    return _BY_PROGRAM[program.learned.program]


def task_of_file(path: Path, encoding: str) -> Task[Any]:
    """Facts if the file is about subjects and relations, and questions if it is about logical forms."""
    for row in read_rows(path, _SUBJECT_FIELDS + _FORM_FIELDS, encoding):
        fields = row.fields.keys()
        holds_facts = fields.isdisjoint(_FORM_FIELDS) and not fields.isdisjoint(_SUBJECT_FIELDS)
        return _BY_PROGRAM["lmkbc" if holds_facts else "kqg_cot"]
    raise InputError(f"{path} has no rows")
