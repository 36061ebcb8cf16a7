"""The constants that shape compiling. Those of a question are in `programs/questions/hyperparameters.py`."""

# Selecting demonstrations. Encoding is the cost of a large pool, and a seeded sample is as diverse as the whole.
FORMS_PER_STRUCTURE = 100
FORMS_TO_CLUSTER = 2000
MAPPED_STRUCTURES = 500

# Active-CoT's uncertainty.
CANDIDATES_PER_PLACE = 4
UNCERTAINTY_SAMPLES = 4
UNCERTAINTY_TEMPERATURE = 0.7

# Learning the wording.
MOST_LABELS = 20_000
SAMPLE_FACTS = 3
TEACHER_DEMOS = 8

# Fine-tuning.
FEWEST_TRAINING_ROWS = 48
MOST_TRAINING_ROWS = 6000
PROGRESS_REPORTS = 20
MOST_TEACHER_ROWS = 2000
"""The teacher fills the labelled rows up to this many."""

# Choosing the writer on held-out labels.
FEWEST_HELD_OUT = 6
MOST_HELD_OUT = 64
MOST_HELD_OUT_FOR_WEIGHTS = 128
GAIN_CONFIDENCE = 80
"""The level, in percent, of the interval in which a costlier writer must gain."""

# Finding out whether an embedded model only copies drafts.
COPYING_TRIALS = 60
MOST_CHANGED_BY_COPYING = 3
"""So few changes are slips as often as gains. A model that changes one draft in eight passes with a chance of 5%."""
FEWEST_ROWS_FOR_TRIAL = 4 * COPYING_TRIALS
