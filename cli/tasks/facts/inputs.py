"""Reading the facts and recorded answers that a command is given."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import dspy

from ....data import as_gold, read_catalogue, read_facts
from ....data.facts.readers import require_gold
from ....data.facts.relations import EDITIONS, Catalogue
from ....data.facts.review import has_verdicts, read_review
from ....errors import InputError
from ....kb.linking import Search
from ....lm import default_model
from ....lm.reader import SpanReader
from ....programs import PromptEnsemble
from ...console import say
from ...options import ModelOptions
from ...session import Session


def student(current: Session, catalogue: str | None, answers: Sequence[Path] | None, encoding: str) -> PromptEnsemble:
    """An ensemble with its models and recorded answers bound."""
    ensemble = PromptEnsemble(read_catalogue(catalogue) if catalogue else None)
    ensemble.has_own_relations &= catalogue not in EDITIONS
    lms = current.connect(current.options.lm or ([] if answers else [default_model()]))
    return ensemble.bind(lms=lms, answers=recorded(answers or (), ensemble.catalogue, encoding))


def known_and_reviewed(
    train: Path | None,
    val: Path | None,
    review: Sequence[Path],
    ensemble: PromptEnsemble,
    chosen: Sequence[str],
    encoding: str,
) -> tuple[list[dspy.Example], list[dspy.Example], list[dspy.Example]]:
    """The training rows, the tuning rows and the verdicts.

    A file with verdicts is a review under any option, or its unjudged predictions would be taken for the truth.
    """
    catalogue = ensemble.catalogue
    verdicts = read_reviews(review, catalogue, encoding)
    sets = []
    for path in (train, val):
        rows = (
            read_facts(path, relation=only_relation(catalogue, chosen), catalogue=catalogue, encoding=encoding)
            if path
            else []
        )
        if path and has_verdicts(rows):
            say(f"{path} is a review, so only its verdicts and its known facts are used")
            verdicts += read_reviews([path], catalogue, encoding)
            sets.append(as_gold(row for row in rows if row.get("known")))
        else:
            sets.append(_gold(rows, path) if path else [])
    return sets[0], sets[1], verdicts


def read_reviews(paths: Sequence[Path], catalogue: Catalogue, encoding: str) -> list[dspy.Example]:
    return [row for path in paths for row in read_review(path, catalogue, encoding)]


def bind_documents(ensemble: PromptEnsemble, paths: Sequence[Path], current: Session, encoding: str) -> None:
    if not paths:
        return
    options = current.options
    open_reader = partial(
        SpanReader, cache=options.cache, cache_dir=options.cache_dir, dry_run=options.dry_run, device=options.device
    )
    ensemble.bind(documents=current.open_documents(paths, encoding), open_reader=open_reader)


def predictions_with_gold(
    predictions: Path, gold: Path, catalogue: Catalogue, encoding: str
) -> tuple[list[dspy.Example], list[dspy.Example]]:
    """The rows of both files, without the subjects on which the gold says nothing."""
    written = read_facts(predictions, catalogue=catalogue, encoding=encoding)
    names = {row.relation for row in written}
    only = names.pop() if len(names) == 1 else None
    listed = read_facts(gold, relation=only, catalogue=catalogue, encoding=encoding)
    wanted = _gold(listed, gold)
    unsettled = set(map(_asked, listed)) - set(map(_asked, wanted))
    return [row for row in written if _asked(row) not in unsettled], wanted


def _gold(rows: list[dspy.Example], path: Path) -> list[dspy.Example]:
    gold = as_gold(rows)
    if len(gold) < len(rows):
        say(f"Left out {len(rows) - len(gold):,} rows of {path}: they are unknown, withheld or from the prior alone")
    require_gold(gold, path)
    return gold


def _asked(row: dspy.Example) -> tuple[str, str]:
    return row.subject, row.relation.casefold()


def only_relation(catalogue: Catalogue, chosen: Sequence[str]) -> str | None:
    """Where only one relation is in play, a table needs no column for it."""
    names = list(chosen) or [relation.name for relation in catalogue]
    return catalogue[names[0]].name if len(names) == 1 else None


def recorded(files: Sequence[Path], catalogue: Catalogue, encoding: str) -> dict[str, list[dspy.Example]]:
    """Recorded answers by member name, which is the file's name, with its folder's where two would be alike."""
    stems = [file.name.removesuffix(".gz").rpartition(".")[0] or file.name for file in files]
    names = [
        f"{file.parent.name}/{stem}" if stems.count(stem) > 1 else stem for file, stem in zip(files, stems, strict=True)
    ]
    if len(set(names)) < len(names):
        raise InputError("--answers names the same file twice")
    return {
        name: read_facts(file, catalogue=catalogue, encoding=encoding) for name, file in zip(names, files, strict=True)
    }


def wikidata_search(contact: str | None, api: str | None, models: ModelOptions) -> Search | None:
    if contact is None:
        if api:
            raise InputError("--wikidata-api needs --wikidata CONTACT")
        return None
    from ....kb.wikidata import API, Wikidata

    return None if models.dry_run else Wikidata(contact, api=api or API, cache_dir=models.cache_dir)
