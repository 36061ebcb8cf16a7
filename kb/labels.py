"""Comparing labels."""

import re
import unicodedata
from functools import lru_cache

_APOSTROPHES = re.compile("['’‘ʼʻ`]")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_SUPERSCRIPT = re.compile("[⁰¹²³⁴-⁹⁺⁻ⁿ]+")
_INITIALS = re.compile(r"\b[^\W\d](?:\. ?[^\W\d]\b)+")
# A sign ends a word (C#, A-, A*), begins a number (-40), or stands inside one (1.5, 1/5).
_PUNCTUATION = re.compile(r"(?P<sign>(?<=\w)[-#*%]+(?!\S)|(?<!\S)-(?=\d)|(?<=\d)[./](?=\d))|[\W_]")
_VARIANTS = str.maketrans(
    {"&": " and ", "−": "-", "–": "-", "♯": "#", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
    | dict.fromkeys("™®©´\u00ad\u200b\u200e\u200f\ufeff", "")
)


class _Separators(dict[int, int]):
    """For `str.translate`: characters of these Unicode categories become a space."""

    def __init__(self, categories: str) -> None:
        self._categories = categories

    def __missing__(self, code: int) -> int:
        return self.setdefault(code, ord(" ") if unicodedata.category(chr(code))[0] in self._categories else code)


_SEPARATORS = _Separators("PSZ")
_KEY_SEPARATORS = _Separators("PZ")


@lru_cache(maxsize=65536)
def fold(label: str) -> str:
    """Without case, accents, apostrophes or punctuation. A label of punctuation alone stays as it is."""
    plain = unicodedata.normalize("NFKD", _APOSTROPHES.sub("", label.casefold()))
    if not plain.isascii():
        plain = re.sub("[\u0300-\u036f]", "", plain)
    return " ".join(plain.translate(_SEPARATORS).split()) or label.strip()


@lru_cache(maxsize=65536)
def label_key(label: str) -> str:
    """Equal for two spellings of one name, and for nothing else.

    `fold` is a benchmark's rule for scoring, and joins too much for identity: C and C#, A+ and A-, мой and мои.
    """
    plain = _APOSTROPHES.sub("", label.translate(_VARIANTS))
    if not plain.isascii():
        # H₂O is written H2O too, but 10² is never 102.
        plain = unicodedata.normalize("NFKD", _SUPERSCRIPT.sub(r"^\g<0>", plain))
    plain = _LATIN_ACCENTS.sub("", plain.casefold().translate(_VARIANTS))
    plain = _INITIALS.sub(lambda found: "".join(filter(str.isalpha, found[0])) + " ", plain)
    spaced = _PUNCTUATION.sub(lambda found: found["sign"] or found[0].translate(_KEY_SEPARATORS), plain)
    key = unicodedata.normalize("NFC", " ".join(spaced.split()))
    return key.removeprefix("the ") or label.strip()


def find_phrase(text: str, phrase: str) -> tuple[int, int] | None:
    """Where the phrase first stands as whole words, in any letter case. No pattern is compiled, as names are many."""
    # Lowering the dotted capital I would add a character, and shift the positions.
    text, phrase = (each.replace("İ", "I").lower() for each in (text, phrase))
    start = text.find(phrase) if phrase else -1
    while start >= 0:
        end = start + len(phrase)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            return start, end
        start = text.find(phrase, start + 1)
    return None
