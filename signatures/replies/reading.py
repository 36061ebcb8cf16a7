"""Trying each form of reply in turn, from the strictest."""

from .answer import answer_part
from .brackets import read_brackets, read_json
from .listed import Doubtful, Listed, settle
from .markdown import markdown_items, unfenced
from .prose import read_prose
from .vocabulary import REFUSAL

_LONGEST_ANSWER = 20_000


def read_list(reply: str, *, cut_off: bool = False, numbers: bool = False) -> Listed:
    """The labels in a reply. A reply that cannot be read with certainty is "unparsed", and has none.

    Args:
        reply: JSON, a Markdown list or table, names, or a simple sentence, with or without reasoning before it.
        cut_off: Whether the model was stopped before it finished.
        numbers: Whether the answer is one number, which is returned as a plain decimal.
    """
    try:
        return read_json(reply.strip(), numbers=numbers) or _read_text(reply, cut_off=cut_off, numbers=numbers)
    except (Doubtful, RecursionError):
        return Listed([], "unparsed")


def _read_text(reply: str, *, cut_off: bool, numbers: bool) -> Listed:
    text = answer_part(reply.encode(errors="ignore").decode())
    if len(text) > _LONGEST_ANSWER:
        raise Doubtful
    text = unfenced(text)
    listed = read_json(text, numbers=numbers) or read_brackets(text, numbers=numbers, cut_off=cut_off)
    if listed:
        return listed
    if numbers:
        return read_prose(text, numbers=True, cut_off=cut_off)
    try:
        items = markdown_items(text, cut_off=cut_off)
    except Doubtful:
        if REFUSAL.occur_in(text.partition("\n")[0]):
            return Listed([], "abstained")
        raise
    if items is None:
        return read_prose(text, numbers=False, cut_off=cut_off)
    if not all(items):
        raise Doubtful
    return settle(items, cut_off=cut_off)
