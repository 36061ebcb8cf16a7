"""The consensus among wordings of one form."""

import math
from collections import defaultdict
from collections.abc import Iterable

from ...kb.verbalize.english import tokens
from ...metrics.overlap import Gram, ngrams

_SMOOTHING = 0.1


class MBRReranker:
    """How likely each run of words is in a question about the form, judged from weighted wordings."""

    def __init__(self, weighted: Iterable[tuple[str, float]]) -> None:
        self._chances: dict[tuple[Gram, int], float] = defaultdict(float)
        self._total = self._length = 0.0
        for text, weight in weighted:
            words = tokens(text)
            self._total += weight
            self._length += weight * len(words)
            for gram, count in ngrams(words).items():
                for repeat in range(count):
                    self._chances[gram, repeat] += weight

    def score(self, text: str) -> float:
        """From 0 to 1, the BLEU that the text would get against the expected question."""
        words, matches = tokens(text), [0.0] * 4
        for gram, count in ngrams(words).items():
            matches[len(gram) - 1] += sum(self._chances.get((gram, repeat), 0.0) for repeat in range(count))
        precisions = [
            (hits / self._total + _SMOOTHING) / (max(len(words) - n, 0) + 1) for n, hits in enumerate(matches)
        ]
        # Rule-made wordings run longer than people's, so a somewhat shorter text loses nothing.
        brevity = min(0.0, 1 - 0.8 * self._length / self._total / max(len(words), 1))
        return math.exp(sum(map(math.log, precisions)) / 4 + brevity)
