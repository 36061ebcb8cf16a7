"""Reading the facts, recorded answers and ids that a command is given."""

from collections.abc import Sequence
from pathlib import Path

import dspy

from ....data import read_catalogue, read_facts
from ....data.facts.readers import require_gold
from ....data.facts.relations import EDITIONS, Catalogue
from ....data.tables import read_rows
from ....errors import InputError
from ....kb.linking import Search
from ....lm import default_model
from ....programs import PromptEnsemble
from ...options import ModelOptions
from ...session import Session


def student(current: Session, catalogue: str | None, answers: Sequence[Path] | None, encoding: str) -> PromptEnsemble:
    """An ensemble with its models and recorded answers bound."""
    ensemble = PromptEnsemble(read_catalogue(catalogue, encoding=encoding) if catalogue else None)
    ensemble.has_own_relations &= catalogue not in EDITIONS
    lms = current.connect(current.options.lm or ([] if answers else [default_model()]))
    return ensemble.bind(lms=lms, answers=recorded(answers or (), encoding))


def known_facts(
    path: Path | None, ensemble: PromptEnsemble, chosen: Sequence[str], encoding: str
) -> list[dspy.Example]:
    if path is None:
        return []
    rows = read_facts(path, relation=only_relation(ensemble.catalogue, chosen), encoding=encoding)
    require_gold(rows, path)
    return rows


def only_relation(catalogue: Catalogue, chosen: Sequence[str]) -> str | None:
    """Where only one relation is in play, a table needs no column for it."""
    names = list(chosen) or [relation.name for relation in catalogue]
    return catalogue[names[0]].name if len(names) == 1 else None


def recorded(files: Sequence[Path], encoding: str) -> dict[str, list[dspy.Example]]:
    """Recorded answers by member name, which is the file's name, with its folder's where two would be alike."""
    stems = [file.name.removesuffix(".gz").rpartition(".")[0] or file.name for file in files]
    names = [
        f"{file.parent.name}/{stem}" if stems.count(stem) > 1 else stem for file, stem in zip(files, stems, strict=True)
    ]
    if len(set(names)) < len(names):
        raise InputError("--answers names the same file twice")
    return {name: read_facts(file, encoding=encoding) for name, file in zip(names, files, strict=True)}


def read_links(path: Path, encoding: str) -> dict[str, str]:
    links: dict[str, str] = {}
    for row in read_rows(path, ("label",), encoding):
        label, id = row.text("label"), row.text("id")
        if not label or not id:
            raise row.error("a link needs a `label` and an `id`")
        if links.setdefault(label, id) != id:
            raise row.error(f"{label!r} already has the id {links[label]}")
    return links


def wikidata_search(contact: str | None, api: str | None, models: ModelOptions) -> Search | None:
    if contact is None:
        if api:
            raise InputError("--wikidata-api needs --wikidata CONTACT")
        return None
    from ....kb.wikidata import API, Wikidata

    return None if models.dry_run else Wikidata(contact, api=api or API, cache_dir=models.cache_dir)
