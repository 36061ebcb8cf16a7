"""`report`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ...errors import InputError
from ..options import Encoding, FileOptions, MatchBy, Overwrite
from ..outputs import check_output, check_replaceable, replaceable


def report(
    program: Annotated[Path, Argument(help="A compiled program. For questions it may be left out.")],
    predictions: Annotated[Path | None, Argument(help="What `generate` or `predict` wrote.")] = None,
    gold: Annotated[Path | None, Argument(help="The same rows with the right answers.")] = None,
    out: Annotated[Path, Option(help="The HTML file to write.")] = Path("report.html"),
    match: MatchBy = None,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Write one self-contained HTML page about a program, its predictions, or both."""
    check_output(out, [program, predictions, gold])
    check_replaceable(out, "report", overwrite=overwrite)
    from ..report.page import render
    from ..tasks import holds_rows

    options = FileOptions(encoding, match=match)
    if holds_rows(program, encoding):
        if gold:
            raise InputError(f"{program} is not a compiled program; without one, give only predictions and gold")
        # Without a program, each file stands one place earlier.
        page = render("questions", _view_without_program(program, predictions, options), program.name)
    else:
        page = render(*_view_with_program(program, predictions, gold, options), program.name)
    with replaceable(out, "report") as draft:
        draft.write_text(page, "utf-8")
    print(f"Wrote {out}")


def _view_with_program(
    program: Path, predictions: Path | None, gold: Path | None, options: FileOptions
) -> tuple[str, dict[str, Any]]:
    """The task's name, and what its page shows."""
    from ...paths import rereadable
    from ...programs import load
    from ..tasks import task_of_file, task_of_program

    compiled = load(rereadable(program))
    task = task_of_program(compiled)
    if predictions and task_of_file(predictions, options.encoding) is not task:
        raise InputError(f"{predictions} was written by the other kind of program than {program}")
    return task.name, task.report_view(compiled, predictions, gold, options)


def _view_without_program(predictions: Path, gold: Path | None, options: FileOptions) -> dict[str, Any]:
    from ..report.questions import question_view
    from ..tasks import task_of_file
    from ..tasks.questions.inputs import usable_questions

    if task_of_file(predictions, options.encoding).name != "questions":
        raise InputError(f"{predictions} holds facts, whose report needs their program: report PROGRAM {predictions}")
    wanted = usable_questions(gold, options.encoding) if gold else []
    return question_view(None, usable_questions(predictions, options.encoding), wanted)
