"""A short exam, which a model must pass before it may write the lexicon's entries and judge questions."""

from functools import partial

import dspy

from ...kb.verbalize.lexicon import BUILT_IN, Entry
from ...lm.batching import answered, concurrently
from ...programs.questions.describe import Wanted, compared, describe, is_turned
from ...programs.questions.verify import is_exact

_JUDGEMENTS = (
    ("?x [mentor] Lena", "Who coaches Lena?", False),
    ("Lena [mentor] ?x", "Who coaches Lena?", True),
    ("?x a [book]; ?x [translator] Lena", "Which books did Lena write?", False),
    ("?x a [river]; ?x [mouth] ?y; ?y [country] Peru", "Which rivers end somewhere in Peru?", True),
    ("?x a [river]; ?x [source] Alps; ?x [length] > 90", "Which rivers rise in the Alps?", False),
)
# The labels tell nothing, so only a model that reads the facts gets the direction.
_RELATIONS = {
    "P50": ("(Hamlet, r1, William Shakespeare)", "(Emma, r1, Jane Austen)"),
    "P36": ("(France, r1, Paris)", "(Japan, r1, Tokyo)"),
    "P112": ("(Microsoft, r1, Bill Gates)", "(IKEA, r1, Ingvar Kamprad)"),
}


def is_capable(lm: dspy.BaseLM) -> bool:
    verdicts = answered(concurrently(partial(is_exact, lm, steps, question) for steps, question, _ in _JUDGEMENTS))
    if verdicts != [right for *_, right in _JUDGEMENTS]:
        return False
    return all(answered(concurrently(partial(_describes, lm, id) for id in _RELATIONS)))


def _describes(lm: dspy.BaseLM, id: str) -> bool:
    unknown = Entry(sentence="{o} is the r1 of {s}", label="r1", confidence=0)
    entry = describe(lm, Wanted(id, unknown, _RELATIONS[id]))
    right = BUILT_IN.listed(id)
    if entry is None or right is None:
        return False
    return compared(entry, right).is_faithful and is_turned(compared(entry, right, "o"))
