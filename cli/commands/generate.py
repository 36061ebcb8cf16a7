"""`generate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..options import GenerateOptions, Language, LexiconFile, ModelOptions, Seed, with_model_options
from ..outputs import check_output


@with_model_options
def generate(
    models: ModelOptions,
    graph: Annotated[list[str], Argument(help="RDF files, or the address of a SPARQL endpoint.")],
    count: Annotated[int, Option(min=1, help="How many questions.")],
    out: Annotated[Path, Option(help="The JSON Lines file to write, or to go on with.")],
    program: Annotated[Path | None, Option(help="A compiled program. [default: one compiled for this graph]")] = None,
    method: Annotated[str | None, Option(help="As for `compile`. `template` needs no model.")] = None,
    teacher: Annotated[str | None, Option(help="A model that words the graph's relations.")] = None,
    lexicon: LexiconFile = None,
    language: Language = "en",
    mix: Annotated[str | None, Option(help="Weights of question shapes, such as count=2,yes_no=0.")] = None,
    max_hops: Annotated[int, Option(min=1, max=3, help="The most relations in one query.")] = 3,
    max_answers: Annotated[int, Option(min=1, help="The most answers to a question.")] = 20,
    overwrite: Annotated[bool, Option("--overwrite", help="Begin again, whatever --out holds.")] = False,
    seed: Seed = 0,
) -> None:
    """Write questions with their answers and SPARQL from a graph. The same command goes on where it stopped."""
    check_output(out, [*graph, program, lexicon])
    from ..tasks.questions.generation import run_generation

    options = GenerateOptions(
        graph=tuple(graph),
        count=count,
        models=models,
        program=program,
        method=method,
        teacher=teacher,
        lexicon=lexicon,
        language=language,
        mix=mix,
        max_hops=max_hops,
        max_answers=max_answers,
        seed=seed,
    )
    run_generation(options, out, overwrite=overwrite)
