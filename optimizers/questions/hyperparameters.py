"""The constants that shape compiling. Those of a question are in `programs/questions/hyperparameters.py`."""

# Selecting demonstrations. Encoding is the cost of a large pool, and a seeded sample is as diverse as the whole.
FORMS_PER_STRUCTURE = 100
FORMS_TO_CLUSTER = 2000
MAPPED_STRUCTURES = 500

# Active-CoT's uncertainty.
CANDIDATES_PER_PLACE = 4
UNCERTAINTY_SAMPLES = 4
UNCERTAINTY_TEMPERATURE = 0.7

TEACHER_DEMOS = 8

# The labelled questions that a program keeps.
LABELS_PER_SCHEMA = 30
MOST_LABELS = 6000

# Choosing the writer on held-out labels.
FEWEST_LABELS = 6
MOST_HELD_OUT = 64
FOLDS = 3
NEIGHBOURS = 3
LABELS_FOR_NEIGHBOURS = 200
GAIN_CONFIDENCE = 80
"""The level, in percent, of the interval in which a costlier or less guarded writer must gain."""
TRUSTED_PASS_RATE = 0.95
"""A model whose questions pass the check less often keeps the reranker."""
