"""The words of vocabulary.toml, ready for lookup."""

import re
import tomllib
from functools import cache, cached_property
from pathlib import Path

from ...kb.labels import fold, label_key
from ...kb.numerals import is_unspaced

_DATA = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))


class Words:
    """Words and phrases. `text in words` asks whether the whole text is one of them."""

    def __init__(self, entries: str) -> None:
        self.written = [" ".join(entry.split()) for entry in entries.split(",")]
        self._folded = frozenset(map(fold, self.written))

    def __contains__(self, text: str) -> bool:
        return fold(text) in self._folded

    def occur_in(self, text: str) -> bool:
        spaced = f" {fold(text)} "
        return any(needle in spaced for needle in self._needles)

    @cached_property
    def pattern(self) -> str:
        return "|".join(map(re.escape, self.written))

    @cached_property
    def _needles(self) -> list[str]:
        return [fold(entry) if is_unspaced(entry) else f" {fold(entry)} " for entry in self.written]


NONE = Words(_DATA["labels"]["none"])
UNKNOWN = Words(_DATA["labels"]["unknown"])
EITHER = Words(_DATA["labels"]["either"])
FILLERS = Words(_DATA["labels"]["fillers"])
DENIALS = Words(_DATA["words"]["denials"])
PADDING = Words(_DATA["labels"]["padding"])
LONE_NONE = Words(_DATA["labels"]["lone_none"])
REMARK_WORDS = Words(_DATA["labels"]["remark_words"])
AUXILIARIES = Words(_DATA["words"]["auxiliaries"])
REFUSAL = Words(_DATA["phrases"]["refusal"])
DOUBT = Words(_DATA["phrases"]["doubt"])
SAYS_NONE = Words(_DATA["phrases"]["none"])
CORRECTION = Words(_DATA["phrases"]["correction"])
COURTESY = Words(_DATA["phrases"]["courtesy"])
ANSWER = Words(_DATA["words"]["answer"])
QUESTION = Words(_DATA["words"]["question"])
KEYS = Words(_DATA["words"]["keys"])
PARTICLES = Words(_DATA["words"]["particles"])
CONJUNCTIONS = Words(_DATA["words"]["conjunctions"])
ENDINGS = Words(_DATA["words"]["endings"])
ROLES = Words(_DATA["words"]["roles"])
CHATTER = Words(_DATA["words"]["chatter"])
DATING = Words(_DATA["words"]["dating"])
DATE_LEADS = Words(_DATA["words"]["date_leads"])
INEXACT = Words(_DATA["words"]["inexact"])
SURVEYS = Words(_DATA["words"]["surveys"])
POSSESSION = Words(_DATA["words"]["possession"])
GRAMMAR = Words(_DATA["words"]["grammar"])
INTRODUCTION = Words(_DATA["phrases"]["introduction"])
PARTIAL = Words(_DATA["phrases"]["partial"])
ASIDE_KEYS = Words(_DATA["words"]["aside_keys"])
DATE_KEYS = Words(_DATA["words"]["date_keys"])
REASONING_KEYS = Words(_DATA["words"]["reasoning_keys"])
MONTHS = Words(_DATA["words"]["months"])
PRONOUNS = Words(_DATA["words"]["pronouns"])
LEADS: dict[str, list[str]] = _DATA["leads"]
LINKS = {word: language for language, words in _DATA["links"].items() for word in Words(words).written}


def sentences(text: str) -> list[str]:
    """An initial or a short abbreviation, as in "St. Louis", ends no sentence."""
    parts = re.split(r"(?<=[.!?])(?<!\b\w\.)(?<!\b[A-Z][a-z]\.) +(?=[^a-z\d])|(?<=。)|\n", text)
    return [part.strip() for part in parts if part.strip()]


def casts_doubt(text: str) -> bool:
    """Whether the text around an answer denies it, hedges it, or says that it is only a part."""
    said = [each for each in sentences(text) if not COURTESY.occur_in(each) or REFUSAL.occur_in(each)]
    marks = ("?", "？", "...", "…")
    return any(DOUBT.occur_in(each) or REFUSAL.occur_in(each) or any(map(each.count, marks)) for each in said)


def is_place(name: str) -> bool:
    """Whether this is a country, or a region that addresses name."""
    return label_key(name) in _places()


def is_language(name: str) -> bool:
    return label_key(name) in _cldr_names("languages")


def parts_of_speech(word: str) -> set[str]:
    """Empty unless this is a common English word."""
    from lemminflect import getAllLemmas

    return set(getAllLemmas(word.lower()))


@cache
def _places() -> set[str]:
    return _cldr_names("territories") | set(map(label_key, Words(_DATA["places"]["names"]).written))


@cache
def _cldr_names(kind: str) -> set[str]:
    from babel import Locale

    locales = map(Locale.parse, Words(_DATA["places"]["languages"]).written)
    return {label_key(name) for locale in locales for name in getattr(locale, kind).values()}
