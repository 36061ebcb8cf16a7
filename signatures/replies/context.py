"""Whether the text around a list lets it stand as the whole answer. Text that is not understood does not."""

from .vocabulary import (
    AUXILIARIES,
    CHATTER,
    COURTESY,
    INTRODUCTION,
    PARTIAL,
    PARTICLES,
    PRONOUNS,
    casts_doubt,
    parts_of_speech,
    sentences,
)


def introduces(text: str) -> bool:
    """Whether this presents the list after it, rather than a sample or some advice."""
    words = text.strip("#*:： ").split()
    if casts_doubt(text) or PARTIAL.occur_in(text):
        return False
    return len(words) <= 1 or INTRODUCTION.occur_in(text) or all(map(parts_of_speech, words))


def is_aside(text: str, listed: str = "") -> bool:
    """Whether this, after an answer, takes nothing back and names nothing that is not listed."""
    return not casts_doubt(text) and all(_is_plain_remark(each, listed) for each in sentences(text))


def _is_plain_remark(sentence: str, listed: str) -> bool:
    if COURTESY.occur_in(sentence):
        return True
    first, *others = (word.strip("*.,:;!()\"'") for word in sentence.split())
    begins_plainly = first in CHATTER or first in PARTICLES or first in listed or bool(parts_of_speech(first))
    names_more = any(word[:1].isupper() and word not in listed for word in others)
    return begins_plainly and not names_more and (first in PRONOUNS or AUXILIARIES.occur_in(sentence))
