"""Reading rows of facts: the LM-KBC format of any edition, and tables."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import dspy

from ...errors import InputError
from ...kb.values import read_number
from ..tables import read_rows
from .entries import SUBJECT, Entry, entries, paired, questions
from .grouping import Keyed, grouped, is_spread, merged, origin
from .guards import Fact
from .numbers import not_a_number, plain_number
from .relations import Catalogue, read_catalogue


def read_facts(
    path: str | Path, *, relation: str | None = None, catalogue: Catalogue | None = None, encoding: str = "utf-8"
) -> list[dspy.Example]:
    """Examples with the inputs `subject`, `relation` and `subject_id`, and `objects`, `object_ids` and `aliases`.

    Each also has `facts`, `withheld`, `conflicts` and `known`, and a `status` where the file gives one. In a table,
    a subject's rows are merged.

    Args:
        path: A file of any kind that docs/formats.md describes.
        relation: Serves the rows that name none.
        catalogue: Says which relations hold numbers, dates or texts; by default the built-in ones.
        encoding: That of a table.
    """
    catalogue = catalogue or read_catalogue()
    rows = read_rows(path, SUBJECT, encoding)
    keyed = ((origin(row), entry) for row in rows for entry in entries(row, relation, catalogue))
    return [_example(merged(group)) for group in grouped(keyed)]


def stream_subjects(
    path: str | Path, *, relation: str | None = None, catalogue: Catalogue | None = None, encoding: str = "utf-8"
) -> Iterator[dspy.Example]:
    """The rows to predict, one at a time. A table of facts gives each subject once."""
    catalogue = catalogue or read_catalogue()
    spread: list[Keyed] = []
    for row in read_rows(path, SUBJECT, encoding):
        asked = questions(row, relation, catalogue)
        if is_spread(row):
            spread += [(origin(row), entry) for entry in asked]
        else:
            yield from map(_example, asked)
    for group in grouped(spread):
        yield _example(group[0])


def facts_of(row: dspy.Example) -> list[Fact]:
    """A row's facts, each with at least a `label` and an `id`, which may be empty."""
    return row.get("facts") or paired(row.objects, row.get("object_ids") or [])


def as_gold(rows: Iterable[dspy.Example]) -> list[dspy.Example]:
    """The rows that state what is so. One that is unknown or withheld does not, and nor does a guess from the prior."""
    gold = []
    for row in rows:
        facts = [fact for fact in facts_of(row) if not fact.get("prior_only")]
        if not facts:
            if _has_none(row):
                gold.append(row.copy(objects=[], object_ids=[], aliases=[], facts=[]))
        elif row.get("is_predicted") or len(facts) < len(facts_of(row)):
            labels = [fact["label"] for fact in facts]
            ids = [fact["id"] for fact in facts]
            gold.append(row.copy(objects=labels, object_ids=ids, aliases=[[label] for label in labels], facts=facts))
        else:
            gold.append(row)
    return [row.with_inputs("subject", "relation", "subject_id") for row in gold]


def _has_none(row: dspy.Example) -> bool:
    if row.get("status"):
        return row.status == "none"
    # Before rows had a status, a refusal looked like an empty answer.
    return not (row.get("is_predicted") or row.get("withheld") or row.get("conflicts") or facts_of(row))


def require_gold(rows: list[dspy.Example], name: object) -> None:
    """Refuse a split whose answers are all empty, as those of the challenge's test splits are."""
    if not any(row.get("objects") or any(row.get("object_ids") or ()) for row in rows):
        cause = "every answer in it is empty, as in a test split" if rows else "it has no rows"
        raise InputError(f"{name} has no gold to tune or score on: {cause}")


def require_numbers(row: dspy.Example) -> None:
    """Refuse gold for a numeric relation that is no number, or that scoring would read as another one."""
    for label in map(str, row.objects):
        number = plain_number(label)
        if number is None or (number != label and read_number(label) != float(number)):
            raise InputError(f"{row.get('place') or row.subject}: {not_a_number(label)}")


def _example(entry: Entry) -> dspy.Example:
    return dspy.Example(entry).with_inputs("subject", "relation", "subject_id")
