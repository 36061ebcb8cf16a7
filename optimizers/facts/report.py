"""The scores that a compiled ensemble carries. Rows that had a part in pruning stay out of them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...metrics.facts import Match, calibration
from ...programs.facts.state import RelationReport, SearchReport
from .choices import Choice
from .collect import TuningRows
from .cross_validation import CrossValidation
from .scoring import LabelledCandidates
from .tuning import TunedRelation, Tuning


def search_report(method: str, match: Match, tuning: Tuning, collected: Sequence[TuningRows]) -> SearchReport:
    pairs = [(tuned, rows.judged_rows) for tuned, rows in zip(tuning.relations, collected, strict=True)]
    relations = {
        tuned.chooser.labelled.name: _relation_report(tuned, tuning.validation, first) for tuned, first in pairs
    }
    reports = list(relations.values())
    probabilities, right = np.concatenate([tuned.stated_facts(first) for tuned, first in pairs], axis=1)
    return SearchReport(
        method=method,
        match=match,
        rows=sum(report.rows for report in reports),
        f1=_mean([report.f1 for report in reports]),
        members_per_row=round(_mean([tuned.held_out.cost[first:].mean() for tuned, first in pairs]), 2),
        baselines={name: _mean([report.baselines[name] for report in reports]) for name in reports[0].baselines},
        relations=relations,
        by_cost=[] if method == "paper" else _cost_curve(pairs, tuning.validation),
        calibration=calibration(tuning.combiner.confidence(probabilities), right),
        answers_asked=sum(row.asked for rows in collected for row in rows.evidence),
        answers_possible=sum(len(rows.gold) * len(rows.config.members) for rows in collected),
    )


def prior_report(match: Match, collected: Sequence[TuningRows]) -> SearchReport:
    relations = {
        rows.name: RelationReport(rows=len(rows.gold), f1=_mean(rows.labelled([]).prior_f1)) for rows in collected
    }
    return SearchReport(
        method="prior",
        match=match,
        rows=sum(report.rows for report in relations.values()),
        f1=_mean([report.f1 for report in relations.values()]),
        relations=relations,
    )


def _relation_report(tuned: TunedRelation, validation: CrossValidation, first: int) -> RelationReport:
    chooser = tuned.chooser
    labelled = chooser.labelled
    baselines = {
        "prior": labelled.prior_f1,
        "best prompt": validation.held_out(labelled, lambda rows: Choice("vote", labelled.strongest(rows, 1))).f1,
        "vote": validation.held_out(labelled, chooser.best_vote).f1,
    }
    all_rows = np.ones(len(labelled.gold), dtype=bool)
    vote = tuned.choice if tuned.choice.rule == "vote" else chooser.best_vote(all_rows)
    by_threshold = labelled.vote_f1(vote.mask(len(labelled.members))[:, None], vote.probing)
    return RelationReport(
        rows=len(labelled.gold) - first,
        f1=_mean(tuned.held_out.f1[first:]),
        baselines={name: _mean(f1[first:]) for name, f1 in baselines.items()},
        members=dict(zip(labelled.members, map(_mean, labelled.member_f1.T), strict=True)),
        by_threshold=list(map(_mean, by_threshold)),
        by_cost=sorted((len(each.members), round(f1, 4)) for each, f1 in chooser.best_votes(all_rows).items()),
    )


def _cost_curve(pairs: Sequence[tuple[TunedRelation, int]], validation: CrossValidation) -> list[tuple[float, float]]:
    """Members a row and F1 of the combiner over the strongest members, for each limit on their number."""

    def strongest(labelled: LabelledCandidates, size: int, rows: np.ndarray) -> Choice:
        return Choice("combiner", labelled.strongest(rows, size))

    curve = []
    for size in range(1, max(tuned.chooser.sizes[-1] for tuned, _ in pairs) + 1):
        costs, scores = [], []
        for tuned, first in pairs:
            labelled = tuned.chooser.labelled
            outcome = validation.held_out(labelled, partial(strongest, labelled, size))
            costs.append(outcome.cost[first:].mean())
            scores.append(outcome.f1[first:].mean())
        curve.append((round(_mean(costs), 2), _mean(scores)))
    return curve


def _mean(values: Sequence[float] | np.ndarray) -> float:
    return round(float(np.mean(values)), 4)
