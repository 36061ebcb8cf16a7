"""The constants that shape a question, tuned on the pool, tune and dev files of GrailQA, WQ and PQ."""

# The weight of each wording in the MBR reranking, where a labelled question with the same schema counts 1.
FIRST_DRAFT_WEIGHT = 0.1
DRAFT_DECAY = 0.7
"""Each further draft counts this share of the one before it."""
SAME_SHAPE_WEIGHT = 0.1
SAME_SHAPE_TEMPLATES = 20
"""Past this many, the templates of one shape share their weight."""
SHARED_SCHEMA_WEIGHT = 0.5
SPLICED_WEIGHT = 2.0

# The expected BLEU that the reranker maximises.
NGRAM_SMOOTHING = 0.1
FREE_SHORTENING = 0.8
"""Rule-made wordings run longer than people's, so a text of this share of their length loses nothing."""

# The search for templates.
NEIGHBOURS = 30
ENTRIES_PER_SCHEMA_ITEM = 200
OTHER_STRUCTURE_LIKENESS = 0.8
CHECKED_WORDINGS = 12
USUAL_WORD_SHARE = 0.03
"""A word goes with a relation if this share of its questions use it, and at least two."""

# A rewrite is outvoted beyond any of these.
MOST_NEW_WORDS = 1
MOST_LOST_WORDS = 2
LEAST_SHARE_OF_DRAFTS_SCORE = 0.6

LEAST_LIKENESS_TO_DRAFT = 0.2
"""A demonstration's question that is further from every draft would only teach straying."""
LEAST_NAME_LIKENESS = 75
"""Out of 100, how close a misspelling must be for its name to be restored."""
SAMPLING_TEMPERATURE = 0.8
