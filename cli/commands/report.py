"""`report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...errors import InputError
from ..options import Encoding, MatchBy, check_output


def report(
    program: Annotated[Path, Argument(help="A compiled program.")],
    predictions: Annotated[Path | None, Argument(help="What `predict` wrote with it.")] = None,
    gold: Annotated[Path | None, Argument(help="The same rows with the right answers.")] = None,
    out: Annotated[Path, Option(help="The HTML file to write.")] = Path("report.html"),
    match: MatchBy = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write one self-contained HTML page about a program and its predictions."""
    check_output(out, [program, predictions, gold])
    import jinja2

    from ...data import read_facts
    from ...paths import replacing
    from ...programs import KQGCoT, load
    from ..inputs import holds_facts, usable_questions
    from ..report.views import fact_view, question_view

    compiled = load(program)
    if predictions and holds_facts(predictions, encoding) == isinstance(compiled, KQGCoT):
        raise InputError(f"{predictions} was written by the other kind of program than {program}")
    if isinstance(compiled, KQGCoT):
        rows = [usable_questions(path, encoding) if path else [] for path in (predictions, gold)]
        template, view = "questions.html", question_view(compiled.learned.state, *rows)
    else:
        rows = [read_facts(path, encoding=encoding) if path else [] for path in (predictions, gold)]
        template, view = "facts.html", fact_view(compiled, rows[0], rows[1], match)
    loader = jinja2.FileSystemLoader(Path(__file__).parents[1] / "report" / "templates")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    with replacing(out) as draft:
        draft.write_text(pages.get_template(template).render(view, name=program.name), "utf-8")
    print(f"Wrote {out}")
