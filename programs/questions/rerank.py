"""Minimum Bayes risk reranking: the best wording of a form is the one that its other wordings agree with most."""

import math
from collections import defaultdict
from collections.abc import Iterable

from ...kb.verbalize.english import tokens
from ...metrics.overlap import Gram, ngrams
from . import hyperparameters as hp


class MBRReranker:
    """Scores a text by its expected BLEU against a question about the form.

    Args:
        weighted: Wordings of the form, each with a weight in proportion to its probability.
    """

    def __init__(self, weighted: Iterable[tuple[str, float]]) -> None:
        self._gram_weights: dict[tuple[Gram, int], float] = defaultdict(float)
        self._total_weight = 0.0
        self._total_length = 0.0
        for text, weight in weighted:
            words = tokens(text)
            self._total_weight += weight
            self._total_length += weight * len(words)
            for gram, count in ngrams(words).items():
                for repeat in range(count):
                    self._gram_weights[gram, repeat] += weight

    def score(self, text: str) -> float:
        """From 0 to 1."""
        words = tokens(text)
        matches = [0.0] * 4
        for gram, count in ngrams(words).items():
            matches[len(gram) - 1] += sum(self._gram_weights.get((gram, repeat), 0.0) for repeat in range(count))
        precisions = [
            (hits / self._total_weight + hp.NGRAM_SMOOTHING) / (max(len(words) - n, 0) + 1)
            for n, hits in enumerate(matches)
        ]
        expected_length = hp.FREE_SHORTENING * self._total_length / self._total_weight
        brevity = min(0.0, 1 - expected_length / max(len(words), 1))
        return math.exp(sum(map(math.log, precisions)) / 4 + brevity)
