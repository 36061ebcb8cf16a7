"""English words: their parts of speech, inflections and stems."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any, Literal

from Stemmer import Stemmer

from . import words
from .words import FUNCTION_WORDS, PLURALS, PREPOSITIONS

VerbForm = Literal["VB", "VBZ", "VBD", "VBN", "VBG"]
"""Penn Treebank's tags: write, writes, wrote, written, writing."""

_SINGULARS = {many: one for one, many in PLURALS.items()}
_PLURALS_OF_BE = {"is": "are", "was": "were"}
# The dictionary has these as participles too, but a label means the noun or the present.
_RARELY_PARTICIPLES = words.word_set("bed bit cast cost cut fit ground hit lead put shot spread wound")
_VOWEL_SOUND = re.compile(
    r"(?!uni[^nm]|us[eau]|uti|eu|one\b|U[A-Z])([aeiouAEIOU]|hono|hour|heir|[FHLMNRSX][A-Z]{0,2}\b)"
)


def _dictionary() -> Any:
    # It brings numpy, which commands that word nothing should not wait for.
    import lemminflect

    return lemminflect


@lru_cache(maxsize=65536)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By each part of speech that the word can be, its dictionary forms."""
    return _dictionary().getAllLemmas(word)


@lru_cache(maxsize=65536)
def verb_forms(word: str) -> frozenset[VerbForm]:
    """Which forms of a verb the word can be. It may be a noun too."""
    if "-" in word:
        return verb_forms(word.rpartition("-")[2])
    if not lemmas(word):
        # A coined verb, such as "modded" or "phosphorylates".
        if re.fullmatch(r"[a-z]{4,}(at|iz|is|ifi|yz)es", word):
            return frozenset(["VBZ"])
        return frozenset(("VBD", "VBN") if re.fullmatch(r"[a-z]{3,}[^e]ed", word) else ())
    found = set()
    for verb in lemmas(word).get("VERB", ()):
        spellings = _dictionary().getAllInflections(verb, "VERB")
        spellings.setdefault("VBN", spellings.get("VBD", ()))
        found |= {form for form, spelt in spellings.items() if word in spelt and form != "VBP"}
    if "VBD" in found and word.endswith("ed"):
        found.add("VBN")
    return frozenset(found)


def is_participle(word: str) -> bool:
    return "VBN" in verb_forms(word) and word not in _RARELY_PARTICIPLES


def is_noun(word: str) -> bool:
    """Whether it can be one. A word that the dictionary lacks is most likely a noun."""
    if word in PREPOSITIONS or word in words.PARTICLES:
        return False
    if "-" in word:
        return not is_participle(word)
    return "NOUN" in lemmas(word) or not (lemmas(word) or verb_forms(word))


def is_adjective(word: str) -> bool:
    """Whether it is one first of all."""
    looks_like_one = word.endswith(("al", "ant", "ent", "ic", "ive")) and word not in words.PEOPLE
    is_listed = "ADJ" in lemmas(word) and (looks_like_one or not is_noun(word))
    return word in words.ADJECTIVES or is_listed or (word.endswith(("able", "ible")) and len(word) > 5)


def is_adverb(word: str) -> bool:
    return word in ("also", "first", "last", "later") or (word.endswith("ly") and set(lemmas(word)) == {"ADV"})


@lru_cache(maxsize=16384)
def infinitive(verb: str) -> str:
    prefix, hyphen, last = verb.rpartition("-")
    return prefix + hyphen + _commonest(_dictionary().getLemma(last, "VERB"), last)


@lru_cache(maxsize=16384)
def conjugate(verb: str, form: VerbForm) -> str:
    if form == "VB":
        return infinitive(verb)
    if form in verb_forms(verb):
        return verb
    prefix, hyphen, last = verb.rpartition("-")
    return prefix + hyphen + _commonest(_dictionary().getInflection(infinitive(last), form), last)


def plural_verb(verb: str) -> str:
    """The verb for a plural subject, in the same tense: "have", "apply", "were", "created"."""
    if verb in _PLURALS_OF_BE:
        return _PLURALS_OF_BE[verb]
    return infinitive(verb) if verb.endswith("s") else verb


@lru_cache(maxsize=16384)
def _around_head(noun: str) -> tuple[str, str, str]:
    """The text before a noun phrase's head, the head, and the rest: "unit" heads "SI unit of mass" and "sub-unit"."""
    parts = noun.split()
    end = 1
    while end < len(parts) and not _follows_head(parts, end):
        end += 1
    before, last = re.split(r"(?=[^ -]*$)", " ".join(parts[:end]), maxsplit=1)
    return before, last, "".join(f" {word}" for word in parts[end:])


