"""Predicted facts for the challenge, a spreadsheet, RDF and QuickStatements."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dspy

from .floor import Floor
from .quickstatements import write_quickstatements
from .relations import Catalogue
from .spreadsheet import write_csv
from .statements import statements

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
) -> Export:
    """Rows, as `read_facts` returns them, in one of the `FORMATS`."""
    if min_precision is None and format not in ("challenge", "csv"):
        min_precision = DEFAULT_FLOOR
    floor = Floor(min_precision)
    # CSV has columns to mark withheld facts and conflicts.
    if format != "csv" or min_precision is not None:
        rows = [floor.applied(row) for row in rows]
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


def challenge_row(row: dspy.Example, labels: Sequence[str], ids: Sequence[str | None]) -> dict[str, Any]:
    """The row's subject and relation with these objects, in the fields of LM-KBC."""
    subject = {"SubjectEntity": row.subject} | ({"SubjectEntityID": row.subject_id} if row.subject_id else {})
    return subject | {"Relation": row.relation, "ObjectEntities": labels, "ObjectEntitiesID": list(filter(None, ids))}
