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

OUTLIER_DOUBT = 0.7
"""The share of its probability that a value loses when it lies far outside the known ones."""

# Reading documents.
MOST_PASSAGES = 3
READING_PROMPTS = 2
"""With the answer in front of it, a model gains little from more wordings."""
SPARE_PASSAGES = 5
"""More are retrieved than are read, since some only hold the subject inside a longer name."""
EXCERPT_CHARACTERS = 600
"""What a language model is shown of each passage."""
OPENING_CHARACTERS = 40
"""A text is about a subject that it names this early."""
LEAST_ANSWER_PROBABILITY = 0.3
"""Under it, the reader's best span is no vote."""
LEAST_SPAN_SHARE = 0.002
"""A name is a candidate if the reader finds it at least this likely, beside its best span."""
MOST_RUNNERS_UP = 8
NEAR_CHARACTERS = 40
CONTEXT_TOKENS = 4
CONTEXT_DECAY = 0.75
MOST_KNOWN_LEADS = 300
"""So many of a relation's commonest objects are looked for in the passages."""
MOST_CONTEXTS = 3
LONGEST_QUOTE = 500
READER_COST = 0.3
PASSAGE_COST = 2

# The precision floor.
BOUND_Z = 1.96
"""A one-sided 97.5% bound, which leaves room for taking the best of several levels of confidence."""
MOST_ERROR_OVER_FLOOR = 2
"""At a floor of 0.9, a single fact is never less likely than 0.8."""
MOST_GROWTH = 200
"""A floor that takes more times the tuning rows than this counts as out of reach."""
