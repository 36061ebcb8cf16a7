"""Spelling a tree's ids and literals as SPARQL terms, so that no text can change the query around it."""

import re
from functools import lru_cache
from urllib.parse import quote

from ....errors import UnusableRow
from ..ast import Class, Edge, Form, Named, Node, Path, Value
from ..ids import PREFIXES, canonical, is_iri, prefix_of

FREEBASE = "http://rdf.freebase.com/ns/"
FREEBASE_TYPE = "type.object.type"
XSD = PREFIXES["xsd"]

PLACEHOLDER = "urn:kbprompt:"
_LONGEST_FIRST = sorted(PREFIXES.items(), key=lambda pair: -len(pair[1]))
_WIKIDATA = re.compile(r"[PQ][0-9]+")
_FREEBASE = re.compile(r"\w+(\.[\w-]+)+")
_PREFIX = re.compile(r"([A-Za-z][\w-]*)?", re.ASCII)
# Oxigraph cannot read a prefixed name with two dots, as Freebase's relations have.
_LOCAL = re.compile(r"\w[\w-]*(\.[\w-]+)?", re.ASCII)
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')
_SUFFIX = re.compile(r'(?:"@([A-Za-z]+(?:-[A-Za-z0-9]+)*)|\^\^([^"]+))\Z')
_NUMBER = re.compile(r"[-+]?([0-9]+|[0-9]*\.[0-9]+)([eE][-+]?[0-9]+)?")
_BARE_DATES = {"date": re.compile(r"\d{4}-\d\d-\d\d"), "gYearMonth": re.compile(r"\d{4}-\d\d")}
_NUMERIC = re.compile(r"decimal|float|double|\w*(?i:integer|int|long|short|byte)")
_UNICODE_ESCAPE = re.compile(r"(?<=\\)[uU]")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def quoted(text: str) -> str:
    """A string literal."""
    escaped = text.translate(_ESCAPES)
    # Some engines expand \u escapes before they look for strings, even after an escaped backslash.
    escaped = _UNICODE_ESCAPE.sub(lambda found: f"\\U{ord(found[0]):08X}", escaped)
    return f'"{escaped}"'


def is_number(value: Value) -> bool:
    return bool(_NUMERIC.fullmatch(value.datatype) or _NUMBER.fullmatch(value.id))


def shortened(iri: str) -> str:
    """The id of an IRI: its prefixed name if its namespace needs no declaration, or else `<IRI>`."""
    for prefix, namespace in _LONGEST_FIRST:
        local = iri.removeprefix(namespace)
        if local != iri and prefix_of(f"{prefix}:{local}"):
            return f"{prefix}:{local}"
    return f"<{iri}>"


class Terms:
    """Spells the terms of one query, and keeps the prefixes that they use."""

    def __init__(self, root: Node) -> None:
        self._form = Form(root, {})
        self._namespaces: dict[str, str] = {}

    def declarations(self) -> list[str]:
        return [f"PREFIX {prefix}: <{namespace}>" for prefix, namespace in sorted(self._namespaces.items())]

    def iri(self, id: str, wikidata_prefix: str = "wd") -> str:
        term, prefix, namespace = _spelling(id, wikidata_prefix)
        if namespace and self._namespaces.setdefault(prefix, namespace) != namespace:
            return _full(namespace + term.partition(":")[2])
        return term

    def is_name(self, entity: Named) -> bool:
        """Whether an entity is given by its name, and so has to be found by its label."""
        if not entity.inline or prefix_of(entity.id) in PREFIXES or is_iri(entity.id):
            return False
        try:
            return self._form.name(entity) == entity.id
        except UnusableRow:
            return False

    def constant(self, leaf: Named | Value) -> str:
        return self.iri(leaf.id) if isinstance(leaf, Named) else self._literal(leaf)

    def instance_of(self, kind: Class) -> str:
        """The predicate and object that say that something is in a class."""
        predicate = "a"
        if _WIKIDATA.fullmatch(canonical(kind.id)):
            predicate = self.iri("wdt:P31")
        elif _FREEBASE.fullmatch(kind.id):
            predicate = self.iri(FREEBASE_TYPE)
        return f"{predicate} {self.iri(kind.id)}"

    def triple(self, start: str, path: Path, end: str) -> str:
        if all(edge.reverse for edge in path):
            forwards = [self._step(edge) for edge in reversed(path)]
            return f"{end} {'/'.join(forwards)} {start} ."
        steps = ["^" * edge.reverse + self._step(edge) for edge in path]
        return f"{start} {'/'.join(steps)} {end} ."

    def _step(self, edge: Edge) -> str:
        return self.iri(edge.id, "wdt") + edge.repeat

    def _literal(self, value: Value) -> str:
        if _NUMBER.fullmatch(value.id) or (value.datatype == "boolean" and value.id in ("true", "false")):
            return value.id
        text = quoted(value.text)
        suffix = _SUFFIX.search(value.id)
        if suffix and suffix[1]:
            return f"{text}@{suffix[1]}"
        if suffix:
            datatype = suffix[2] if ":" in suffix[2] else f"xsd:{suffix[2]}"
            return f"{text}^^{self.iri(datatype)}"
        for datatype, pattern in _BARE_DATES.items():
            if pattern.fullmatch(value.id):
                return f"{text}^^{self.iri(f'xsd:{datatype}')}"
        return text


@lru_cache(maxsize=65536)
def _spelling(id: str, wikidata_prefix: str) -> tuple[str, str, str]:
    """An id's term, with the prefix and namespace to declare for it. A full IRI has neither."""
    if is_iri(id) or (id.startswith("<") and id.endswith(">")):
        iri = id.removeprefix("<").removesuffix(">")
        id = shortened(iri)
        if id.startswith("<"):
            return _full(iri), "", ""
    if _WIKIDATA.fullmatch(id):
        id = f"{wikidata_prefix}:{id}"
    if re.fullmatch(r"(/\w+){2,}", id):
        id = id[1:].replace("/", ".")

    prefix = prefix_of(id)
    if _FREEBASE.fullmatch(id):
        return _prefixed("ns", FREEBASE, id)
    if prefix is None or not _PREFIX.fullmatch(prefix):
        return _prefixed("", PLACEHOLDER, quote(id, safe=""))
    return _prefixed(prefix, PREFIXES.get(prefix, f"{PLACEHOLDER}{prefix}:"), id.partition(":")[2])


def _prefixed(prefix: str, namespace: str, local: str) -> tuple[str, str, str]:
    if _LOCAL.fullmatch(local):
        return f"{prefix}:{local}", prefix, namespace
    return _full(namespace + local), "", ""


def _full(iri: str) -> str:
    return f"<{_NOT_IN_IRI.sub(lambda found: quote(found[0]), iri)}>"
