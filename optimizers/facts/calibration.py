"""Making confidence mean what it says, and keeping the evidence for a precision floor."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from ...programs.facts.combiner import Combiner, log_odds
from ...programs.facts.precision import Level
from . import hyperparameters as hp


def calibrated(combiner: Combiner, probabilities: np.ndarray, right: np.ndarray) -> Combiner:
    """The combiner, with its confidence corrected by how often the facts that it stated on other rows were right."""
    # Pseudo-facts that are exactly as right as they claim keep a few real ones from bending the line far.
    anchors = np.linspace(0.05, 0.95, 10)
    odds = log_odds(np.concatenate([probabilities, anchors, anchors]))
    outcomes = np.concatenate([right, np.ones_like(anchors), np.zeros_like(anchors)])
    weights = np.concatenate([np.ones(len(right)), hp.ANCHOR_WEIGHT * anchors, hp.ANCHOR_WEIGHT * (1 - anchors)])
    model: Any = LogisticRegression(alpha=1e-4).fit(odds[:, None], outcomes, sample_weight=weights)
    line = (round(float(model.coef_[0, 0]), 3), round(float(model.intercept_[0]), 3))
    return combiner.model_copy(update={"calibration": line})


def levels(confidence: np.ndarray, right: np.ndarray, subjects: np.ndarray) -> list[Level]:
    """What held-out facts show at each level of confidence that any of them reach."""
    found = []
    for least in hp.CONFIDENCE_LEVELS:
        included = confidence >= least
        if included.any():
            # Kish's effective sample size, were each subject's facts all right or all wrong.
            per_subject = np.unique(subjects[included], return_counts=True)[1]
            sample_size = per_subject.sum() ** 2 / (per_subject**2).sum()
            found.append(Level(least, round(float(right[included].mean()), 4), round(float(sample_size), 1)))
    return found
