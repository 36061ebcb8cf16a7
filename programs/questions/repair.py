"""Making a model's question presentable, and mending its names."""

import re

from rapidfuzz import fuzz

from ...kb.labels import find_phrase, fold
from ...kb.verbalize.descriptions import Things
from ...kb.verbalize.english import lemmas
from ...metrics.faithfulness.reading import read, required_mentions
from . import hyperparameters as hp

_OPENINGS = re.compile(r"(what|which|who|whom|whose|where|when|how|is|are|was|were|do|does|did|can)\b", re.I)
_ACRONYM = re.compile(r"\b(?!(?:IT|US|WHO|AS|IS|IN|OR)\b)[A-Z]{2,}\b")
_ORDINALS = re.compile(r"\d+|\b[IVX]+\b|\b[A-Z]\b")


def tidy(question: str, asked: Things) -> str:
    """With ordinary spacing, names and acronyms in their own case, a capital and a question mark."""
    text = re.sub(r"\s+(?=[?,]( |$)|'s\b)", "", " ".join(question.split()))
    names = sorted((mention.name for mention in required_mentions(asked)), key=len)
    schema = " ".join([*asked.classes, *(link.entry.sentence for link in asked.all_links)])
    for name in (*_ACRONYM.findall(schema), *(name for name in names if len(name) > 2)):
        span = None if name in text else find_phrase(text, name)
        if span:
            text = text[: span[0]] + name + text[span[1] :]
    if _OPENINGS.match(text) and not text.endswith("?"):
        text = (text if text.endswith(tuple(names)) else text.rstrip(".")) + "?"
    return text if text.startswith(tuple(names)) else text[:1].upper() + text[1:]


def restore_names(question: str, asked: Things) -> str:
    """Put each missing name where the model misspelt it. What may be another name is left for the check to reject."""
    names = [mention.name for mention in required_mentions(asked)]
    for mention in read(question, asked).missing:
        if mention.value:
            continue
        stated = [span for name in names if (span := find_phrase(question, name))]
        spans = [span for span in _spans(question, mention.name) if not any(_overlap(span, each) for each in stated)]
        start, end = max(spans, key=lambda span: _likeness(question[slice(*span)], mention.name), default=(0, 0))
        written = question[start:end]
        closest = max(names, key=lambda name: _likeness(written, name))
        if closest == mention.name and _is_misspelling(written, mention.name):
            question = question[:start] + mention.name + question[end:]
    return question


def _spans(question: str, name: str) -> list[tuple[int, int]]:
    """Each run of words that is at most one longer than the name."""
    words = list(re.finditer(r"[^\s?]+", question))
    return [
        (first.start(), last.end() - (2 if last[0].endswith("'s") else 0))
        for at, first in enumerate(words)
        for last in words[at : at + len(name.split()) + 1]
    ]


def _overlap(first: tuple[int, int], second: tuple[int, int]) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _likeness(written: str, name: str) -> float:
    return fuzz.ratio(written.lower(), name.lower())


def _is_misspelling(written: str, name: str) -> bool:
    """As "Blu Lines" is of "Blue Lines". "Henry VII" and "Red Lines" are other names."""
    if _likeness(written, name) < hp.LEAST_NAME_LIKENESS or _ORDINALS.findall(written) != _ORDINALS.findall(name):
        return False
    own = fold(name).split()
    others = [word for word in fold(written).split() if word not in own]
    return not any(lemmas(word) and not any(each.startswith(word) for each in own) for word in others)
