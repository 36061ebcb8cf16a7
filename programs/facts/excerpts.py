"""The part of the passages that a language model is shown."""

from collections.abc import Sequence

from ...kb.verbalize.english import stems
from . import hyperparameters as hp
from .retrieve import Retrieved

# No model's special tokens, and no example's answer, can be spelt without these.
_DEFUSED = str.maketrans("<>[]", "‹›()")


def excerpt(passages: Sequence[Retrieved], question: str) -> str:
    """The same for all of a relation's prompts, so that they share its computation."""
    return " … ".join(_excerpt(each, stems(question)) for each in passages).translate(_DEFUSED)


def _excerpt(retrieved: Retrieved, asked: set[str]) -> str:
    prose = retrieved.prose
    naming = {prose.sentence_at(mention.start) for mention in retrieved.mentions}

    def relevance(at: int) -> tuple[bool, int, bool]:
        return at == min(naming, default=None), len(asked & stems(prose[prose.sentences[at]])), at in naming

    nearest = min(naming, default=0)
    by_distance = sorted(range(len(prose.sentences)), key=lambda at: abs(at - nearest - 0.25))
    kept: dict[int, str] = {}
    for at in sorted(by_distance, key=relevance, reverse=True):
        sentence = prose[prose.sentences[at]]
        if not kept or sum(map(len, kept.values())) + len(sentence) <= hp.EXCERPT_CHARACTERS:
            kept[at] = sentence[: 2 * hp.EXCERPT_CHARACTERS]
    text = " ".join(kept[at] for at in sorted(kept))
    return text if naming else f"{retrieved.passage.heading}: {text}"
