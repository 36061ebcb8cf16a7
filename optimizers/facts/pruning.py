"""Deciding which members stop being asked, with Optuna's pruner for scores that come one row at a time."""

from collections.abc import Sequence

import numpy as np
import optuna

from . import hyperparameters as hp


def round_ends(rows: int, relations: int) -> list[int]:
    """After how many rows the members are judged. Nothing where there are too few rows to tell."""
    if rows < hp.FEWEST_ROWS_TO_PRUNE:
        return []
    # With few relations to pool, the first round must tell more by itself.
    first = max(hp.FIRST_ROUND_ROWS, min(hp.POOLED_FIRST_ROUND_ROWS // relations, rows // 4))
    return [end for end in (first, round(hp.ROUND_GROWTH * first)) if end <= rows // 2]


def survivors(f1: np.ndarray, members: Sequence[int], elsewhere: np.ndarray, *, is_last: bool) -> list[int]:
    """The members that go on after a round. In its study, a trial is a member and a step is a tuning row.

    The few strongest go on. Any other is pruned if it is probably worse than the favourite, row by row. One that wins
    about as many rows as it loses stays, since it knows something that the favourite does not.

    Args:
        f1: By row and member, on the rows so far.
        members: The positions of those that are still being asked.
        elsewhere: Each member's mean F1 in the first rounds of all relations, which steadies that of a few rows.
        is_last: Whether this is the last round, which also limits how many go on.
    """
    strengths = f1.sum(0) + hp.POOLED_PRIOR_ROWS * elsewhere
    ranked = sorted(members, key=lambda member: -strengths[member])
    kept = ranked[: hp.FEWEST_KEPT]
    pruner = optuna.pruners.WilcoxonPruner(p_threshold=hp.PRUNING_P_VALUE)
    study = optuna.create_study(direction="maximize", pruner=pruner, sampler=optuna.samplers.RandomSampler())

    def trial_of(member: int) -> optuna.Trial:
        trial = study.ask()
        for row, score in enumerate(f1[:, member]):
            trial.report(score, row)
        return trial

    study.tell(trial_of(kept[0]), f1[:, kept[0]].mean())
    kept += [member for member in ranked[hp.FEWEST_KEPT :] if not trial_of(member).should_prune()]
    return sorted(kept[: hp.MOST_KEPT] if is_last else kept)
