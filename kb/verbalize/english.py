"""The little English grammar that wording a form takes."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import lemminflect
from Stemmer import Stemmer


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PREPOSITIONS = word_set(
    "about after against as at before by during for from in into near of on through to under via with within"
)
FUNCTION_WORDS = PREPOSITIONS | word_set(
    "a all also an and any are be been being both can could did do does find give had has have identify is it its "
    "list me name named names one please s tell that the their there these this those was were what whats which "
    "who whom whose you called kind type"
)
_IRREGULAR_PARTICIPLES = word_set(
    "born bought built found given held known led lost made run seen shown sold spoken sung taken used won worn written"
)
_VERBS = word_set(
    "adjoins appears applies belongs borders causes contains covers emulates has have holds includes is occurs "
    "operates orbits owns produces requires runs serves supports treats uses was"
)
_TIME = re.compile(
    r"\b(date|dates|year|day|from|to|start|end|began|ended|founded|opened|closed|released?|introduced|discovered|born|"
    r"died|established|created|built|published|launched|completed|discontinued|announced|designed|first \w+|last \w+)$|"
    r"^date\b"
)
_DEEDS = {"author": "written", "writer": "written", "builder": "built", "maker": "made", "sponsor": "sponsored"} | {
    doer: doer[:-2] + "ed"
    for doer in word_set(
        "composer creator designer developer director discoverer distributor editor founder illustrator inventor "
        "manufacturer operator owner painter performer producer publisher translator"
    )
}
_PLURALS: dict[str, str] = tomllib.loads(Path(__file__).with_name("plurals.toml").read_text("utf-8"))
_SINGULARS = {many: one for one, many in _PLURALS.items()}
_PLURALS_OF_BE = {"is": "are", "was": "were"}


@dataclass(frozen=True)
class Label:
    """A relation's name as words, and the part that it can play in a sentence."""

    text: str
    kind: Literal["noun", "verb", "complement"]
    """A verb follows its subject ("appears in"), and a complement follows "is" ("designed by", "part of")."""
    lists_members: bool = False
    """It reads like "schools of this kind", so the subject is the kind of its object."""

    @cached_property
    def verb(self) -> str:
        """A label that is no noun, without its object's type: "part of [series]", "[countries] spoken in"."""
        words = self.text.split()
        prepositions = [at for at, word in enumerate(words) if at > 0 and word in PREPOSITIONS]
        if prepositions:
            words = words[: prepositions[-1] + 1]
        if len(words) > 2 and is_plural(words[0]) and is_participle(words[1]):
            words = words[1:]
        return " ".join(words)

    @property
    def object_type(self) -> str:
        """The words after the verb, if any: "series" in "part of series"."""
        return self.text.partition(self.verb)[2].strip()

    @property
    def is_time(self) -> bool:
        words = self.text.split()
        # "Usage ceased" is a time, and "copies sold" an amount.
        return bool(_TIME.search(self.text)) or (
            len(words) <= 2 and is_participle(words[-1]) and not is_plural(self.text)
        )


@lru_cache(maxsize=16384)
def words_of(id: str, name: str | None = None) -> str:
    """A class or relation in words: its given name, or else the last part of its id."""
    if not name:
        last = re.split("[./#:]", id.rstrip("./#"))[-1].removesuffix("_s")
        name = re.sub("(?<=[a-z])(?=[A-Z])", " ", last).replace("_", " ")
    name = re.sub(r"\s*\([^)]*\)", "", name).replace("#", "number") or name
    return " ".join(word if word.isupper() and len(word) > 1 else word.lower() for word in name.split()) or id


@lru_cache(maxsize=16384)
def label_of(id: str, name: str | None = None) -> Label:
    text = re.sub(r"^containedby$", "contained by", words_of(id, name))
    shortened = re.sub(
        r" (\w+ed |\w+ing )?((of|with|in|about|for|at|on|by|to|from) )?(this|these)\b.*| here$", "", text
    )
    if shortened != text and not re.search("ed here$|n here$", text):
        return Label(shortened, "noun", lists_members=True)
    first, last = text.split()[0], text.split()[-1]
    if first in _VERBS and (first != last or first in ("contains", "includes", "adjoins", "orbits", "treats")):
        return Label(text, "verb")
    if first == last and first.endswith("ed") and is_participle(first):
        return Label(text, "verb")
    is_phrase = first != last and (last in PREPOSITIONS or first in PREPOSITIONS)
    leads_a_phrase = (
        first != last and text.split()[1] in PREPOSITIONS and (is_participle(first) or first in ("part", "member"))
    )
    return Label(
        text, "complement" if is_phrase or leads_a_phrase or (first == last and is_participle(first)) else "noun"
    )


