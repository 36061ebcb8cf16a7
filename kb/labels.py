"""Comparing labels."""

import re
import unicodedata
from functools import lru_cache

_APOSTROPHES = re.compile("['’‘ʼʻ`]")


@lru_cache(maxsize=65536)
def fold(label: str) -> str:
    """Without case, accents, apostrophes or punctuation. A label of punctuation alone stays as it is."""
    plain = unicodedata.normalize("NFKD", _APOSTROPHES.sub("", label.casefold()))
    if not plain.isascii():
        # Only Latin accents go: in other scripts, marks tell words apart.
        plain = re.sub("[\u0300-\u036f]", "", plain)
    spaced = "".join(" " if unicodedata.category(character)[0] in "PSZ" else character for character in plain)
    return " ".join(spaced.split()) or label.strip()


def label_key(label: str) -> str:
    """Equal for two spellings of one name. Unlike `fold`, it keeps C, C++ and C# apart."""
    return fold(label).removeprefix("the ") + "".join(re.findall(r"(?<=\w)[+#]+(?!\w)", label))
