"""BLEU-4, METEOR and ROUGE-L as an `evaluate` module."""

import datasets
import evaluate

# `evaluate` runs a copy of this file, outside the package.
from kbprompt.metrics import meteor, overlap  # pyright: ignore[reportMissingImports]


class Kbqg(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features({"predictions": datasets.Value("string"), "references": datasets.Value("string")})
        return evaluate.MetricInfo(description=__doc__ or "", citation="", features=features)

    def _compute(self, predictions: list[str], references: list[str], with_meteor: bool = True) -> dict:  # pyright: ignore
        use_meteor = with_meteor and not meteor.why_unavailable()
        return {
            "bleu4": overlap.bleu4(predictions, references),
            "meteor": meteor.meteor(predictions, references) if use_meteor else None,
            "rouge_l": sum(map(overlap.rouge_l, predictions, references, strict=True)) / len(references),
        }
