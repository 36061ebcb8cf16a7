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
