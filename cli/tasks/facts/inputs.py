"""Setting up a prompt ensemble from a command's options."""

from collections.abc import Sequence
from pathlib import Path

import dspy

from ....data import read_catalogue, read_facts
from ....data.facts.readers import require_gold
from ....data.facts.relations import EDITIONS, Catalogue
from ....lm import default_model
from ....programs import PromptEnsemble
from ...inputs import recorded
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
