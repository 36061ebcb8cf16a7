"""`report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...errors import InputError
from ..options import Encoding, FileOptions, MatchBy, Overwrite
from ..outputs import check_output, check_replaceable, replaceable


def report(
    program: Annotated[Path, Argument(help="A compiled program.")],
    predictions: Annotated[Path | None, Argument(help="What `predict` wrote with it.")] = None,
    gold: Annotated[Path | None, Argument(help="The same rows with the right answers.")] = None,
    out: Annotated[Path, Option(help="The HTML file to write.")] = Path("report.html"),
    match: MatchBy = None,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Write one self-contained HTML page about a program and its predictions."""
    check_output(out, [program, predictions, gold])
    check_replaceable(out, "report", overwrite=overwrite)
    from ...paths import rereadable
    from ...programs import load
    from ..report.page import render
    from ..tasks import task_of_file, task_of_program

    compiled = load(rereadable(program))
    task = task_of_program(compiled)
    if predictions and task_of_file(predictions, encoding) is not task:
        raise InputError(f"{predictions} was written by the other kind of program than {program}")
    view = task.report_view(compiled, predictions, gold, FileOptions(encoding, match=match))
    with replaceable(out, "report") as draft:
        draft.write_text(render(task.name, view, program.name), "utf-8")
    print(f"Wrote {out}")
