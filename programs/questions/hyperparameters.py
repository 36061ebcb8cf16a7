"""The constants that shape a question, tuned on the pool, tune and dev files of GrailQA, WQ and PQ."""

# The confidence in a learned entry.
LABELS_CONFIDENCE = 0.85
MODEL_CONFIDENCE = 0.85
DISPUTED_CONFIDENCE = 0.4
"""Where the relation's own label speaks against it."""

# Reading entries off labelled questions.
FEWEST_NAMES = 2
"""One question may be loose, so it takes this many about different entities to replace a sound guess."""
LEAST_AGREEMENT = 0.6

LABELS_FOR_STYLE = 300
TERSE_HANDICAP = 3
"""Terse chains are poor English, so the labels must be this much closer to them, in BLEU-4."""

LEAST_NAME_LIKENESS = 75
"""Out of 100, how close a misspelling must be for its name to be restored."""
SAMPLING_TEMPERATURE = 0.8
