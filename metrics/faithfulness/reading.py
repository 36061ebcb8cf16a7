"""A question as a row of words, in which each of the form's names is one word."""

import calendar
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...kb.labels import fold
from ...kb.verbalize.descriptions import Mention, Things
from ...kb.verbalize.english import stem

_WORD = re.compile(
    r"(?P<number>(?:(?<![\w)])[-−])?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)(?:st|nd|rd|th)?(?!\w)"
    r"|['’]s\b|(?<=s)['’](?= )|\w+n['’]t\b|\w+[#+]*|[^\w\s]",
    re.I,
)
_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?(?:T00:00(?::00)?Z?)?(?:[-+]\d\d:\d\d)?")
_MINUS = re.compile(r"\b(?:minus|negative) (?=\d)", re.I)
POSSESSIVE = "'s"


@dataclass(frozen=True)
class Word:
    """A word in lower case. A name of the form's has no text, and says which `mentions` it stands for."""

    text: str
    written: str = ""
    number: float | None = None
    mentions: tuple[Mention, ...] = ()

    @property
    def stem(self) -> str:
        return stem(self.text) if self.text[:1].isalpha() else self.text


@dataclass(frozen=True)
class Reading:
    words: list[Word]
    missing: list[Mention]

    def text(self, at: int) -> str:
        """Nothing, past either end."""
        return self.words[at].text if 0 <= at < len(self.words) else ""

    def has_any(self, texts: Collection[str]) -> bool:
        return any(word.text in texts for word in self.words)

    def is_name(self, at: int) -> bool:
        return 0 <= at < len(self.words) and bool(self.words[at].mentions)

    def places(self, things: Things) -> list[int]:
        """Where the names in a set's description stand."""
        mentions = {id(mention) for each in things.walk() for mention in each.mentions}
        return [at for at, word in enumerate(self.words) if not mentions.isdisjoint(map(id, word.mentions))]


def required_mentions(asked: Things) -> list[Mention]:
    """The names and literals that a question must state. A boolean and "now" are said in other ways."""
    unsaid = [link.other for link in asked.all_links if link.truth is not None]
    sets = (things for things in asked.walk() if things not in unsaid)
    return [mention for things in sets for mention in things.mentions if mention.value.upper() != "NOW"]


def read(question: str, asked: Things) -> Reading:
    words = list(_split(_MINUS.sub("-", question)))
    missing = []
    for mention in sorted(required_mentions(asked), key=lambda mention: -len(mention.name)):
        span = next(filter(None, (_find(words, spelling) for spelling in _spellings(mention))), None)
        twin = next((at for at, word in enumerate(words) if mention in word.mentions), None)
        if span:
            words[span] = [Word("", mentions=(mention,))]
        elif twin is not None:
            words[twin] = Word("", mentions=(*words[twin].mentions, mention))
        else:
            missing.append(mention)
    return Reading([word for word in words if not _is_mark(word) or word.text in (",", POSSESSIVE)], missing)


@lru_cache(maxsize=16384)
def _split(text: str) -> tuple[Word, ...]:
    words = []
    for found in _WORD.finditer(text):
        if found["number"]:
            number = float(found["number"].replace(",", "").replace("−", "-"))
            words.append(Word(found["number"], found[0], number))
        elif found[0].lower() in ("'s", "’s", "'", "’") and text[found.start() - 1 : found.start() + 2] != " ' ":
            follows_wh = bool(words) and words[-1].text in ("what", "who", "where", "when", "that")
            words.append(Word("is" if follows_wh and len(found[0]) > 1 else POSSESSIVE, found[0]))
        else:
            signs = found[0][len(found[0].rstrip("#+")) :]
            words.append(Word(fold(found[0].removesuffix(signs)) + signs, found[0]))
    return tuple(words)


def _spellings(mention: Mention) -> Iterator[str]:
    yield mention.name
    if mention.value:
        yield mention.value
    date = _DATE.fullmatch(mention.value)
    if date:
        year, month, day = date.groups("")
        for name in (calendar.month_name[int(month)], calendar.month_abbr[int(month)]):
            yield f"{name} {day} {year}"
            yield f"{day} {name} {year}"
        yield f"{year}-{month}-{day}"
        if int(day or 0) > 12 or day == month:
            yield f"{month}/{day}/{year}"


def _find(words: Sequence[Word], name: str) -> slice | None:
    """Where the name stands, whatever its punctuation. Of several places, one in its own letter case wins."""
    parts = _split(name)
    is_punctuation = all(map(_is_mark, parts))
    wanted = [word for word in parts if is_punctuation or not _is_mark(word)]
    places = [at for at, word in enumerate(words) if is_punctuation or not _is_mark(word)]
    found = []
    for start in range(len(places) - len(wanted) + 1) if wanted else ():
        run = places[start : start + len(wanted)]
        if all(_is_same(words[at], word) for at, word in zip(run, wanted, strict=True)):
            is_exact = all(words[at].written == word.written for at, word in zip(run, wanted, strict=True))
            # A name such as "McDonald's" takes its own ending.
            end = run[-1] + 1 + (parts[-1].text == POSSESSIVE and words[run[-1] + 1 :][:1] == [parts[-1]])
            found.append((is_exact, start, slice(run[0], end)))
    return max(found, key=lambda place: place[:2])[2] if found else None


def _is_same(first: Word, second: Word) -> bool:
    if first.number is not None:
        return first.number == second.number
    return first.text == second.text and not first.mentions


def _is_mark(word: Word) -> bool:
    return not word.mentions and (word.text == POSSESSIVE or not any(map(str.isalnum, word.text)))
