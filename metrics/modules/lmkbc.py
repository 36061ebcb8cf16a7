"""LM-KBC precision, recall and F1 as an `evaluate` module. Objects are ids, or labels with `match="label"`."""

import datasets
import dspy
import evaluate

# `evaluate` runs a copy of this file, outside the package.
from kbprompt.metrics import score_facts  # pyright: ignore[reportMissingImports]


class Lmkbc(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        objects = datasets.Sequence(datasets.Value("string"))
        features = datasets.Features({"predictions": objects, "references": objects})
        return evaluate.MetricInfo(description=__doc__ or "", citation="", features=features)

    def _compute(self, predictions: list, references: list, relations: list[str] | None = None, **options) -> dict:  # pyright: ignore
        def rows(answers: list[list[str]]) -> list[dspy.Example]:
            named = zip(answers, relations or [""] * len(answers), strict=True)
            return [
                dspy.Example(
                    subject=str(at), relation=relation, objects=list(filter(None, objects)), object_ids=objects
                )
                for at, (objects, relation) in enumerate(named)
            ]

        scores = score_facts(rows(predictions), rows(references), **options)
        return {"precision": scores.precision, "recall": scores.recall, "f1": scores.f1}
