"""Texts, such as mottos and titles, in a reply that is no JSON. A text may hold commas and be a sentence."""

import re

from .listed import Doubtful, meaning
from .vocabulary import AUXILIARIES, CHATTER, PARTIAL, casts_doubt, sentences

_QUOTED = re.compile(r'(?P<lead>[^"“„«]*)["“„«](?P<text>[^"“”«»]+)["”“»]\.?')
_BULLET = re.compile(r"(?:[-•]|\d\d?[.)]) ")


def texts_in_prose(reply: str) -> list[str]:
    """One text, or one for each bullet."""
    lines = [line.strip() for line in reply.replace("**", "").splitlines() if line.strip()]
    lines = [re.sub(r"^\* ", "- ", line) for line in lines]
    if len(lines) > 1 and not all(map(_BULLET.match, lines)):
        raise Doubtful
    return [_text(_without_bullet(line)) for line in lines]


def _without_bullet(line: str) -> str:
    bullet = _BULLET.match(line)
    return line[bullet.end() :] if bullet else line


def _text(line: str) -> str:
    quoted = _QUOTED.fullmatch(line)
    if quoted and _presents(quoted["lead"].strip()):
        return quoted["text"]
    # Without quotes, nothing tells a text that is a sentence from a sentence about the text.
    is_sentence = AUXILIARIES.occur_in(line) or line.split()[0] in CHATTER or len(sentences(line)) > 1
    if is_sentence or meaning(line) != "object" or casts_doubt(line) or re.search(r'["“”«»:()]', line):
        raise Doubtful
    return line


def _presents(lead: str) -> bool:
    if casts_doubt(lead) or PARTIAL.occur_in(lead):
        return False
    return not lead or lead.endswith(":") or lead.split()[-1] in AUXILIARIES
