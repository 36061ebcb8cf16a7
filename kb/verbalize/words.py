"""The word lists of `words.toml`, which says what each is for."""

import tomllib
from pathlib import Path

_TABLES = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


def word_set(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


def _listed(name: str) -> frozenset[str]:
    return word_set(_TABLES["lists"][name])


PLURALS: dict[str, str] = _TABLES["plurals"]
SPELLINGS: dict[str, str] = _TABLES["spellings"]
ABBREVIATIONS: dict[str, str] = _TABLES["abbreviations"]
UNITS: dict[str, str] = {name.replace("_", " "): unit for name, unit in _TABLES["units"].items()}
TIES: dict[str, str] = _TABLES["ties"]
SUPERLATIVES: dict[str, list[str]] = _TABLES["superlatives"]
QUALIFIERS: dict[str, str] = _TABLES["qualifiers"]
DOERS: dict[str, str] = _TABLES["doers"]
HAPPENINGS: dict[str, str] = _TABLES["happenings"]
INVERSES: dict[str, str] = _TABLES["inverses"] | {second: first for first, second in _TABLES["inverses"].items()}

PREPOSITIONS = _listed("prepositions")
FUNCTION_WORDS = PREPOSITIONS | _listed("function_words")
PEOPLE = _listed("people")
DESIGNATORS = _listed("designators")
POLITIES = _listed("polities")
PARTICLES = _listed("particles")
PERSONAL = _listed("personal")
SEVERAL = _listed("several")
PLACES = _listed("places")
RECORDS = _listed("records")
TALLIES = _listed("tallies")
OCCASIONS = _listed("occasions")
GROUPS = _listed("groups")
TAKE_INFINITIVES = _listed("take_infinitives")
GROUPINGS = _listed("groupings")
MEMBERSHIPS = _listed("memberships")
TIMES = _listed("times")
HIGH_AMOUNTS = _listed("high_amounts")
LONG_AMOUNTS = _listed("long_amounts")
GREAT_AMOUNTS = _listed("great_amounts")
AMOUNTS = HIGH_AMOUNTS | LONG_AMOUNTS | GREAT_AMOUNTS | word_set("area capacity mass size volume")
UNCOUNTABLE = _listed("uncountable")
MASS_NOUNS = UNCOUNTABLE - {"part", "place"}
"""Those two are bare only in "part of" and "takes place"."""
SYMMETRIC = _listed("symmetric")
ADJECTIVES = _listed("adjectives")
MOSTLY_VERBS = _listed("mostly_verbs")
MOSTLY_NOUNS = _listed("mostly_nouns")
STATES = _listed("states")
TIMESTAMPS = _listed("timestamps")
PARTICIPLES_OF_PLACE = _listed("participles_of_place")
INTRANSITIVE = _listed("intransitive")
ACTIVE_PHRASES = _listed("active_phrases")
BY_PEOPLE = _listed("by_people")
TO_PEOPLE = _listed("to_people")
IN_PLACES = _listed("in_places")
DEFINITE_NAMES = _listed("definite_names")
DEFINITE_ONLY_BEFORE_OF = _listed("definite_only_before_of")
