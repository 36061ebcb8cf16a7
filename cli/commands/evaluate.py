"""`evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..options import AsJson, CatalogueFile, Encoding, FileOptions, GraphSources, Language, LexiconFile, MatchBy


def evaluate(
    predictions: Annotated[Path, Argument(help="What `predict` wrote, or any file of questions or facts.")],
    gold: Annotated[Path, Argument(help="The same rows with the right answers.")],
    match: MatchBy = None,
    edition: Annotated[str | None, Option(help="Whose rules to score facts by. [default: told from the gold]")] = None,
    catalogue: CatalogueFile = None,
    lexicon: LexiconFile = None,
    graph: GraphSources = None,
    language: Language = "en",
    meteor: Annotated[bool, Option(help="Compute METEOR, which takes some seconds to start.")] = True,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predictions against the gold. Gold rows without a prediction are counted, and not scored."""
    from ..tasks import task_of_file

    options = FileOptions(
        encoding, catalogue, match, edition, meteor, lexicon=lexicon, graph=tuple(graph or ()), language=language
    )
    task_of_file(predictions, encoding).evaluate(predictions, gold, options, as_json=as_json)
