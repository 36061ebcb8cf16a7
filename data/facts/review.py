"""A reviewed CSV, and its verdicts applied to other predictions."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import dspy

from ...errors import InputError
from ...kb.labels import label_key
from .guards import Fact
from .readers import facts_of, read_facts
from .relations import Catalogue
from .verdicts import is_accepted, judged


def read_review(path: str | Path, catalogue: Catalogue | None = None, encoding: str = "utf-8") -> list[dspy.Example]:
    """The rows with a verdict, as examples with `subject`, `subject_id`, `relation`, `accepted` and `rejected`."""
    rows = read_facts(path, catalogue=catalogue, encoding=encoding)
    review = [_verdicts(row) for row in rows if has_verdicts([row])]
    if not review:
        raise InputError(f"{path} has no verdict on a fact; write accept or reject in its column `verdict`")
    return review


def has_verdicts(rows: Iterable[dspy.Example]) -> bool:
    """Whether any of these rows, as `read_facts` returns them, has an accepted or a rejected fact."""
    return any(row.get("rejected") or _accepted(row) for row in rows)


def reviewed(rows: Iterable[dspy.Example], review: Iterable[dspy.Example]) -> list[dspy.Example]:
    """The rows without the facts that the review rejects, and with all that it accepts for their subjects."""
    by_key: defaultdict[tuple[str, ...], list[dspy.Example]] = defaultdict(list)
    for verdicts in review:
        for key in _keys(verdicts):
            by_key[key].append(verdicts)
    return [_applied(row, [verdicts for key in _keys(row) for verdicts in by_key.get(key, ())]) for row in rows]


def _accepted(row: dspy.Example) -> list[Fact]:
    return [fact for fact in row.get("facts") or () if is_accepted(fact)]


def _verdicts(row: dspy.Example) -> dspy.Example:
    about = {name: row[name] for name in ("subject", "subject_id", "relation")}
    return dspy.Example(about, accepted=_accepted(row), rejected=row.rejected, place=row.place).with_inputs(*about)


def _keys(row: dspy.Example) -> list[tuple[str, ...]]:
    relation = row.relation.casefold()
    keys = [(relation, "label", label_key(row.subject))]
    if row.get("subject_id"):
        keys.append((relation, "id", row.subject_id))
    return keys


def _applied(row: dspy.Example, candidates: list[dspy.Example]) -> dspy.Example:
    about = [verdicts for verdicts in candidates if not _are_namesakes(row, verdicts)]
    if not about:
        return row
    accepted = [fact for verdicts in about for fact in verdicts.accepted]
    rejected = [fact for verdicts in about for fact in verdicts.rejected]
    judged_row = row.copy(**judged(dict(row.items()) | {"facts": facts_of(row)}, accepted, rejected))
    return judged_row.with_inputs("subject", "relation", "subject_id")


def _are_namesakes(first: dspy.Example, second: dspy.Example) -> bool:
    return bool(first.get("subject_id") and second.get("subject_id")) and first.subject_id != second.subject_id
