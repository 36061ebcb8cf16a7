"""The extractive reader as a member: from its spans to an answer."""

from collections.abc import Callable, Sequence
from functools import partial

from ...kb.prose import Stretch
from ...lm.batching import answered, concurrently
from ...lm.reader import Span, SpanReader
from . import hyperparameters as hp
from .dossier import Dossier, Occurrence
from .retrieve import Retrieved

Spans = Sequence[Sequence[Span]]
"""By passage."""


def read_spans(reader: SpanReader, question: str, passages: Sequence[Retrieved]) -> Spans:
    return answered(concurrently(partial(_read, reader.read, question, each) for each in passages))


def _read(read: Callable[[str, str], list[Span]], question: str, retrieved: Retrieved) -> list[Span]:
    # A reader finds no answer about a subject that the text only calls "it".
    lead = "" if retrieved.mentions else f"{retrieved.subject}. "
    spans = read(question, lead + retrieved.passage.text)
    return [Span(start - len(lead), end - len(lead), share) for start, end, share in spans if start >= len(lead)]


def probability_of(spans: Spans, occurrences: Sequence[Occurrence]) -> float:
    """That an object is the answer or part of it, by the passage that makes it likeliest."""
    likeliest = 0.0
    for at, of_passage in enumerate(spans):
        stretches = [stretch for passage, stretch in occurrences if passage == at]
        likeliest = max(likeliest, sum(span.probability for span in of_passage if _holds_any(span, stretches)))
    return min(likeliest, 1.0)


def labels_in(spans: Spans, dossier: Dossier) -> dict[str, float]:
    """The names or values that the reader finds possible, with their probabilities, the likeliest first."""
    places = dict(dossier.objects)
    if dossier.relation.answer in ("entity", "text"):
        # Not every object is a name: "guitar", "the 1998 merger".
        best = [Occurrence(at, Stretch(each[0].start, each[0].end)) for at, each in enumerate(spans) if each]
        places |= {place: " ".join(dossier[place].split()) for place in best if not _holds_a_name(place, dossier)}
    found: dict[str, float] = {}
    for place, label in places.items():
        found[label] = max(found.get(label, 0), probability_of(spans, [place]))
    least = hp.LEAST_SPAN_SHARE * max(found.values(), default=0)
    return {
        label: share for label, share in sorted(found.items(), key=lambda pair: -pair[1]) if label and share > least
    }


def _holds_a_name(span: Occurrence, dossier: Dossier) -> bool:
    return any(passage == span.passage and stretch.overlap(span.stretch) for passage, stretch in dossier.objects)


def _holds_any(span: Span, stretches: Sequence[Stretch]) -> bool:
    """A third of one is enough, since a reader often leaves out first names, or a date's day and month."""
    return any(3 * (min(span.end, end) - max(span.start, start)) >= end - start for start, end in stretches)
