"""Making confidence mean what it says."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from ...programs.facts.combiner import Combiner, log_odds
from . import hyperparameters as hp


def calibrated(combiner: Combiner, probabilities: np.ndarray, right: np.ndarray) -> Combiner:
    """The combiner, with its confidence corrected by how often the facts that it stated on other rows were right."""
    # Pseudo-facts that are exactly as right as they claim keep a few real ones from bending the line far.
    anchors = np.linspace(0.05, 0.95, 10)
    odds = log_odds(np.concatenate([probabilities, anchors, anchors]))
    outcomes = np.concatenate([right, np.ones_like(anchors), np.zeros_like(anchors)])
    weights = np.concatenate([np.ones(len(right)), hp.ANCHOR_WEIGHT * anchors, hp.ANCHOR_WEIGHT * (1 - anchors)])
    model: Any = LogisticRegression(C=1e4).fit(odds[:, None], outcomes, sample_weight=weights)
    line = (round(float(model.coef_[0, 0]), 3), round(float(model.intercept_[0]), 3))
    return combiner.model_copy(update={"calibration": line})
