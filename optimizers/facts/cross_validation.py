"""Choosing each relation's policy from its stored answers, and scoring that choice by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
import optuna

from ...metrics.facts import calibration
from ...programs.facts.candidates import Probing
from ...programs.facts.combiner import Combiner, Verdict
from ...programs.facts.state import RelationConfig, RelationReport, Rule, SearchReport
from .combiner_fit import CombinerFitter, calibrated
from .enumeration import Vote, VoteSearch
from .scoring import LabelledCandidates
from .studies import Studies

_FOLDS = 4
_PAPER_SMALLEST_SUBSET = 4
_CLEAR_MARGIN = 2.0
"""Standard errors by which a relation must gain to depart from the pooled rule."""
_WORTH_A_MEMBER = 0.001
"""The F1 that one more member a row must add."""

_Option = tuple[Rule, int, Probing]
"""A rule, and for the combiner how many members it asks and how it probes."""
_VOTE: _Option = ("vote", 0, "none")
_PRIOR: _Option = ("prior", 0, "none")


@dataclass(frozen=True)
class _Outcome:
    """What an option did on rows that it was not tuned on. `probabilities` and `chosen` are by candidate, the rest by row."""

    f1: np.ndarray
    cost: np.ndarray
    probabilities: np.ndarray
    chosen: np.ndarray


class PolicySearch:
    """Tries the threshold vote, the prior and the combiner at each cost on every fold, then settles on all rows."""

    def __init__(
        self,
        relations: Sequence[LabelledCandidates],
        studies: Studies,
        *,
        paper: bool,
        by_id: bool,
        budget: int | None,
        trials: int,
        seed: int,
    ) -> None:
        self._relations, self._studies, self._paper, self._by_id = relations, studies, paper, by_id
        most = max(len(graded.members) for graded in relations)
        self._largest = min(budget or most, most)
        self._smallest = _PAPER_SMALLEST_SUBSET if paper else 1
        self._trials = trials
        rng = np.random.default_rng(seed)
        self._folds = [rng.permutation(len(graded.gold)) % _FOLDS for graded in relations]
        self._fitter = CombinerFitter(relations, by_id=by_id, seed=seed)
        self._combiners = [self._fitter.fit([folds != fold for folds in self._folds]) for fold in range(_FOLDS)]
        tried = [self._try_options(graded, folds) for graded, folds in zip(relations, self._folds, strict=True)]
        self._outcomes, self._votes = [outcomes for outcomes, _ in tried], [vote for _, vote in tried]

    def settle(self) -> tuple[list[RelationConfig], Combiner]:
        """The policies and the combiner, fitted on all the tuning rows."""
        everything = [folds >= 0 for folds in self._folds]
        combiner = self._fitter.fit(everything)
        options = self._choose(everything, stored=True)
        policies = []
        for graded, vote, rows, (rule, size, probing) in zip(
            self._relations, self._votes, everything, options, strict=True
        ):
            order = self._order(graded, combiner, rows) if rule == "combiner" else []
            changes = {"rule": rule, "tuned": True, "probing": probing}
            if rule == "vote":
                order = [at for at in np.argsort(-graded.member_f1.mean(0), kind="stable") if vote.subset[at]]
                changes |= {"threshold": vote.threshold, "probing": vote.probing}
            members = [graded.policy.members[at] for at in order[: size or None]]
            policies.append(graded.policy.model_copy(update=changes | {"members": members}))
        stated = [
            self._stated(at, [option] * _FOLDS, rows)
            for at, (option, rows) in enumerate(zip(options, everything, strict=True))
        ]
        return policies, calibrated(combiner, *map(np.concatenate, zip(*stated, strict=True)))

    def report(self, method: str, combiner: Combiner, fresh: Sequence[np.ndarray]) -> SearchReport:
        """Scores on the rows that `fresh` marks. Each fold is scored by the options that the other folds chose."""
        choices = [self._choose([folds != fold for folds in self._folds], stored=False) for fold in range(_FOLDS)]
        relations, costs, stated = {}, [], []
        for at, (graded, folds, rows) in enumerate(zip(self._relations, self._folds, fresh, strict=True)):
            outcomes, vote = self._outcomes[at], self._votes[at]
            used = [outcomes[options[at]] for options in choices]
            stated.append(self._stated(at, [options[at] for options in choices], rows))
            costs.append(np.choose(folds, [outcome.cost for outcome in used])[rows].mean())
            best_alone = [graded.member_f1[folds != fold].mean(0).argmax() for fold in range(_FOLDS)]
            baselines = {
                "prior": graded.prior_f1,
                "best prompt": graded.member_f1[np.arange(len(folds)), np.array(best_alone)[folds]],
                "vote": outcomes[_VOTE].f1,
            }
            relations[graded.name] = RelationReport(
                rows=int(rows.sum()),
                f1=_rounded(np.choose(folds, [outcome.f1 for outcome in used])[rows]),
                baselines={name: _rounded(f1[rows]) for name, f1 in baselines.items()},
                members=dict(zip(graded.members, map(_rounded, graded.member_f1.T), strict=True)),
                by_threshold=[_rounded(f1) for f1 in graded.vote_f1(vote.subset[:, None], vote.probing)[:, :, 0].T],
                by_cost=vote.front,
            )
        reports, (probabilities, right) = relations.values(), map(np.concatenate, zip(*stated, strict=True))
        return SearchReport(
            method=method,
            match="id" if self._by_id else "label",
            rows=sum(report.rows for report in reports),
            f1=_rounded([report.f1 for report in reports]),
            members_per_row=round(fmean(costs), 2),
            baselines={
                name: _rounded([r.baselines[name] for r in reports]) for name in ("prior", "best prompt", "vote")
            },
            relations=relations,
            by_cost=[] if self._paper else [(round(cost, 2), round(f1, 4)) for f1, cost in self._cost_curve(fresh)],
            calibration=calibration(combiner.confidence(probabilities), right),
        )

    def _stated(self, at: int, options: Sequence[_Option], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities and marks of the facts that a relation stated on held-out rows, given each fold's option."""
        graded, used = self._relations[at], [self._outcomes[at][option] for option in options]
        folds = self._folds[at][graded.tally.row_of]
        stated = np.choose(folds, [outcome.chosen for outcome in used]) & rows[graded.tally.row_of]
        return np.choose(folds, [outcome.probabilities for outcome in used])[stated], graded.right[stated]

    def _try_options(self, graded: LabelledCandidates, folds: np.ndarray) -> tuple[dict[_Option, _Outcome], Vote]:
        tally, count = graded.tally, len(graded.members)
        search = VoteSearch(graded, self._studies, smallest=self._smallest, largest=self._largest, trials=self._trials)
        no_candidates = np.zeros(len(tally.candidates))
        outcomes = {_PRIOR: _Outcome(graded.prior_f1, np.zeros(len(folds)), no_candidates, no_candidates > 0)}

        def record(option: _Option, rows: np.ndarray, asked: np.ndarray, verdict: Verdict) -> None:
            blank = _Outcome(*np.zeros((2, len(rows))), probabilities=no_candidates.copy(), chosen=no_candidates > 0)
            outcome, candidates = outcomes.setdefault(option, blank), rows[tally.row_of]
            outcome.f1[rows], outcome.cost[rows] = graded.f1(verdict.chosen)[rows], asked.sum()
            outcome.probabilities[candidates] = verdict.probabilities[candidates]
            outcome.chosen[candidates] = verdict.chosen[candidates]

        for fold, combiner in enumerate(self._combiners):
            held, vote = folds == fold, search.best(folds != fold)
            verdict = combiner.decide(tally, vote.subset, graded.members, vote.probing)
            chosen = graded.chosen_by_vote(vote.subset, vote.threshold, vote.probing)
            record(_VOTE, held, vote.subset, replace(verdict, chosen=chosen))
            if self._paper:
                continue
            order = self._order(graded, combiner, ~held)
            for size in range(1, self._largest + 1):
                asked = np.isin(np.arange(count), order[:size])
                for probing in graded.probings:
                    verdict = combiner.decide(tally, asked, graded.members, probing)
                    record(("combiner", size, probing), held, asked, verdict)
        return outcomes, search.best(folds >= 0, stored=True)

    def _order(self, graded: LabelledCandidates, combiner: Combiner, rows: np.ndarray) -> list[int]:
        """Members by what each adds to those before it. Expected F1 steadies the noisy F1 of a few rows."""
        order: list[int] = []
        positions = np.arange(len(graded.members))

        def merit(member: int) -> float:
            verdict = combiner.decide(graded.tally, np.isin(positions, [*order, member]), graded.members, "none")
            return (graded.f1(verdict.chosen) + verdict.expected)[rows].mean()

        while len(order) < min(self._largest, len(positions)):
            order.append(max((int(at) for at in positions if at not in order), key=merit))
        return order

    def _cost_curve(self, rows: Sequence[np.ndarray]) -> list[tuple[float, float]]:
        """The combiner's F1 and members a row, for each limit on the members."""
        curve = []
        for size in range(1, self._largest + 1):
            tried = [(of["combiner", size, "none"], mask) for of, mask in zip(self._outcomes, rows, strict=True)]
            f1 = fmean(o.f1[mask].mean() for o, mask in tried)
            curve.append((f1, fmean(o.cost[mask].mean() for o, mask in tried)))
        return curve

    def _choose(self, rows: Sequence[np.ndarray], *, stored: bool) -> list[_Option]:
        if self._paper:
            return [_VOTE] * len(self._relations)
        curve = _smoothed(self._cost_curve(rows))
        with self._studies.open("combiner", [np.array(curve)], stored=stored) as study:
            space = {"members": optuna.distributions.IntDistribution(1, len(curve))}
            for size, values in list(enumerate(curve, 1))[len(study.trials) :]:
                study.add_trial(optuna.trial.create_trial(params={"members": size}, distributions=space, values=values))  # pyright: ignore
            chosen = max(study.best_trials, key=lambda trial: trial.values[0] - _WORTH_A_MEMBER * trial.values[1])
        options: list[_Option] = []
        for graded, outcomes, mask in zip(self._relations, self._outcomes, rows, strict=True):
            pooled: list[_Option] = [("combiner", chosen.params["members"], probing) for probing in graded.probings]
            best = pooled[0]
            for rival in (*pooled[1:], _VOTE, _PRIOR):
                gains = (outcomes[rival].f1 - outcomes[best].f1)[mask]
                margin = _CLEAR_MARGIN / 2 if rival in pooled else _CLEAR_MARGIN
                if gains.mean() > margin * gains.std() / np.sqrt(len(gains)) + 0.01:
                    best = rival
            options.append(best)
        return options


def _smoothed(curve: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """A curve of diminishing returns through the points, whose own ups and downs are mostly noise."""
    if len(curve) < 3:
        return curve
    f1, cost = np.array(curve).T
    fitted = np.polyval(np.polyfit(cost**-0.5, f1, 1), cost**-0.5) if np.ptp(cost) else f1
    return list(zip(fitted.tolist(), cost.tolist(), strict=True))


def _rounded(values: Sequence[float] | np.ndarray) -> float:
    return round(float(np.mean(values)), 4)
