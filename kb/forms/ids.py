"""The ids of classes, relations and entities: their one spelling, and the words that they hold."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

PREFIXES: dict[str, str] = tomllib.loads(Path(__file__).with_name("prefixes.toml").read_text("utf-8"))
"""The namespaces that need no declaration."""

_LONGEST_FIRST = sorted(PREFIXES.items(), key=lambda pair: -len(pair[1]))
_IRI = re.compile(r"<\w+:[^<> ]+>|https?://\S+")
_PREFIXED = re.compile(r"([A-Za-z][\w-]*|):[^\s/]\S*")
_WIKIDATA = re.compile(r"(?:wd|wdt|p|ps|pq):([PQ]\d+)")
_DOTTED = re.compile(r"\w+(\.\w+)+")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_")
# As in P31, RO_0002200, emp-1042 and a hash. "Apollo_11" is a name.
_CODE = re.compile(r"[A-Za-z]{0,4}[-_]?\d+|[a-z]+[-_]?\d+|.*\d{5}.*|[0-9a-f-]{16,}")


@lru_cache(maxsize=65536)
def canonical(id: str) -> str:
    """The same for an IRI and its usual prefixed name. Wikidata's ids are bare."""
    text = id[1:-1] if id.startswith("<") and id.endswith(">") else id
    plain = text.replace("https://", "http://", 1)
    for prefix, namespace in _LONGEST_FIRST if plain.startswith("http://") else ():
        if plain.startswith(namespace):
            text = f"{prefix}:{plain.removeprefix(namespace)}"
            break
    wikidata = _WIKIDATA.fullmatch(text)
    return wikidata[1] if wikidata else text


def is_iri(id: str) -> bool:
    return bool(_IRI.fullmatch(id))


def prefix_of(id: str) -> str | None:
    """As in `ex` for `ex:alice`."""
    found = _PREFIXED.fullmatch(id)
    return found[1] if found else None


def domain_of(id: str) -> str:
    """The class that a dotted relation belongs to, as `film.actor` for `film.actor.roles`. Other ids tell none."""
    return id.rpartition(".")[0] if _DOTTED.fullmatch(id) else ""


@lru_cache(maxsize=65536)
def schema_words(id: str) -> str:
    """The words in the id of a class or a relation: "works For" for `ex:worksFor`. A code has none."""
    local = re.split("[./#:]", unquote(id).strip("<>").rstrip("./#"))[-1]
    if _CODE.fullmatch(local) and not domain_of(id):
        return ""
    return " ".join(_WORD_BREAK.sub(" ", local).replace("-", " ").split())


def entity_name(id: str) -> str:
    """The name in an entity's IRI: "Paris (band)" for `dbr:Paris_(band)`. A code has none."""
    short = canonical(id)
    last_segment = re.split("[/#]", short.rstrip("/#"))[-1]
    local = unquote(last_segment if prefix_of(short) is None else short.partition(":")[2])
    if _CODE.fullmatch(local):
        return ""
    name = " ".join(local.replace("_", " ").split())
    return name.replace("-", " ").title() if name.islower() else name
