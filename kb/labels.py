"""Comparing labels and numbers."""

import re
import unicodedata
from functools import lru_cache

_APOSTROPHES = re.compile("['’‘ʼʻ`]")
_NUMBER = re.compile(r"(?:(?<![\w])-)?(?:\d{1,3}(?:[, \u00a0\u202f]\d{3})+(?!\d)|\d+)(?:\.\d+)?")
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_NUMBER_WORDS = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
)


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


def read_number(text: str) -> float | None:
    """The first number in a text, such as 12,500 in "about 12,500 seats"."""
    if found := _NUMBER.search(text):
        scale = _SCALES.get(next(iter(text[found.end() :].lower().split()), ""), 1)
        return float(re.sub(r"[^\d.-]", "", found[0][:30])) * scale
    return next((float(_NUMBER_WORDS.index(word)) for word in fold(text).split() if word in _NUMBER_WORDS), None)


def write_number(value: float) -> str:
    return f"{value:.6f}".rstrip("0").removesuffix(".")


def within(value: float, target: float, tolerance: float) -> bool:
    return abs(value - target) <= tolerance * abs(target) + 1e-9
