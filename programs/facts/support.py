"""What the passages and the extractive reader say for each candidate, as arrays."""

import itertools
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from ...kb.linking import Entity
from .dossier import Dossier, Occurrence
from .evidence import Evidence
from .merge import Mention
from .spans import probability_of
from .text_features import Placed, nearness, text_features

# What may stand between two items of a list: a remark in brackets, a figure with its unit, a comma, "and".
_BETWEEN_ITEMS = re.compile(r"(\s*\([^()]*\)|\s+[\d.,]+\s*(%|[^\W\d]{1,3}\b))*\s*([,;/]\s*(and |or )?|and |& )(the )?")


def occurrences_of(entity: Entity, mentions: Sequence[Mention], evidence: Evidence) -> list[Occurrence]:
    """Where the passages have it, under its label or as a member wrote it. The reader's choice goes first."""
    dossier = evidence.dossier
    if dossier is None:
        return []
    wordings = [] if dossier.relation.is_literal else wordings_of(mentions, evidence)
    readings = [answer.spans for answer in evidence.answers if answer and answer.spans]

    def merit(occurrence: Occurrence) -> tuple[float, float]:
        likeliest = max((probability_of(spans, [occurrence]) for spans in readings), default=0)
        return likeliest, nearness(Placed(dossier, [occurrence]))

    return sorted(dossier.occurrences([entity.label, *wordings]), key=merit, reverse=True)


def wordings_of(mentions: Sequence[Mention], evidence: Evidence) -> list[str]:
    answers = ((evidence.answers[member], rank) for member, rank, _ in mentions)
    return [wording for answer, rank in answers if answer for wording in answer.wordings[rank : rank + 1]]


class Located(Protocol):
    @property
    def row(self) -> int: ...
    @property
    def occurrences(self) -> Sequence[Occurrence]: ...


class Support:
    """Arrays by candidate (C) and member (M).

    Args:
        candidates: Of all rows.
        rows: The evidence about each subject.
    """

    def __init__(self, candidates: Sequence[Located], rows: Sequence[Evidence]) -> None:
        self._candidates = candidates
        self._rows = rows

    @cached_property
    def reader_probability(self) -> np.ndarray:
        """C by M: that the candidate is in the reader's answer, or NaN where the member is no reader."""
        probabilities = np.full((len(self._candidates), len(self._rows[0].answers)), np.nan)
        for at, candidate in enumerate(self._candidates):
            for member, answer in enumerate(self._rows[candidate.row].answers):
                if answer and answer.spans:
                    probabilities[at, member] = probability_of(answer.spans, candidate.occurrences)
        return probabilities

    @cached_property
    def features(self) -> dict[str, np.ndarray]:
        """C for each feature that any candidate has."""
        features: dict[str, np.ndarray] = {}
        for at, candidate in enumerate(self._candidates):
            dossier = self._rows[candidate.row].dossier
            if dossier and candidate.occurrences:
                for name, value in text_features(Placed(dossier, candidate.occurrences)).items():
                    if name not in features:
                        features[name] = np.zeros(len(self._candidates), np.float32)
                    features[name][at] = value
        return features

    @cached_property
    def list_of(self) -> np.ndarray:
        """C: a number that candidates share if the text lists them together."""
        lists = np.arange(len(self._candidates))
        placed = sorted(
            (each.row, each.occurrences[0], at) for at, each in enumerate(self._candidates) if each.occurrences
        )
        for (row, first, earlier), (next_row, second, later) in itertools.pairwise(placed):
            dossier = self._rows[row].dossier
            if dossier and row == next_row and _are_listed(dossier, first, second):
                lists[later] = lists[earlier]
        return lists


def _are_listed(dossier: Dossier, first: Occurrence, second: Occurrence) -> bool:
    text = dossier.passages[first.passage].passage.text
    return first.passage == second.passage and bool(
        _BETWEEN_ITEMS.fullmatch(text, first.stretch.end, second.stretch.start)
    )
