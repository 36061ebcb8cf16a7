"""The words of `vocabulary.toml` and `synonyms.toml`, which say what each list is for."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Prefix

from ...kb.verbalize.english import stem, verb_forms
from ...kb.verbalize.words import FUNCTION_WORDS, PREPOSITIONS, word_set


@cache
def _tables(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


FRAMING = FUNCTION_WORDS | word_set(_tables("vocabulary")["framing"])
MEASURING = word_set(_tables("vocabulary")["measuring"])
QUANTIFIERS = word_set(_tables("vocabulary")["quantifiers"])
NEGATIONS = word_set(_tables("vocabulary")["negations"])
SPELT_OUT: dict[str, list[str]] = {name: text.split() for name, text in _tables("vocabulary")["spelt_out"].items()}
BE = word_set("is are was were be been being")
HAVE = word_set("has have had having with whose")
DETERMINERS = word_set("a an the its their his her this that")
WH = word_set("what which who whom many")
GLUE = PREPOSITIONS | {"a", "an", "the"}
SHARING = word_set("same share shares shared sharing also other both another too common")
_FAMILY_ROOT = 6


def may_be_verb(word: str) -> bool:
    """Whether it can be an inflected verb. Most nouns can be a bare one."""
    return bool(verb_forms(word) - {"VB"})


@cache
def vague_stems() -> frozenset[str]:
    return frozenset(map(stem, _tables("vocabulary")["vague"].split()))


@lru_cache(maxsize=65536)
def may_stand_for(said: str, wanted: str) -> bool:
    """Of two stems: the same, synonyms, or of one family, as "allergic" and "allergy" are."""
    shared = Prefix.similarity(said, wanted)
    is_kin = shared >= _FAMILY_ROOT and shared >= min(len(said), len(wanted)) - 2
    return is_interchangeable(said, wanted) or is_kin or said in _related().get(wanted, ())


def is_interchangeable(said: str, wanted: str) -> bool:
    """Whether the one stem means the other, with its arguments the same way round."""
    return said == wanted or said in _interchangeable().get(wanted, ())


@cache
def _interchangeable() -> dict[str, set[str]]:
    groups = _tables("synonyms")["interchangeable"]
    return _by_stem([*zip(groups, groups, strict=True), *_tables("vocabulary")["broader"]])


@cache
def _related() -> dict[str, set[str]]:
    return _by_stem((group, group) for group in _tables("synonyms")["related"])


def _by_stem(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for words, others in pairs:
        for word in words.split():
            found[stem(word)].update(map(stem, others.split()))
    return found
