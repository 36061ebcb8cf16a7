"""What a reply comes to, once its items are found: objects, none, an abstention, or nothing certain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ...kb.dates import finest
from ...kb.labels import label_key
from ...kb.literals import Numbers
from ..adapter import one_line
from .vocabulary import (
    ASIDE_KEYS,
    AUXILIARIES,
    DENIALS,
    DOUBT,
    EITHER,
    ENDINGS,
    FILLERS,
    KEYS,
    LONE_NONE,
    NONE,
    PADDING,
    REFUSAL,
    REMARK_WORDS,
    ROLES,
    SAYS_NONE,
    UNKNOWN,
    Words,
)

ReplyStatus = Literal["whole", "cut off", "abstained", "unparsed"]
"""An empty whole list means "has none". One that is cut off says nothing about what it lacks. The model abstains by
saying that it does not know, and whatever is doubtful is unparsed."""
Meaning = Literal["empty", "unknown", "doubtful", "object"]

_LONGEST_LABEL = 200
_LONGEST_TEXT = 1500
_LONGEST_CODE = 2
_SHORTEST_SENTENCE = 4


@dataclass(frozen=True)
class Listed:
    labels: list[str]
    status: ReplyStatus = "whole"


@dataclass(frozen=True)
class Expected:
    """What the objects are: a relation's `answer`, and for a number its `unit`."""

    answer: str = "entity"
    unit: str = ""

    @property
    def is_number(self) -> bool:
        return self.answer == "number"

    @property
    def is_one_value(self) -> bool:
        return self.answer in ("number", "date")


class Doubtful(Exception):
    """The reply cannot be read with certainty."""


@lru_cache(maxsize=65536)
def meaning(label: str) -> Meaning:
    """Whether a label names an object, says that there is none, says that the model does not know, or is a remark."""
    head, _, remark = label.partition(" (")
    if not label.strip(" -–—") or head in NONE:
        return "unknown" if REFUSAL.occur_in(remark) else "empty"
    if head in UNKNOWN:
        return "unknown"
    if len(label) > _LONGEST_LABEL or not label.strip(".… "):
        return "doubtful"
    words = label.split()
    if (remark.islower() and DOUBT.occur_in(remark)) or _is_template(label):
        return "doubtful"
    if _is_remark(words):
        return "unknown"
    # Capitals tell a title, such as "No Doubt" or "Sorry to Bother You", from a remark.
    if words[-1][0].isupper() and sum(word.islower() for word in words) <= len(words) / 2:
        return "object"
    if REFUSAL.occur_in(label) and label not in EITHER:
        return "unknown"
    if _is_denial(words) or _is_sentence(words) or label in FILLERS or SAYS_NONE.occur_in(label):
        return "doubtful"
    return "object"


def text_meaning(text: str) -> Meaning:
    """As `meaning`, for a text, which may be long or a sentence."""
    as_name = meaning(text)
    if as_name != "doubtful":
        return as_name
    if REFUSAL.occur_in(text):
        return "unknown"
    if len(text) > _LONGEST_TEXT or not any(map(str.isalnum, text)) or _is_template(text) or text in FILLERS:
        return "doubtful"
    remark = text.partition(" (")[2]
    # "No official motto" is a remark, and "No pain, no gain" a text.
    is_denial = _is_denial(text.split()) and "," not in text
    return "doubtful" if is_denial or SAYS_NONE.occur_in(text) or DOUBT.occur_in(remark) else "object"


def settle(
    labels: Sequence[str], *, numbers: bool = False, cut_off: bool = False, expected: Expected | None = None
) -> Listed:
    """The labels as written, without repeats. A remark or an "unknown" among objects puts them all in doubt.

    A number or a date gets its canonical label. `numbers` is short for `Expected("number")`.
    """
    expected = expected or Expected("number" if numbers else "entity")
    written = [one_line(label) for label in labels if label.strip()]
    written = [label for label in written if label not in PADDING]
    meanings = set(map(text_meaning if expected.answer == "text" else meaning, written))
    if not meanings <= {"object"} and cut_off:
        return Listed([], "cut off")
    if meanings == {"empty"} or _is_only(written, LONE_NONE):
        return Listed([])
    if "unknown" in meanings and meanings <= {"unknown", "empty"}:
        return Listed([], "abstained")
    if expected.is_one_value and written:
        value = _one_value(written, expected)
        if value is None:
            return Listed([], "unparsed")
        written = [value]
    elif not meanings <= {"object"} or _is_only(written, EITHER):
        return Listed([], "unparsed")
    distinct: dict[str, str] = {}
    for label in written:
        distinct.setdefault(label_key(label), label)
    return Listed(list(distinct.values()), "cut off" if cut_off else "whole")


def is_code(label: str) -> bool:
    """Capitals make a formula or a code of a short word: NO is a gas."""
    return label.isupper() and len(label) <= _LONGEST_CODE


def _one_value(labels: list[str], expected: Expected) -> str | None:
    """The value that all the labels spell."""
    if not expected.is_number:
        date = finest(labels)
        return date.label if date else None
    values = set(map(Numbers(expected.unit).read, labels))
    return values.pop() if len(values) == 1 else None


def _is_denial(words: list[str]) -> bool:
    return len(words) > 1 and (words[0] in DENIALS or words[0] in NONE or words[0] in UNKNOWN)


def _is_template(label: str) -> bool:
    """Such as "<name>" or "Founder 1"."""
    stem = label.rstrip("123 _")
    is_numbered = stem != label and (stem in KEYS or stem in ROLES or stem in ASIDE_KEYS)
    return is_numbered or (label.startswith("<") and label.endswith(">"))


def _is_remark(words: list[str]) -> bool:
    others = [word for word in words if word not in DENIALS]
    return 0 < len(others) < len(words) and all(word in REMARK_WORDS for word in others)


def _is_sentence(words: list[str]) -> bool:
    has_verb = any(word.islower() and word in AUXILIARIES for word in words)
    has_stop = words[-1].endswith(".") and words[-1].islower() and words[-1] not in ENDINGS
    return len(words) >= _SHORTEST_SENTENCE and (has_verb or has_stop)


def _is_only(labels: list[str], words: Words) -> bool:
    return len(labels) == 1 and labels[0] in words and not is_code(labels[0])
