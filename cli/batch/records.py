"""Predicting rows, and the records that `predict` writes for them."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import dspy
from dspy.utils.exceptions import LMError

from ...programs import KQGCoT, PromptEnsemble

Numbered = tuple[int, dspy.Example]


@dataclass(frozen=True)
class Failure:
    row: int
    cause: str


def predicted(
    program: KQGCoT | PromptEnsemble, rows: Iterable[Numbered], options: dict[str, Any]
) -> Iterator[dict[str, Any] | Failure]:
    ours, theirs = itertools.tee(rows)
    record = _question if isinstance(program, KQGCoT) else _facts
    for outcome, (number, row) in zip(program.stream((row for _, row in theirs), **options), ours, strict=True):
        yield (
            Failure(number, outcome.message) if isinstance(outcome, LMError) else record(row, outcome) | {"row": number}
        )


def _question(row: dspy.Example, prediction: dspy.Prediction) -> dict[str, Any]:
    steps = prediction["steps"]
    optional = {
        "alternatives": prediction["alternatives"],
        "problems": prediction["problems"],
        "answer": row.get("answer"),
    }
    return {
        "id": row["id"],
        "logical_form": row["logical_form"],
        "names": row["names"],
        "question": prediction["question"],
        "status": prediction["status"],
        "subgraphs": [step.subgraph for step in steps],
        "steps": [step.subquestion for step in steps[:-1]],
    } | {name: value for name, value in optional.items() if value}


def _facts(row: dspy.Example, prediction: dspy.Prediction) -> dict[str, Any]:
    facts = prediction["facts"]
    record = {"SubjectEntity": row["subject"]} | ({"SubjectEntityID": row["subject_id"]} if row["subject_id"] else {})
    record |= {
        "Relation": row["relation"],
        "ObjectEntities": prediction["objects"],
        "ObjectEntitiesID": [fact.id for fact in facts if fact.id],
        "Facts": [
            {"label": f.label, "id": f.id, "confidence": f.confidence, "sources": f.sources, "prior_only": f.prior_only}
            for f in facts
        ],
        "Asked": prediction["asked"],
    }
    return record | ({"Missing": prediction["missing"]} if prediction["missing"] else {})
