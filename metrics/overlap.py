"""BLEU-4 and ROUGE-L as coco-caption computes them, on lower-cased text with punctuation split off."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq

from ..kb.verbalize.english import tokens

_BETA = 1.2
_RESAMPLES = 1000
Gram = tuple[str, ...]


def ngrams(words: Sequence[str]) -> Counter[Gram]:
    """Counts of the sequences of one to four words."""
    return Counter(gram for n in range(1, 5) for gram in zip(*(words[at:] for at in range(n)), strict=False))


def bleu_counts(predictions: Sequence[str], references: Sequence[str]) -> np.ndarray:
    """For each row: matching 1- to 4-grams, predicted 1- to 4-grams, and the reference's length."""
    counts = np.zeros((len(predictions), 9))
    for row, prediction, reference in zip(counts, predictions, references, strict=True):
        predicted, wanted = tokens(prediction), tokens(reference)
        for gram, count in (ngrams(predicted) & ngrams(wanted)).items():
            row[len(gram) - 1] += count
        row[4:] = [*(max(0, len(predicted) - n) for n in range(4)), len(wanted)]
    return counts


def bleu_of(totals: np.ndarray) -> np.ndarray:
    """BLEU-4 from 0 to 100, from sums of `bleu_counts` along the last axis."""
    precisions = (totals[..., :4] + 1e-15) / (totals[..., 4:8] + 1e-9)
    brevity = np.minimum(0, 1 - (totals[..., 8] + 1e-9) / (totals[..., 4] + 1e-15))
    return 100 * np.exp(np.log(precisions).mean(-1) + brevity)


def bleu4(predictions: Sequence[str], references: Sequence[str]) -> float:
    return float(bleu_of(bleu_counts(predictions, references).sum(0)))


def rouge_l(prediction: str, reference: str) -> float:
    """One row's ROUGE-L from 0 to 100."""
    predicted, wanted = tokens(prediction), tokens(reference)
    if not (common := LCSseq.similarity(predicted, wanted)):
        return 0.0
    precision, recall = common / len(predicted), common / len(wanted)
    return 100 * (1 + _BETA**2) * precision * recall / (recall + _BETA**2 * precision)


def bleu_gain(counts: np.ndarray, baseline: np.ndarray, *, level: float = 95) -> tuple[float, float, float]:
    """How far BLEU-4 is above a baseline's on the same rows, with a paired bootstrap interval."""
    draws = np.random.default_rng(0).multinomial(len(counts), np.full(len(counts), 1 / len(counts)), _RESAMPLES)
    low, high = np.percentile(bleu_of(draws @ counts) - bleu_of(draws @ baseline), [50 - level / 2, 50 + level / 2])
    return float(bleu_of(counts.sum(0)) - bleu_of(baseline.sum(0))), float(low), float(high)
