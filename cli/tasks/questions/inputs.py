"""Reading the forms that a command is given."""

from pathlib import Path

import dspy

from ....data import read_questions
from ....errors import InputError
from ...console import say_some


def usable_questions(path: Path, encoding: str) -> list[dspy.Example]:
    """A file's usable rows. The others are reported."""
    rows = read_questions(path, encoding=encoding)
    say_some(f"Rows of {path} without a usable form", rows.skipped)
    if not rows:
        raise InputError(f"{path} has no usable forms")
    return rows
