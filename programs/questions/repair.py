"""Making a model's question presentable, and mending its names."""

import re

from rapidfuzz import fuzz

from ...kb.forms.ast import Form, Named
from ...kb.labels import find_phrase
from ...metrics.faithfulness import missing_mentions
from . import hyperparameters as hp

_OPENINGS = re.compile(r"(what|which|who|whom|whose|where|when|how|is|are|was|were|do|does|did|can)\b", re.I)


def tidy(question: str, form: Form) -> str:
    """With ordinary spacing, names in their own case, a capital and a question mark."""
    text = re.sub(r"\s+(?=[?,]( |$)|'s\b)", "", " ".join(question.split()))
    starts_with_name = False
    for name in sorted(map(form.name, form.mentions), key=len):
        if len(name) > 2 and name not in text and (span := find_phrase(text, name)):
            text = text[: span[0]] + name + text[span[1] :]
        starts_with_name |= text.startswith(name)
    if _OPENINGS.match(text) and not text.endswith("?"):
        text = text + "?" if any(text.endswith(form.name(each)) for each in form.mentions) else text.rstrip(".") + "?"
    return text if starts_with_name else text[:1].upper() + text[1:]


def restore_names(question: str, form: Form) -> str:
    """Put each missing name where the model misspelt or shortened it."""
    for mention in missing_mentions(question, form):
        name, words = form.name(mention), list(re.finditer(r"[^\s?]+", question))
        if not isinstance(mention, Named):
            continue
        size = len(name.split())
        spans = [
            (first.start(), last.end() - (2 if last[0].endswith("'s") else 0))
            for at, first in enumerate(words)
            for last in words[at : at + size + 1]
        ]
        scored = [(fuzz.ratio(question[start:end].lower(), name.lower()), start, end) for start, end in spans]
        likeness, start, end = max(scored, default=(0, 0, 0))
        if likeness >= hp.LEAST_NAME_LIKENESS:
            question = question[:start] + name + question[end:]
    return question
