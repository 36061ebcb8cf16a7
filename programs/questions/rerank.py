"""Minimum Bayes risk reranking: the best wording of a form is the one that its other wordings agree with most."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from ...kb.verbalize.english import tokens
from . import hyperparameters as hp


class MBRReranker:
    """Scores a text by its expected BLEU against a question about the form.

    Args:
        weighted: Wordings of the form, each with a weight in proportion to its probability.
    """

    def __init__(self, weighted: Iterable[tuple[str, float]]) -> None:
        self._gram_weights: dict[str, float] = defaultdict(float)
        self._total_weight = 0.0
        self._total_length = 0.0
        for text, weight in weighted:
            by_order = _grams(text)
            self._total_weight += weight
            self._total_length += weight * len(by_order[0])
            for gram in itertools.chain(*by_order):
                self._gram_weights[gram] += weight

    def score(self, text: str) -> float:
        """From 0 to 1."""
        by_order = _grams(text)
        precisions = []
        for grams in by_order:
            matches = sum(map(self._gram_weights.get, grams, itertools.repeat(0.0)))  # pyright: ignore
            precisions.append((matches / self._total_weight + hp.NGRAM_SMOOTHING) / (len(grams) + 1))
        expected_length = hp.FREE_SHORTENING * self._total_length / self._total_weight
        brevity = min(0.0, 1 - expected_length / max(len(by_order[0]), 1))
        return math.exp(sum(map(math.log, precisions)) / 4 + brevity)


@lru_cache(maxsize=256)
def _grams(text: str) -> list[dict[str, None]]:
    """The text's 1- to 4-grams. A repeat is marked, so that it matches only a repeat, as BLEU's clipping has it."""
    words = tokens(text)
    grams = words
    by_order = []
    for order in range(1, 5):
        distinct: dict[str, None] = {}
        for gram in grams:
            while gram in distinct:
                gram += "\0"
            distinct[gram] = None
        by_order.append(distinct)
        grams = [f"{gram} {word}" for gram, word in zip(grams, words[order:], strict=False)]
    return by_order
