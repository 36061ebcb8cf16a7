"""`compare`: the papers' tables, for any model."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ..options import (
    Answers,
    AsJson,
    CatalogueFile,
    Encoding,
    MatchBy,
    ModelOptions,
    Overwrite,
    Prompts,
    Relations,
    Seed,
    Train,
    TuneRows,
    Val,
    split,
    whole_numbers,
    with_model_options,
)
from ..outputs import check_output, check_replaceable, replaceable

app = typer.Typer(help="Run several methods on the same rows.", no_args_is_help=True, rich_markup_mode=None)


@app.command("kqg_cot")
@with_model_options
def questions(
    models: ModelOptions,
    pool: Annotated[Path | None, Option(help="Forms to compile from. [default: the starter data]")] = None,
    test: Annotated[Path | None, Option(help="Labelled forms to score on. [default: part of the pool]")] = None,
    methods: Annotated[str, Option(help="Separated by commas, or `all`.")] = "default,standard,paper",
    k: Annotated[str, Option("--k", help="Numbers of demonstrations, separated by commas.")] = "12",
    seeds: Annotated[str, Option("--seeds", "--seed", help="Separated by commas; scores are their means.")] = "0",
    labels: Annotated[int | None, Option(min=0, help="Read at most this many of the pool's questions.")] = None,
    demos: Annotated[Path | None, Option(help="The demonstrations of manual-cot.")] = None,
    limit: Annotated[int, Option(min=1, help="How many test rows.")] = 100,
    plot: Annotated[Path | None, Option(help="Draw scores against k into this PNG, SVG or PDF file.")] = None,
    overwrite: Overwrite = False,
    meteor: Annotated[bool, Option(help="Compute METEOR, which takes some seconds a row of the table.")] = True,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Compare ways of writing questions. The template is always a row."""
    ks, seed_list = whole_numbers(k, "--k"), whole_numbers(seeds, "--seeds")
    if plot:
        check_output(plot, [pool, test, demos])
        if plot.suffix not in (".png", ".svg", ".pdf"):
            raise typer.BadParameter("the file must end in .png, .svg or .pdf", param_hint="--plot")
        check_replaceable(plot, "compare", overwrite=overwrite)
    from ...data import starter_questions
    from ...kb.verbalize.lexicon import BUILT_IN
    from ..session import session
    from ..tasks.questions.comparison import Comparison, draw, show
    from ..tasks.questions.inputs import usable_questions

    rows = usable_questions(pool, encoding, BUILT_IN) if pool else starter_questions()
    given = usable_questions(demos, encoding, BUILT_IN) if demos else None
    comparison = Comparison(
        rows, usable_questions(test, encoding, BUILT_IN) if test else None, limit, labels, given, meteor
    )
    with session(models) as current:
        results = comparison.run(current, split(methods), ks, seed_list)
    if not models.dry_run:
        show(results, f"{len(comparison.test)} rows, {current.one_model()}, seeds {seeds}", as_json=as_json)
        if plot:
            with replaceable(plot, "compare") as draft:
                draw(results, draft)


@app.command("lmkbc")
@with_model_options
def facts(
    models: ModelOptions,
    train: Train = None,
    val: Val = None,
    relations: Relations = None,
    catalogue: CatalogueFile = None,
    prompts: Prompts = None,
    tune_rows: TuneRows = None,
    shots: Annotated[str, Option(help="Numbers of examples, separated by commas.")] = "0,2,5,10",
    answers: Answers = None,
    match: MatchBy = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Compare ways of drawing facts, by cross-validation on the same rows. The prior is always a row."""
    shot_list = whole_numbers(shots, "--shots")
    from ...data import starter_facts
    from ...optimizers import EnsembleSearch
    from ..session import session
    from ..tasks.facts.comparison import compare_settings, show
    from ..tasks.facts.inputs import known_and_reviewed, student

    with session(models) as current:
        ensemble, chosen = student(current, catalogue, answers, encoding), split(relations)
        trainset, valset, _ = known_and_reviewed(train, val, (), ensemble, chosen, encoding)
        if not (train or val):
            trainset, prompts = starter_facts(), prompts or 4
        base = EnsembleSearch(relations=chosen or None, prompts=prompts, tune_rows=tune_rows, match=match, seed=seed)
        states = compare_settings(base, ensemble, trainset, valset, shot_list)
    if not models.dry_run:
        show(states, ", ".join([*ensemble.sources.lms, *ensemble.sources.recordings]), as_json=as_json)
