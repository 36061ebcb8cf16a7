"""`predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..options import (
    Answers,
    Documents,
    Encoding,
    GraphSources,
    Language,
    LexiconFile,
    ModelOptions,
    PredictOptions,
    Relations,
    Seed,
    WikidataApi,
    WikidataContact,
    split,
    with_model_options,
)
from ..outputs import check_output


@with_model_options
def predict(
    models: ModelOptions,
    program: Annotated[Path, Argument(help="A compiled program.")],
    input: Annotated[Path, Argument(help="Logical forms or SPARQL, or subjects with relations. - is standard input.")],
    out: Annotated[Path, Option(help="The JSON Lines file to write, or to go on with.")],
    limit: Annotated[int | None, Option(min=1, help="Only the first rows.")] = None,
    n: Annotated[int, Option("--n", min=1, max=20, help="Questions: how many distinct wordings.")] = 1,
    lexicon: LexiconFile = None,
    graph: GraphSources = None,
    language: Language = "en",
    relations: Relations = None,
    per_relation: Annotated[int | None, Option(min=1, help="Facts: only the first rows of each relation.")] = None,
    min_precision: Annotated[float, Option(min=0, max=1, help="Facts: keep those at least this likely.")] = 0,
    documents: Documents = None,
    answers: Answers = None,
    wikidata: WikidataContact = None,
    wikidata_api: WikidataApi = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Begin again, whatever --out holds.")] = False,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster.")] = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Run a compiled program over a file. The same command goes on where an earlier run stopped."""
    check_output(out, [program, input, lexicon, *(graph or ()), *(answers or ()), *(documents or ())])
    from ..batch.run import run_predictions

    options = PredictOptions(
        program=program,
        input=input,
        models=models,
        limit=limit,
        n=n,
        lexicon=lexicon,
        graph=tuple(graph or ()),
        language=language,
        relations=tuple(split(relations)),
        per_relation=per_relation,
        min_precision=min_precision,
        answers=tuple(answers or ()),
        documents=tuple(documents or ()),
        wikidata=wikidata,
        wikidata_api=wikidata_api,
        seed=seed,
        encoding=encoding,
    )
    run_predictions(options, out, overwrite=overwrite, ray=ray)
