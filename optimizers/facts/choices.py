"""What the search chooses for a relation, and how a choice fares on the stored answers."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...programs.facts.combiner import Combiner
from ...programs.facts.evidence import Probing
from ...programs.facts.state import Rule
from ...programs.facts.vote import chosen_by_vote
from .scoring import LabelledCandidates


class Choice(NamedTuple):
    """One point of the search space. `members` are positions, in rising order; only the vote has a threshold."""

    rule: Rule
    members: tuple[int, ...] = ()
    threshold: int = 1
    probing: Probing = "none"

    def mask(self, members: int) -> np.ndarray:
        mask = np.zeros(members, dtype=bool)
        mask[list(self.members)] = True
        return mask


PRIOR = Choice("prior")


@dataclass(frozen=True)
class Outcome:
    """By row: F1 and the members asked. By candidate: its probability, and whether it was backed, and chosen."""

    f1: np.ndarray
    cost: np.ndarray
    probabilities: np.ndarray
    backed: np.ndarray
    chosen: np.ndarray

    @classmethod
    def of(cls, choice: Choice, labelled: LabelledCandidates, combiner: Combiner) -> Self:
        cost = np.full(len(labelled.gold), len(choice.members))
        if choice.rule == "prior":
            nothing = np.zeros(len(labelled.matrix.candidates))
            return cls(labelled.prior_f1, cost, nothing, nothing > 0, nothing > 0)
        subset = choice.mask(len(labelled.members))
        votes = labelled.votes(subset, choice.probing)
        verdict = combiner.decide(votes)
        chosen = verdict.chosen
        if choice.rule == "vote":
            chosen = chosen_by_vote(labelled.matrix, subset, choice.threshold, choice.probing)
        return cls(labelled.f1(chosen), cost, verdict.probabilities, votes.backed, chosen)

    @classmethod
    def joined(cls, by_fold: list[Self], folds: np.ndarray, row_of: np.ndarray) -> Self:
        """Each row's part of its own fold's outcome."""
        return cls(
            f1=np.choose(folds, [each.f1 for each in by_fold]),
            cost=np.choose(folds, [each.cost for each in by_fold]),
            probabilities=np.choose(folds[row_of], [each.probabilities for each in by_fold]),
            backed=np.choose(folds[row_of], [each.backed for each in by_fold]),
            chosen=np.choose(folds[row_of], [each.chosen for each in by_fold]),
        )
