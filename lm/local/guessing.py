"""Guessing how a reply goes on, so that one pass can confirm several tokens. A guess never changes the reply."""

from .decoding import Generation

_LONGEST_MATCH = 4


def guess(generation: Generation, room: int) -> list[int]:
    """The caller's prediction to begin with. After that, up to `room` tokens that followed the same words before."""
    left = generation.job.max_tokens - len(generation.tokens) - 1
    if not generation.tokens and generation.predicted:
        return generation.predicted[:left]
    if min(room, left) < 1:
        return []
    # As characters, tokens can be searched at the speed of `str`.
    text = "".join(map(chr, [*generation.prompt, *generation.tokens]))
    for length in range(_LONGEST_MATCH, 0, -1):
        found = text.rfind(text[-length:], 0, -1)
        if found >= 0:
            # A longer match is likelier to go on.
            following = text[found + length :][: min(room, left, 2 * length)]
            return list(map(ord, following))
    return []
