"""The constants that shape the search. Those of a prediction are in `programs/facts/hyperparameters.py`."""

# Splitting the known facts.
FEWEST_TUNING_ROWS = 4
USUAL_TUNING_ROWS = 100
FEWEST_TAUGHT_ROWS = 10
FOLDS = 4
MOST_FAILED_ROWS = 0.1
"""The share of tuning rows with a failed call at which the search stops."""
MOST_UNUSABLE = 0.9
"""The share of replies that are unreadable or abstain at which it stops too."""
MOST_SPELLING_ROWS = 500
"""The known rows that are looked up to learn how the documents write their objects."""
PRIOR_OBJECTS = 10
"""The most objects in the answer without a model."""

# Pruning members.
FEWEST_ROWS_TO_PRUNE = 20
FEWEST_KEPT = 4
MOST_KEPT = 6
"""Paraphrases often tie, which the pruner cannot hold against them."""
FIRST_ROUND_ROWS = 4
POOLED_FIRST_ROUND_ROWS = 80
"""What the first rounds of all relations should add up to."""
ROUND_GROWTH = 3.5
POOLED_PRIOR_ROWS = 8
"""A member's mean over all relations counts as this many rows of each."""
PRUNING_P_VALUE = 0.35
"""Far above a significance level, since keeping a member costs calls and losing a good one costs little."""

# Searching.
PAPER_FEWEST_MEMBERS = 4
MOST_ENUMERATED_MEMBERS = 12
TRIALS = {"default": 40, "paper": 200}
"""The default method samples among the few members that survive, and `paper` only among very many."""
POPULATION = 12
F1_PER_CALL = 0.001
"""The F1 that one more call a row must add."""
F1_PER_PASSAGE = 0.01
"""What one more passage must add to a member's own F1."""
YES_OR_NO_COST = 0.5
"""Beside a list, whose reply is longer."""
STANDARD_ERRORS = {"combiner": 2, "vote": 2, "prior": 1}
"""By how many a choice's gain over the usual one is lowered. The prior is one choice, not the luckiest of many."""
UNSEEN_DIFFERENCE = 0.5
"""Two choices that agree on every row so far are taken to differ by this much F1 on one more."""

# Fitting the combiner. A view is the training rows as some subset of the members answered them.
RANDOM_VIEWS = 3
FULL_VIEW_WEIGHT = 0.4
PARTIAL_VIEW_WEIGHT = 0.12
# A feature's scale sets how far its weight may stray from zero: pooled weights freely, the others less so.
POOLED_SCALE = 2.0
MEMBER_SCALE = 1.5
RELATION_SCALE = 1.2
FIT_TOLERANCE = 1e-6
FEWEST_CONTEXTS = 3
"""A word gets a weight only if it stands near this many of a relation's candidates."""
SMALLEST_WEIGHT = 0.005
"""Smaller weights are not saved."""
RARELY_EMPTY_BIAS = -3.0
"""The log-odds of an empty answer, where no relation allows one."""
ANCHOR_WEIGHT = 4
"""In calibration, how many pseudo-facts stand at each tenth of confidence."""

CONFIDENCE_LEVELS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
"""Where the precision of held-out facts is kept. They are few, since the floor takes the best of them."""