def _follows_head(parts: list[str], at: int) -> bool:
    word = parts[at]
    if word in PREPOSITIONS or word in ("or", "being", "per", "that") or word.startswith("("):
        return True
    ends_phrase = at + 1 == len(parts) or parts[at + 1] in PREPOSITIONS
    return ends_phrase and is_participle(word) and not is_noun(word)


def head(noun: str) -> str:
    """The word that says what a noun phrase is, in the singular: "unit" for "SI units of mass"."""
    return _singular_word(_around_head(noun)[1]) if noun else ""


def is_among(noun: str, nouns: Collection[str]) -> bool:
    """Whether a noun phrase is one of these, or a kind of one: a "sales manager" is a "manager"."""
    one = singular(noun)
    return head(noun) in nouns or one in nouns or " ".join(one.split()[-2:]) in nouns


def is_person(noun: str) -> bool:
    """Whether one asks for it with "who"."""
    return is_among(noun, words.PEOPLE) or head(noun) in words.DOERS


@lru_cache(maxsize=16384)
def plural(noun: str) -> str:
    """A noun phrase in the plural, whichever number it has: "units of mass"."""
    if " or " in noun and " of " not in noun:
        return " or ".join(map(plural, noun.split(" or ")))
    before, word, after = _around_head(singular(noun))
    return before + _plural_word(word) + after


@lru_cache(maxsize=16384)
def singular(noun: str) -> str:
    """A noun phrase in the singular, whichever number it has: "language spoken"."""
    before, word, after = _around_head(noun)
    return before + _singular_word(word) + after


def _plural_word(word: str) -> str:
    if word in PLURALS:
        return PLURALS[word]
    if not word.islower():
        # An abbreviation or a number: "APIs", "747s".
        return word if word.endswith("s") else word + "s"
    return _commonest(_dictionary().getInflection(word, "NNS"), word)


@lru_cache(maxsize=65536)
def _singular_word(word: str) -> str:
    if word in _SINGULARS:
        return _SINGULARS[word]
    if not word.islower():
        return word[:-1] if re.fullmatch("[A-Z]{2,}s", word) else word
    if "NOUN" in lemmas(word):
        return lemmas(word)["NOUN"][0]
    # The library's guess at an unknown word would also cut "-ed" off, and the "s" off "ios".
    if word.endswith("s") and not word.endswith(("is", "us")) and len(word) > 3:
        return _commonest(_dictionary().getLemma(word, "NOUN"), word)
    return word


def _commonest(spellings: tuple[str, ...], default: str) -> str:
    return spellings[0] if spellings else default


def is_plural(noun: str) -> bool:
    return singular(noun) != noun


def indefinite(noun: str, *, is_amount: bool = False) -> str:
    """As in "an area", "floors" and "insurance". An amount is countable: "a power of 5"."""
    if is_plural(noun) or (noun.lower() in words.MASS_NOUNS and not (is_amount and noun in words.AMOUNTS)):
        return noun
    return f"{'an' if _VOWEL_SOUND.match(noun) else 'a'} {noun}"


def countable(noun: str) -> str:
    """As in "hardware item", for a noun that has no plural to count by."""
    return f"{noun} item" if head(noun) in words.MASS_NOUNS and " of " not in noun else noun


def with_article(name: str) -> str:
    """As in "the Nobel Prize in Physics" and "Oslo"."""
    parts = name.lower().split()
    if len(parts) < 2 or parts[0] in ("the", "a", "an") or name[0].islower() or "'s " in name or ":" in name:
        return name
    for word, following in zip(parts, [*parts[1:], ""], strict=True):
        if following in ("of", "in", "for", ""):
            is_definite = word in words.DEFINITE_NAMES and (following or word not in words.DEFINITE_ONLY_BEFORE_OF)
            return f"the {name}" if is_definite else name
    return name


def stems(text: str) -> set[str]:
    """The stems of a text's content words, by which "designer" and "designed" are alike."""
    return {stem(word) for word in re.findall(r"\w+", text.lower()) if word not in FUNCTION_WORDS}


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    if not word.endswith("s"):
        # Snowball knows no irregular forms, such as "children" and "wrote".
        is_inflected_verb = not is_noun(word) and verb_forms(word) and "VB" not in verb_forms(word)
        word = infinitive(word) if is_inflected_verb else _singular_word(word)
    # Threads cannot share a stemmer, and making one is cheap.
    stemmer = Stemmer("english")
    found = stemmer.stemWord(word)
    if found.endswith(("er", "or")):
        # Snowball leaves the ending on a short name for a doer, which would part "director" from "directed".
        doing = re.sub("i$", "y", found[:-2]) + "ing"
        if "VERB" in lemmas(doing):
            return stemmer.stemWord(doing)
    return found


def tokens(text: str) -> list[str]:
    """Lower-case words, with each punctuation mark split off."""
    return re.findall(r"\w+|[^\w\s]", text.lower())
