"""`export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ...errors import InputError
from ..console import say
from ..options import CatalogueFile, Encoding, FileOptions, Overwrite, Review
from ..outputs import check_output, check_replaceable, replaceable

Format = Literal["grailqa", "webqsp", "qald", "challenge", "csv", "turtle", "ntriples", "quickstatements"]


def export(
    predictions: Annotated[Path, Argument(help="What `generate` or `predict` wrote.")],
    out: Annotated[Path, Option(help="The file to write.")],
    format: Annotated[
        Format | None, Option(help="[default: by --out's ending; for questions, grailqa unless it is .csv]")
    ] = None,
    catalogue: CatalogueFile = None,
    base: Annotated[
        str, Option(help="RDF: what goes before ids and relations that are not Wikidata's.")
    ] = "urn:kbprompt:",
    min_precision: Annotated[
        float | None,
        Option(min=0, max=1, help="Facts: the precision to reach. [default: 0.9; none for csv and challenge]"),
    ] = None,
    review: Review = None,
    only_new: Annotated[bool, Option("--only-new", help="Facts: leave out those that were already known.")] = False,
    unsure: Annotated[bool, Option("--unsure", help="Questions: write the unsure ones too.")] = False,
    split: Annotated[str | None, Option(help="Questions: only the rows of this split, such as train.")] = None,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Write questions as training rows or CSV, or facts for the challenge, a spreadsheet, RDF or QuickStatements."""
    check_output(out, [predictions, catalogue, *(review or ())])
    check_replaceable(out, "export", overwrite=overwrite)
    from ..tasks import task_of_file

    task = task_of_file(predictions, encoding)
    chosen = format or task.default_format(out)
    if chosen is None or chosen not in task.formats:
        raise InputError(f"{predictions} holds {task.name}; --format must be one of {', '.join(task.formats)}")
    if split is not None and task.name != "questions":
        raise InputError(f"--split is for questions, and {predictions} holds {task.name}")
    if (review or only_new) and task.name != "facts":
        raise InputError(f"--review and --only-new are for facts, and {predictions} holds {task.name}")
    options = FileOptions(
        encoding,
        catalogue,
        base=base,
        min_precision=min_precision,
        with_unsure=unsure,
        split=split,
        review=tuple(review or ()),
        only_new=only_new,
    )
    text, left_out = task.export(predictions, chosen, options)
    with replaceable(out, "export") as draft:
        draft.write_text(text, "utf-8", newline="")
    for line in left_out:
        say(f"Left out {line}")
    print(f"Wrote {out}")
