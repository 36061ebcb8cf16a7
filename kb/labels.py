"""Comparing labels."""

import re
import unicodedata
from functools import lru_cache

_APOSTROPHES = re.compile("['’‘ʼʻ`]")


class _Separators(dict[int, int]):
    """For `str.translate`: punctuation, symbols and spaces become a space."""

    def __missing__(self, code: int) -> int:
        return self.setdefault(code, ord(" ") if unicodedata.category(chr(code))[0] in "PSZ" else code)


_SEPARATORS = _Separators()


@lru_cache(maxsize=65536)
def fold(label: str) -> str:
    """Without case, accents, apostrophes or punctuation. A label of punctuation alone stays as it is."""
    plain = unicodedata.normalize("NFKD", _APOSTROPHES.sub("", label.casefold()))
    if not plain.isascii():
        # Only Latin accents go: in other scripts, marks tell words apart.
        plain = re.sub("[\u0300-\u036f]", "", plain)
    return " ".join(plain.translate(_SEPARATORS).split()) or label.strip()


@lru_cache(maxsize=65536)
def label_key(label: str) -> str:
    """Equal for two spellings of one name. Unlike `fold`, it keeps C, C++ and C# apart."""
    return fold(label).removeprefix("the ") + "".join(re.findall(r"(?<=\w)[+#]+(?!\w)", label))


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
