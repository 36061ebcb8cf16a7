"""Finding sentences, phrases and names in running text, by their offsets."""

import bisect
import re
import unicodedata
from functools import cached_property
from typing import NamedTuple

from .numerals import is_unspaced
from .verbalize.english import is_person, lemmas
from .verbalize.words import DESIGNATORS, FUNCTION_WORDS

_WORD = re.compile(r"\w+(?:[-'’&+]\w+)*\+*")
# A full stop after a short capitalised word or a single letter is an abbreviation's: "St. Louis", "John F. Kennedy".
_SENTENCE_END = re.compile(
    r"""(?:(?<!\b[A-Za-z])(?<!\b[A-Z][a-z])\.|[!?])["”’')\]]*\s+(?=[^a-z\s])|[。！？]\s*|\n\s*(?=[-*•|#\n])"""
)
_NAME_LINKS = frozenset(
    [
        "of",
        "de",
        "la",
        "le",
        "del",
        "della",
        "di",
        "da",
        "du",
        "van",
        "von",
        "der",
        "den",
        "ten",
        "bin",
        "al",
        "el",
        "y",
    ]
)
_WORD_BEFORE = re.compile(r"(\w+)[ -]\Z")
_WORD_AFTER = re.compile(r"[ -](\w+)")
_LONGEST_WORD = 30
_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*%?|[^\w\s]")


class Stretch(NamedTuple):
    start: int
    end: int

    def overlap(self, other: Stretch) -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))


class _Plain(dict[int, str]):
    """For `str.translate`: one character for each, so that offsets hold, without case or accent."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        base = unicodedata.normalize("NFD", character.lower())[0]
        if character.isspace() or unicodedata.category(character) == "Pd":
            base = " "
        elif not base.isascii():
            base = character.lower()[0]
        return self.setdefault(code, base)


_PLAIN = _Plain({ord("’"): "'", ord("‘"): "'", ord("“"): '"', ord("”"): '"'})


class Prose:
    """A text, and what has been found in it so far."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._plain = text.translate(_PLAIN)

    def __getitem__(self, stretch: Stretch) -> str:
        return self.text[stretch.start : stretch.end]

    def find(self, phrase: str) -> list[Stretch]:
        """Wherever the phrase stands as whole words, whatever its case, accents and spacing."""
        words = unicodedata.normalize("NFC", phrase).translate(_PLAIN).split()
        found = []
        start = self._plain.find(words[0]) if words else -1
        while start >= 0:
            end = self._end_of(words, start)
            if end and self._is_boundary(start) and self._is_boundary(end):
                found.append(Stretch(start, end))
            start = self._plain.find(words[0], start + 1)
        return found

    def mentions(self, name: str) -> list[Stretch]:
        """Wherever the name stands for itself. "South Sudan" does not mention Sudan, nor "turkey" Turkey."""
        is_proper = name[:1].isupper() and not name.lower().startswith("the ") and not self.text.islower()
        found = [each for each in self.find(name) if not (is_proper and self.text[each.start].islower())]
        return [each for each in found if not self._is_part_of_name(each)]

    @cached_property
    def sentences(self) -> list[Stretch]:
        starts = [0, *(found.end() for found in _SENTENCE_END.finditer(self.text) if found.end() < len(self.text))]
        ends = [*starts[1:], len(self.text)]
        return [
            Stretch(start, start + len(self.text[start:end].rstrip())) for start, end in zip(starts, ends, strict=True)
        ]

    def sentence_at(self, offset: int) -> int:
        return bisect.bisect_right(self.sentences, offset, key=lambda sentence: sentence.start) - 1

    @cached_property
    def names(self) -> list[Stretch]:
        """Runs of capitalised words, with the small words that may stand inside a name."""
        names: list[Stretch] = []
        for word in _WORD.finditer(self.text):
            start, end = word.start(), word.end() - 2 * word[0].endswith(("'s", "’s"))
            if not any(map(str.isupper, word[0][:3])) or self._merely_opens(word[0], start):
                continue
            if names and self._continues(names[-1], start):
                start = names.pop().start
            names.append(Stretch(start, end))
        return names

    def tokens_around(self, stretch: Stretch, count: int) -> tuple[list[str], list[str]]:
        """On either side, the nearest first, up to a comma or "and": words, marks, and "0" for any number."""
        first = self.sentences[self.sentence_at(stretch.start)]
        last = self.sentences[self.sentence_at(stretch.end - 1)]
        before = _TOKEN.findall(self.text, max(first.start, stretch.start - 20 * count), stretch.start)[::-1]
        after = _TOKEN.findall(self.text, stretch.end, min(last.end, stretch.end + 20 * count))
        return _within_clause(before[:count]), _within_clause(after[:count])

    def _is_part_of_name(self, stretch: Stretch) -> bool:
        if not any(map(str.isupper, self[stretch])):
            return False
        before = _WORD_BEFORE.search(self.text, max(0, stretch.start - _LONGEST_WORD), stretch.start)
        after = _WORD_AFTER.match(self.text, stretch.end)
        if after and _may_be_in_name(after[1]):
            return True
        if not before or not _may_be_in_name(before[1]):
            return False
        return not is_person(before[1].lower()) and not self._merely_opens(before[1], before.start())

    def _merely_opens(self, word: str, start: int) -> bool:
        """Whether the word has its capital only from beginning a sentence."""
        kinds = lemmas(word.lower()).keys()
        is_plain = word.lower() in FUNCTION_WORDS or (bool(kinds) and kinds.isdisjoint(("NOUN", "ADJ")))
        return is_plain and self.sentences[self.sentence_at(start)].start == start

    def _continues(self, name: Stretch, start: int) -> bool:
        between = self.text[name.end : start]
        if self.sentence_at(name.start) != self.sentence_at(start) or "\n" in between:
            return False
        return between.strip() in ("", ".", "&") or _NAME_LINKS.issuperset(between.split())

    def _end_of(self, words: list[str], start: int) -> int | None:
        end = start
        for word in words:
            while self._plain[end : end + 1] == " ":
                end += 1
            if not self._plain.startswith(word, end):
                return None
            end += len(word)
        return end

    def _is_boundary(self, at: int) -> bool:
        before, after = self._plain[max(0, at - 1) : at], self._plain[at : at + 1]
        # C is not C# or C++.
        is_inside = before.isalnum() and (after.isalnum() or after in ("#", "+"))
        return not is_inside or is_unspaced(before) or is_unspaced(after)


def _may_be_in_name(word: str) -> bool:
    return word[0].isupper() and word.lower() not in DESIGNATORS and word.lower() not in FUNCTION_WORDS


def _within_clause(tokens: list[str]) -> list[str]:
    end = next((at + 1 for at, token in enumerate(tokens) if token in (",", ";", "and")), len(tokens))
    return ["0" if token[0].isdecimal() else token for token in tokens[:end]]
