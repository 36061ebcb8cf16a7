"""Reading the forms that a command is given."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import dspy

from ....data.questions.readers import stream_questions
from ....errors import InputError, UnusableRow
from ....kb.forms import parse
from ....kb.verbalize.analysis import analyse
from ....kb.verbalize.lexicon import Lexicon
from ...console import say_some
from ...graphs import UserGraph

Rows = Iterable[dspy.Example | UnusableRow]


def usable_questions(
    path: Path, encoding: str, lexicon: Lexicon | None = None, graph: UserGraph | None = None
) -> list[dspy.Example]:
    """A file's usable rows; with a lexicon, only those that it can word. The others are reported."""
    rows = stream_questions(path, encoding=encoding, name_ids=graph and graph.name_ids)
    outcomes = list(wordable(rows, lexicon) if lexicon else rows)
    say_some(f"Rows of {path} without a usable form", [str(each) for each in outcomes if isinstance(each, UnusableRow)])
    usable = [each for each in outcomes if not isinstance(each, UnusableRow)]
    if not usable:
        raise InputError(f"{path} has no usable forms")
    return usable


def wordable(rows: Rows, lexicon: Lexicon) -> Iterator[dspy.Example | UnusableRow]:
    """The rows, with the reason in place of each that could only be said with an id."""
    for row in rows:
        try:
            if isinstance(row, dspy.Example):
                analyse(parse(row.logical_form, row.names), lexicon)
        except UnusableRow as error:
            yield UnusableRow(f"id {row.id}: {error}")  # pyright: ignore[reportAttributeAccessIssue]
        else:
            yield row
