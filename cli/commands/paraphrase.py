"""`paraphrase`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..console import say_some
from ..options import ModelOptions, Relations, Seed, split, with_model_options
from ..outputs import check_output


@with_model_options
def paraphrase(
    models: ModelOptions,
    catalogue: Annotated[Path, Argument(help="Your TOML file of relations. The new wordings are added to it.")],
    count: Annotated[int, Option(min=1, help="How many paraphrases each relation should have.")] = 10,
    relations: Relations = None,
    seed: Seed = 0,
) -> None:
    """Have a model write paraphrases of your relations' questions, for you to review."""
    check_output(catalogue, [])
    import dspy

    from ... import optimizers
    from ...data.facts.relations import add_paraphrases, read_catalogue
    from ..session import session

    known = read_catalogue(catalogue.resolve())
    with session(models) as current:
        lm = current.connect([current.one_model()])[current.one_model()]
        for relation in [known[name] for name in split(relations)] or list(known):
            if (wanted := count - len(relation.paraphrases)) <= 0:
                continue
            current.stage(f"Paraphrasing {relation.name}")
            with dspy.context(lm=lm):
                written = optimizers.paraphrase(relation, wanted, seed=seed)
            if not models.dry_run:
                add_paraphrases(catalogue, relation, written.kept, f"by {lm.model}; please review")
                say_some("Dropped", [f"{text} ({reason})" for text, reason in written.dropped.items()])
                print("\n  ".join([f"{relation.name}: added {len(written.kept)} to {catalogue}", *written.kept]))
