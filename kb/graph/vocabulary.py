"""Which relations give names, and which are plumbing. The lists are in vocabulary.toml."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from ..forms.ids import PREFIXES, canonical
from .terms import Term

_LISTS: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
_WIKIDATA_RECORD = re.compile(r"<https?://www\.wikidata\.org/prop/(?!direct/)")


def _iris(*ids: str) -> list[Term]:
    iris = []
    for id in ids:
        prefix, _, local = id.partition(":")
        iris.append(f"<{PREFIXES[prefix]}{local}>" if prefix in PREFIXES else f"<{id}>")
        if prefix == "schema":
            iris.append(f"<https://schema.org/{local}>")
    return iris


NAMES = _iris(*_LISTS["names"])
DESCRIPTIONS = _iris(*_LISTS["descriptions"])
TYPE, SUBCLASS, INVERSE, SYMMETRIC = _iris("rdf:type", "rdfs:subClassOf", "owl:inverseOf", "owl:SymmetricProperty")
WIKIDATA_TYPE, WIKIDATA_SUBCLASS = _iris("wdt:P31", "wdt:P279")
NAMING_RELATIONS = frozenset(_LISTS["naming_relations"])
PLACEHOLDERS = frozenset(_LISTS["placeholders"])

_PLUMBING = frozenset(_LISTS["plumbing"] + _LISTS["names"] + _LISTS["descriptions"])
_PLUMBING_STARTS = tuple(_LISTS["plumbing_starts"])


@lru_cache(maxsize=65536)
def is_plumbing(iri: Term) -> bool:
    """Whether a relation or a class describes the data, and not the world."""
    id = canonical(iri)
    return id in _PLUMBING or id.startswith(_PLUMBING_STARTS) or bool(_WIKIDATA_RECORD.match(iri))


def is_schema_class(iri: Term) -> bool:
    """Whether a class's members are classes, properties, ontologies and the like."""
    return is_plumbing(iri) and canonical(iri) not in _LISTS["top_classes"]


def scale_of(name: str) -> str:
    """What the numbers of a relation are: an `identifier`, a `position`, an `intensity`, or an `amount` to add up."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"\(.*?\)", "", name).lower())
    if not words or words[-1] in _LISTS["identifiers"]:
        return "identifier"
    if any(word in _LISTS["positions"] for word in words):
        return "position"
    return "intensity" if any(word in _LISTS["intensities"] for word in words) else "amount"
