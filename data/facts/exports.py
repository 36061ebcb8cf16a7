"""Predicted facts for the challenge, a spreadsheet, RDF and QuickStatements."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import dspy

from .floor import Floor
from .quickstatements import write_quickstatements
from .readers import facts_of
from .relations import Catalogue
from .review import reviewed
from .spreadsheet import write_csv
from .statements import statements
from .verdicts import is_accepted, object_fields

FORMATS = ("challenge", "csv", "turtle", "ntriples", "quickstatements")
DEFAULT_FLOOR = 0.9
"""For the formats that go into a knowledge base."""


@dataclass(frozen=True)
class Export:
    text: str
    left_out: Counter[str]
    """Numbers of facts, by reason."""
    judged_by_confidence: int
    """How many predicted facts had no precision to be judged by."""


def export_facts(
    rows: Sequence[dspy.Example],
    format: str,
    catalogue: Catalogue,
    base: str = "urn:kbprompt:",
    min_precision: float | None = None,
    *,
    review: Sequence[dspy.Example] | None = None,
    only_new: bool = False,
) -> Export:
    """Rows, as `read_facts` returns them, in one of the `FORMATS`.

    A rejected fact is never written, and an accepted one passes any floor. `review` adds the verdicts that
    `read_review` found in another file. `only_new` leaves out the facts that were already known.
    """
    if min_precision is None and format not in ("challenge", "csv"):
        min_precision = DEFAULT_FLOOR
    floor = Floor(min_precision)
    if review:
        rows = reviewed(rows, review)
    floor.left_out["they were rejected in review"] = sum(len(row.get("rejected") or ()) for row in rows)
    # CSV has columns to mark withheld facts and conflicts.
    if format != "csv" or min_precision is not None:
        rows = [floor.applied(row) for row in rows]
    if only_new:
        rows = list(_without_known(rows, floor.left_out, shows_doubts=format == "csv"))
    if format == "csv":
        text = write_csv(rows)
    elif format == "challenge":
        records = (challenge_row(row, row.objects, row.object_ids) for row in rows)
        text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    elif format == "quickstatements":
        text = write_quickstatements(statements(rows, catalogue, floor.left_out), floor.left_out)
    else:
        from .rdf import write_rdf

        text = write_rdf(statements(rows, catalogue, floor.left_out), base, "nt" if format == "ntriples" else format)
    return Export(text, +floor.left_out, floor.judged_by_confidence)


def _without_known(
    rows: Iterable[dspy.Example], left_out: Counter[str], *, shows_doubts: bool
) -> Iterator[dspy.Example]:
    """A row with nothing new goes altogether, since an empty one would say that it has no object."""
    for row in rows:
        facts = facts_of(row)
        # What a reviewer added to a known row is new.
        new = [fact for fact in facts if not fact.get("known") and (is_accepted(fact) or not row.get("known"))]
        left_out["they were already known"] += len(facts) - len(new)
        if len(new) == len(facts) and not row.get("known"):
            yield row
        elif new or (shows_doubts and (row.get("withheld") or row.get("conflicts"))):
            fields = object_fields(dict(row.items()), new)
            yield row.copy(**fields, facts=new, known=False, status="found" if new else "withheld")


def challenge_row(row: dspy.Example, labels: Sequence[str], ids: Sequence[str | None]) -> dict[str, Any]:
    """The row's subject and relation with these objects, in the fields of LM-KBC."""
    subject = {"SubjectEntity": row.subject} | ({"SubjectEntityID": row.subject_id} if row.subject_id else {})
    return subject | {"Relation": row.relation, "ObjectEntities": labels, "ObjectEntitiesID": list(filter(None, ids))}
