"""The combiner's features for a candidate that stands in a passage. They are named as in `features.py`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...kb.prose import Prose, Stretch
from ...kb.verbalize.english import stem, stems
from . import hyperparameters as hp
from .dossier import Dossier, Occurrence
from .retrieve import Retrieved


@dataclass(frozen=True)
class Placed:
    """A candidate's occurrences, the most telling first."""

    dossier: Dossier
    occurrences: Sequence[Occurrence]

    @property
    def retrieved(self) -> Retrieved:
        return self.dossier.passages[self.occurrences[0].passage]

    @property
    def prose(self) -> Prose:
        return self.retrieved.prose

    @property
    def stretch(self) -> Stretch:
        return self.occurrences[0].stretch

    @cached_property
    def sentence(self) -> int:
        return self.prose.sentence_at(self.stretch.start)

    @cached_property
    def asked(self) -> set[str]:
        return stems(self.dossier.relation.question.replace("{subject}", ""))


def text_features(placed: Placed) -> dict[str, float]:
    return {each.__name__: float(each(placed)) for each in _FEATURES} | _context(placed)


def supported(placed: Placed) -> float:
    """It is in a passage at all, which tells only where facts from memory are allowed."""
    return 1


def first_passage(placed: Placed) -> float:
    """The retriever's best guess is usually right."""
    return any(each.passage == 0 for each in placed.occurrences)


def times_named(placed: Placed) -> float:
    """A text comes back to what matters to its subject."""
    return math.log(len(placed.occurrences))


def beside_subject(placed: Placed) -> float:
    """One sentence names both."""
    return any(placed.prose.sentence_at(mention.start) == placed.sentence for mention in placed.retrieved.mentions)


def nearness(placed: Placed) -> float:
    """Of several in a sentence, the one next to the subject belongs to it."""
    gaps = (gap(mention, placed.stretch) for mention in placed.retrieved.mentions)
    return 1 / (1 + min(gaps, default=math.inf) / hp.NEAR_CHARACTERS)


def about_subject(placed: Placed) -> float:
    """In a text about the subject, a sentence that does not name it is still about it."""
    return placed.retrieved.is_about and not beside_subject(placed)


def in_opening(placed: Placed) -> float:
    """A document's first sentence tells the main facts about its topic."""
    return placed.retrieved.passage.start == 0 and placed.sentence == 0


def asked_in_sentence(placed: Placed) -> float:
    """The sentence has the question's words."""
    return len(placed.asked & stems(placed.prose[placed.prose.sentences[placed.sentence]])) / max(len(placed.asked), 1)


def asked_before(placed: Placed) -> float:
    """One of them leads up to the object: "born in Tunis"."""
    return _is_asked(placed, placed.prose.tokens_around(placed.stretch, hp.CONTEXT_TOKENS)[0])


def asked_after(placed: Placed) -> float:
    """One of them tells the object from the rest of its list: "Arabic (official), French"."""
    return _is_asked(placed, placed.prose.tokens_around(placed.stretch, hp.CONTEXT_TOKENS)[1])


def whole_name(placed: Placed) -> float:
    """It begins and ends where a name or a value does."""
    return placed.occurrences[0] in placed.dossier.objects


def is_topic(placed: Placed) -> float:
    """A document that names the subject in passing is often about the object: an actor's page lists the films."""
    return bool(Prose(placed.retrieved.passage.heading).find(placed.dossier[placed.occurrences[0]]))


_FEATURES: tuple[Callable[[Placed], float], ...] = (
    *(supported, first_passage, times_named, whole_name),
    *(beside_subject, nearness, about_subject, in_opening, is_topic),
    *(asked_in_sentence, asked_before, asked_after),
)


def _context(placed: Placed) -> dict[str, float]:
    """Each relation has its own turns of phrase, such as "married" and "released on". Names are never learned."""
    features = {}
    for occurrence in placed.occurrences[: hp.MOST_CONTEXTS]:
        prose = placed.dossier.passages[occurrence.passage].prose
        before, after = prose.tokens_around(occurrence.stretch, hp.CONTEXT_TOKENS)
        for side, tokens in (("before", before), ("after", after)):
            for distance, token in enumerate(tokens):
                if not token[0].isupper():
                    name = f"{side}: {stem(token)}"
                    features[name] = max(features.get(name, 0), hp.CONTEXT_DECAY**distance)
    return features


def _is_asked(placed: Placed, tokens: list[str]) -> bool:
    return not placed.asked.isdisjoint(stems(" ".join(tokens)))


def is_context(name: str) -> bool:
    return name.startswith(("before: ", "after: "))


def gap(first: Stretch, second: Stretch) -> int:
    return max(0, first.start - second.end, second.start - first.end)
