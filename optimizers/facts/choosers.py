"""Each method's way of making one relation's choice from some of its tuning rows."""

import hashlib
from functools import cached_property

import numpy as np

from ...programs.facts.evidence import uses_gate, uses_probes
from ...programs.facts.state import Rule
from ...programs.facts.vote import chosen_by_vote
from . import hyperparameters as hp
from .choices import PRIOR, Choice
from .cross_validation import CrossValidation
from .enumeration import VoteEnumeration
from .scoring import LabelledCandidates
from .space import SearchSpace
from .studies import Objectives, Studies


class VoteChooser:
    """The paper's choice: the vote with the best F1 on the tuning rows, and of equals the smallest.

    Args:
        labelled: The stored answers.
        studies: Samples the votes where there are too many to enumerate.
        fewest: The fewest members in a subset, if there are that many.
        budget: The most.
    """

    def __init__(self, labelled: LabelledCandidates, studies: Studies, fewest: int, budget: int | None) -> None:
        self.labelled = labelled
        self._studies = studies
        most = min(budget or len(labelled.members), len(labelled.members))
        self.sizes = range(min(fewest, most), most + 1)
        self._best_votes: dict[bytes, dict[Choice, float]] = {}

    def choose(self, rows: np.ndarray, validation: CrossValidation) -> Choice:
        return self.best_vote(rows)

    def best_vote(self, rows: np.ndarray) -> Choice:
        votes = self.best_votes(rows)
        return max(votes, key=lambda choice: (votes[choice], -len(choice.members)))

    def best_votes(self, rows: np.ndarray) -> dict[Choice, float]:
        """The best vote that was found for each number of members, with its F1 on these rows."""
        if rows.tobytes() not in self._best_votes:
            self._best_votes[rows.tobytes()] = self._search_votes(rows)
        return self._best_votes[rows.tobytes()]

    def _search_votes(self, rows: np.ndarray) -> dict[Choice, float]:
        if len(self.labelled.members) <= hp.MOST_ENUMERATED_MEMBERS:
            return self._enumeration.best_of_each_size(rows)

        def objective(choice: Choice) -> Objectives:
            subset = choice.mask(len(self.labelled.members))
            chosen = chosen_by_vote(self.labelled.matrix, subset, choice.threshold, choice.probing)
            return round(float(self.labelled.f1(chosen)[rows].mean()), 6), len(choice.members)

        space = self._space(rows, ("vote",))
        strongest = [self.labelled.strongest(rows, size) for size in self.sizes]
        warm_start = [
            max((Choice("vote", members, threshold + 1) for threshold in range(len(members))), key=objective)
            for members in strongest
        ]
        front = self._studies.pareto_front(space, objective, warm_start, self._study_name("vote", rows))
        return {choice: f1 for choice, (f1, _) in front.items()}

    @cached_property
    def _enumeration(self) -> VoteEnumeration:
        return VoteEnumeration(self.labelled, self.sizes)

    def _space(self, rows: np.ndarray, rules: tuple[Rule, ...]) -> SearchSpace:
        labelled = self.labelled
        members = {at: labelled.members[at] for at in labelled.by_strength(rows)}
        return SearchSpace(members, self.sizes, rules, tuple(labelled.probings))

    def _study_name(self, kind: str, rows: np.ndarray, *more: object) -> str | None:
        """Only the study on all rows is kept. Other data gives another name, so no stale trial is resumed."""
        if not rows.all():
            return None
        labelled = self.labelled
        matrix = labelled.matrix
        arrays = (labelled.right, labelled.counted, labelled.gold_sizes, matrix.rank, matrix.probes, matrix.gates)
        settings = repr((labelled.members, self.sizes, matrix.whole.tolist(), more)).encode()
        digest = hashlib.sha256(b"".join([settings, *(array.tobytes() for array in arrays)])).hexdigest()
        return f"{labelled.name} {kind} {digest[:10]}"


class DefaultChooser(VoteChooser):
    """Optuna's sampler searches the rule, the subset, the threshold and the probing, for F1 and cost.

    A few dozen rows make some choice look best by luck. So a choice's F1 is judged beside the usual one, the combiner
    over the strongest members, and only a lower confidence bound of the difference counts.
    """

    def choose(self, rows: np.ndarray, validation: CrossValidation) -> Choice:
        front = self.pareto_front(rows, validation)
        return max(front, key=lambda choice: front[choice][0] - hp.F1_PER_CALL * front[choice][1])

    def pareto_front(self, rows: np.ndarray, validation: CrossValidation) -> dict[Choice, Objectives]:
        # The prior's facts have no passage behind them.
        priors = [] if self.labelled.matrix.support else [PRIOR]
        space = self._space(rows, ("combiner", "vote", *(choice.rule for choice in priors)))
        largest = self._usual_members(rows)
        usual = Choice("combiner", largest)
        usual_f1 = validation.outcome(self.labelled, usual).f1[rows]

        def objective(choice: Choice) -> Objectives:
            gains = validation.outcome(self.labelled, choice).f1[rows] - usual_f1
            gain = 0 if choice == usual else _lower_bound(gains, hp.STANDARD_ERRORS[choice.rule])
            return float(usual_f1.mean() + gain), self._calls(choice)

        warm_start = [
            *(Choice("combiner", largest, probing=probing) for probing in space.probings),
            *(Choice("combiner", self.labelled.strongest(rows, size)) for size in self.sizes[:-1]),
            self.best_vote(rows),
            *priors,
        ]
        name = self._study_name("default", rows, validation.combiners)
        return self._studies.pareto_front(space, objective, warm_start, name)

    def _usual_members(self, rows: np.ndarray) -> tuple[int, ...]:
        """The strongest. Of two that differ only in how many passages they read, the dearer must earn its place."""
        members = self.labelled.config.members
        worth = self.labelled.member_f1[rows].mean(0) - [hp.F1_PER_PASSAGE * member.passages for member in members]
        kinds: dict[tuple[str, int | None, bool], int] = {}
        for at in np.argsort(-worth, kind="stable").tolist():
            kinds.setdefault((members[at].model, members[at].prompt, members[at].passages > 0), at)
        return tuple(sorted(list(kinds.values())[: self.sizes[-1]]))

    def _calls(self, choice: Choice) -> float:
        """For an average row, with each yes/no call at its share of a list's cost."""
        probes = np.count_nonzero(~np.isnan(self.labelled.matrix.probes)) / len(self.labelled.gold)
        yes_or_no = probes * uses_probes(choice.probing) + uses_gate(choice.probing)
        lists = sum(self.labelled.config.members[at].cost for at in choice.members)
        return lists + hp.YES_OR_NO_COST * float(yes_or_no)


def _lower_bound(gains: np.ndarray, standard_errors: float) -> float:
    """Of the mean."""
    standard_error = np.sqrt(gains.var() * len(gains) + hp.UNSEEN_DIFFERENCE**2) / len(gains)
    return gains.mean() - standard_errors * standard_error
