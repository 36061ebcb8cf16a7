"""The words by which text is indexed and found."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0652\u05b0-\u05bd\ufe00-\ufe0f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Thai, Lao, Khmer, kana, Han and Hangul put no space after a name, so each character counts as a word.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)
_REMARK = re.compile(r"(?<=\S)\s*[(（][^()（）]*[)）]\s*$")
_ARTICLE = re.compile(r"^\s*the\s+", re.IGNORECASE)
_AFTER_NAME = re.compile(r"\s[-–—|·>]\s|[:,]\s")


class _Folding(dict[int, str]):
    """For `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _folded(chr(code)))


def _folded(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf" and character != "\u200b":
        return ""
    if category[0] not in "LMN" or character in "ʼʻ¹²³⁰⁴⁵⁶⁷⁸⁹":
        return " "
    if _UNSPACED.match(character):
        return f" {unicodedata.normalize('NFKC', character)} "
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", character).casefold()).translate(_PLAIN_LETTERS)
    return "".join(part if unicodedata.category(part)[0] in "LMN" else " " for part in plain)


_FOLDING = _Folding()


def spaced(text: str) -> str:
    """Without case and accents, and with spaces for all that is not a letter or a digit."""
    return unicodedata.normalize("NFC", text).translate(_FOLDING)


def words(text: str) -> list[str]:
    return spaced(text).split()


def spellings(subject: str) -> list[str]:
    """The subject, and then without a trailing remark or a leading "The"."""
    bare = _REMARK.sub("", subject)
    found = (subject, _ARTICLE.sub("", subject), bare, _ARTICLE.sub("", bare))
    return [spelling for spelling in dict.fromkeys(found) if words(spelling)]


def name_key(name: str) -> str:
    """A whole name as one word."""
    return "".join(words(_ARTICLE.sub("", name)))


def title_keys(title: str) -> set[str]:
    """The names that a title may stand for: "Sudan (country) - Atlas" is about Sudan."""
    opening = _AFTER_NAME.split(title, maxsplit=1)[0]
    return {name_key(name) for name in {title, opening, _REMARK.sub("", title), _REMARK.sub("", opening)}}
