"""The constants that shape a prediction. Those of the search are in `optimizers/facts/hyperparameters.py`."""

# Prompts and replies.
TOKENS_PER_OBJECT = 10
OBJECTS_PER_DEMO = 25
TOP_LOGPROBS = 5
MOST_PROBES = 24

# Candidates that no member has to name.
PRIOR_CANDIDATES = 6
LEAST_PRIOR_SHARE = 0.04

# A relation's objects are a closed set if there is enough to judge by, and nearly all of them recur.
CLOSED_FEWEST_FACTS = 20
CLOSED_MOST_OBJECTS = 60
CLOSED_MOST_SINGLETONS = 0.12

CO_OCCURRING_OBJECTS = 30
"""Only so many of a row's objects are paired, since pairs grow with the square."""

# The precision floor.
BOUND_Z = 1.96
"""A one-sided 97.5% bound, which leaves room for taking the best of several levels of confidence."""
MOST_ERROR_OVER_FLOOR = 2
"""At a floor of 0.9, a single fact is never less likely than 0.8."""
MOST_GROWTH = 200
"""A floor that takes more times the tuning rows than this counts as out of reach."""
