"""Trying each form of reply in turn, from the strictest."""

from .answer import answer_part
from .brackets import read_brackets, read_json
from .listed import Doubtful, Expected, Listed, settle
from .markdown import markdown_items, unfenced
from .prose import read_prose
from .vocabulary import REFUSAL

_LONGEST_ANSWER = 20_000


def read_list(reply: str, *, cut_off: bool = False, numbers: bool = False, expected: Expected | None = None) -> Listed:
    """The labels in a reply. A reply that cannot be read with certainty is "unparsed", and has none.

    Args:
        reply: JSON, a Markdown list or table, names, or a simple sentence, with or without reasoning before it.
        cut_off: Whether the model was stopped before it finished.
        numbers: Whether the answer is one number, which is returned as a plain decimal.
        expected: What the objects are, if they are dates, texts or numbers in a unit. It overrides `numbers`.
    """
    expected = expected or Expected("number" if numbers else "entity")
    try:
        return read_json(reply.strip(), expected=expected) or _read_text(reply, cut_off=cut_off, expected=expected)
    except Doubtful, RecursionError:
        return Listed([], "unparsed")


def _read_text(reply: str, *, cut_off: bool, expected: Expected) -> Listed:
    text = answer_part(reply.encode(errors="ignore").decode())
    if len(text) > _LONGEST_ANSWER:
        raise Doubtful
    text = unfenced(text)
    listed = read_json(text, expected=expected) or read_brackets(text, expected=expected, cut_off=cut_off)
    if listed:
        return listed
    if expected.answer != "entity":
        return read_prose(text, expected=expected, cut_off=cut_off)
    try:
        items = markdown_items(text, cut_off=cut_off)
    except Doubtful:
        if REFUSAL.occur_in(text.partition("\n")[0]):
            return Listed([], "abstained")
        raise
    if items is None:
        return read_prose(text, expected=expected, cut_off=cut_off)
    if not all(items):
        raise Doubtful
    return settle(items, cut_off=cut_off)
