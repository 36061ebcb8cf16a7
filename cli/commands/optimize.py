"""`optimize lmkbc`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ...errors import InputError
from ..options import (
    Answers,
    CatalogueFile,
    Documents,
    Encoding,
    MatchBy,
    ModelOptions,
    Prompts,
    Relations,
    Review,
    Seed,
    Train,
    TuneRows,
    Val,
    WikidataApi,
    WikidataContact,
    split,
    with_model_options,
)
from ..outputs import back_up, check_program_output

_STARTER_PROMPTS = 4
_STARTER_SUBJECTS = {
    "CountryHasOfficialLanguage": "Luxembourg",
    "CompoundHasParts": "sodium carbonate",
    "PersonHasNoblePrize": "Werner Heisenberg",
}


@with_model_options
def optimize(
    models: ModelOptions,
    program: Annotated[Literal["lmkbc"], Argument()],
    train: Train = None,
    val: Val = None,
    relations: Relations = None,
    catalogue: CatalogueFile = None,
    documents: Documents = None,
    reader: Annotated[
        list[str] | None,
        Option(help="With documents: an extractive reader's hub id or folder, or none. Repeatable."),
    ] = None,
    unsupported: Annotated[
        bool, Option("--unsupported", help="With documents: also state facts from memory that no passage supports.")
    ] = False,
    review: Review = None,
    method: Annotated[Literal["default", "paper", "prior"], Option(help="prior needs no model.")] = "default",
    prompts: Prompts = None,
    tune_rows: TuneRows = None,
    shots: Annotated[int, Option(min=0, help="Examples in each prompt.")] = 10,
    examples: Annotated[Literal["covering", "random"], Option(help="How examples are chosen.")] = "covering",
    probing: Annotated[bool, Option(help="Try yes/no probes and gates, and keep them where they help.")] = True,
    elicitation: Annotated[bool, Option(help='Introduce subjects, as in "the band Queen".')] = True,
    budget: Annotated[int | None, Option(min=1, help="The most members that a row may ask.")] = None,
    answers: Answers = None,
    match: MatchBy = None,
    links: Annotated[Path | None, Option(help="Your own ids, as a table with the columns label and id.")] = None,
    wikidata: WikidataContact = None,
    wikidata_api: WikidataApi = None,
    prune: Annotated[bool, Option(help="Stop asking the members that fall behind.")] = True,
    trials: Annotated[
        int | None, Option(min=0, help="Optuna's trials for a relation. [default: 40; paper: 200]")
    ] = None,
    out: Annotated[Path, Option(help="Where the program is saved.")] = Path("compiled/lmkbc.json"),
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Optimize the program that draws facts from a model."""
    check_program_output(out, [train, val, catalogue, links, *(answers or ()), *(documents or ()), *(review or ())])
    if not documents and (reader or unsupported):
        raise InputError("--reader and --unsupported need --documents")
    if documents and not (train or val or catalogue or review or relations):
        raise InputError("--documents needs your relations or your known facts; pass --catalogue or --train")
    from ...data import starter_facts
    from ...data.facts.links import read_links
    from ...lm.reader import DEFAULT_READERS
    from ...optimizers import EnsembleSearch
    from ..session import session
    from ..tasks.facts.inputs import bind_documents, known_and_reviewed, student, wikidata_search
    from ..tasks.facts.summary import show_tuned

    chosen, is_demo = split(relations), not (train or val or catalogue or review or documents)
    with session(models) as current:
        ensemble = student(current, catalogue, answers, encoding)
        ensemble.bind(search=wikidata_search(wikidata, wikidata_api, models))
        trainset, valset, verdicts = known_and_reviewed(train, val, review or (), ensemble, chosen, encoding)
        bind_documents(ensemble, documents or (), current, encoding)
        if is_demo:
            trainset, chosen, prompts = starter_facts(), chosen or list(_STARTER_SUBJECTS), prompts or _STARTER_PROMPTS
        search = EnsembleSearch(
            method=method,
            relations=chosen or None,
            prompts=prompts,
            tune_rows=tune_rows,
            shots=shots,
            examples=examples,
            probing=probing,
            elicitation=elicitation,
            budget=budget,
            match=match,
            links=read_links(links, encoding=encoding) if links else {},
            prune=prune,
            trials=trials,
            storage=None if models.dry_run else out.with_suffix(".optuna.log"),
            readers=[name for name in reader or DEFAULT_READERS if name != "none"],
            unsupported=unsupported,
            review=verdicts,
            seed=seed,
        )
        compiled = search.compile(ensemble, trainset=trainset, valset=valset)
        if models.dry_run:
            return
        back_up(out)
        compiled.save(out)
        shown = [
            (subject, name) for name, subject in _STARTER_SUBJECTS.items() if is_demo and compiled.catalogue.get(name)
        ]
        predictions = [compiled(subject=subject, relation=name) for subject, name in shown]
    for (subject, name), prediction in zip(shown, predictions, strict=True):
        print(
            f"{name}({subject}):", ", ".join(f"{f.label} ({f.confidence:.2f})" for f in prediction.facts) or "nothing"
        )
    show_tuned(compiled.learned.state, ", ".join([*ensemble.sources.lms, *ensemble.sources.recordings]), is_demo)
    print(f"Saved {out}")