def is_participle(word: str) -> bool:
    return word in _IRREGULAR_PARTICIPLES or bool(re.fullmatch(r"\w{2,}[^e ]ed", word))


def _around_head(noun: str) -> tuple[str, str, str]:
    """The text before a noun phrase's head, the head, and the rest: "unit" heads "SI unit of mass" and "sub-unit"."""
    words = noun.split()
    end = 1
    while end < len(words) and not _follows_head(words[end]):
        end += 1
    before, head = re.split(r"(?=[^ -]*$)", " ".join(words[:end]), maxsplit=1)
    after = "".join(f" {word}" for word in words[end:])
    return before, head, after


def _follows_head(word: str) -> bool:
    return word in PREPOSITIONS or word in ("or", "being") or is_participle(word)


@lru_cache(maxsize=16384)
def plural(noun: str) -> str:
    """A noun phrase in the plural, whichever number it has: "units of mass"."""
    before, head, after = _around_head(singular(noun))
    return before + _plural_word(head) + after


@lru_cache(maxsize=16384)
def singular(noun: str) -> str:
    """A noun phrase in the singular, whichever number it has: "language spoken"."""
    before, head, after = _around_head(noun)
    return before + _singular_word(head) + after


def _plural_word(word: str) -> str:
    if word in _PLURALS:
        return _PLURALS[word]
    if not word.islower():
        # An abbreviation or a number: "APIs", "747s".
        return word + "s"
    return _commonest(lemminflect.getInflection(word, "NNS"), word)


def _singular_word(word: str) -> str:
    if word in _SINGULARS:
        return _SINGULARS[word]
    if not word.islower():
        return word
    known = lemminflect.getLemma(word, "NOUN", lemmatize_oov=False)
    if known:
        return known[0]
    # The library's guess at an unknown word would also cut "-ed" off, and the "s" off "ios".
    if word.endswith("s") and len(word) > 3:
        return _commonest(lemminflect.getLemma(word, "NOUN"), word)
    return word


def _commonest(spellings: tuple[str, ...], default: str) -> str:
    return spellings[0] if spellings else default


def is_plural(noun: str) -> bool:
    return singular(noun) != noun


@lru_cache(maxsize=16384)
def plural_verb(verb: str) -> str:
    """The verb for a plural subject, in the same tense: "have", "apply", "were", "created"."""
    if verb in _PLURALS_OF_BE:
        return _PLURALS_OF_BE[verb]
    if verb.endswith("s"):
        return _commonest(lemminflect.getLemma(verb, "VERB"), verb)
    return verb


def deed_of(doer: str) -> str | None:
    """What was done by such a person: "designed" for a designer."""
    return _DEEDS.get(doer)


def indefinite(noun: str) -> str:
    return f"{'an' if re.match('(?!uni|us[ea]|eu|one)[aeiou]', noun, re.I) else 'a'} {noun}"


def stems(text: str) -> set[str]:
    """The stems of a text's content words, by which "designer" and "designed" are alike."""
    return {_stem(word) for word in re.findall(r"\w+", text.lower()) if word not in FUNCTION_WORDS}


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    if not word.endswith("s"):
        # Snowball knows no irregular plurals, such as "children".
        word = _singular_word(word)
    # Threads cannot share a stemmer, and making one is cheap.
    stemmer = Stemmer("english")
    stem = stemmer.stemWord(word)
    if stem.endswith(("er", "or")):
        # Snowball leaves the ending on a short name for a doer, which would part "director" from "directed".
        doing = stem[:-2] + "ing"
        if lemminflect.getAllLemmas(doing, "VERB"):
            return stemmer.stemWord(doing)
    return stem


def tokens(text: str) -> list[str]:
    """Lower-case words, with each punctuation mark split off."""
    return re.findall(r"\w+|[^\w\s]", text.lower())
