"""Splitting a query into its constants and its shape.

rdflib's parser takes milliseconds for a query, but a data set has few shapes, and each is parsed only once. Keeping
the constants away from rdflib also keeps their spelling, which it would normalise.
"""

import re
from bisect import bisect_right
from urllib.parse import unquote, urljoin

from ....errors import InputError, MalformedQuery
from ..ast import Named, Value
from ..ids import PREFIXES
from ..sexpr import MAX_DEPTH
from .query import unsupported
from .terms import FREEBASE, PLACEHOLDER, quoted, shortened

_SPACE = r"(?:\s|#[^\n\r]*+)*+"
_PREFIX = r"(?:[^\W\d_](?:[\w.-]*[\w-])?)?"
_LOCAL_CHARACTER = r"(?:[\w:·-]|%[0-9A-Fa-f]{2}|\\[_~.!$&'()*+,;=/?#@%-])"
# "?a<5&&?b>3" holds no IRI.
_IRI = r"<(?![?$=\d])(?:[^\x00-\x20<>\"{}|^`\\]|\\[uU])*>"
_NAME = rf"{_IRI}|{_PREFIX}:(?:(?!-){_LOCAL_CHARACTER}(?:\.*{_LOCAL_CHARACTER})*)?"
_STRING = "|".join(
    [rf"{mark * 3}(?:{mark}{{0,2}}(?:[^{mark}\\]|\\.))*{mark * 3}" for mark in "\"'"]
    + [rf"{mark}(?:[^{mark}\\\n\r]|\\.)*{mark}" for mark in "\"'"]
)
_DECLARATION = re.compile(rf"{_SPACE}(?:PREFIX\b{_SPACE}({_PREFIX}):|BASE){_SPACE}({_IRI})", re.I)
_TOKEN = re.compile(
    rf"{_SPACE}(?P<token>(?P<name>{_NAME})"
    rf"|(?P<string>{_STRING})(?:\s*@(?P<language>[A-Za-z]+(?:-[A-Za-z0-9]+)*)|\s*\^\^\s*(?P<datatype>{_NAME}))?"
    r"|(?P<number>[-+]?(?:[0-9]*\.[0-9]+|[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?:[?$]|_:)?\w+|&&|\|\||[!<>]=|\S)"
)
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)")
_ESCAPED = dict(zip("tbnrf\"'\\", "\t\b\n\r\f\"'\\", strict=True))
_AGGREGATES = ("COUNT", "SUM", "AVG", "MIN", "MAX")
_BLAZEGRAPH = ("hint", "mwapi", "gas")
_UPDATES = ("INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH")


class Shape:
    """In `text`, each constant is replaced by its index in `constants`: as `<0>`, as `"1"` or as `2`."""

    def __init__(self, query: str) -> None:
        self.constants: list[Named | Value] = []
        self.prefixes: dict[str, str] = {}
        self.is_virtuoso_count = False
        self._query = query
        self._base = ""
        self._tokens: list[str] = []
        self._origins: list[int] = []
        self._read_tokens(self._read_prologue())
        self._check_tokens()
        self._bracket_aggregate()
        self.text = "".join(self._tokens)

    def error(self, cause: str, offset: int) -> InputError:
        """The error for a place in `text`."""
        ends = [0]
        for token in self._tokens:
            ends.append(ends[-1] + len(token))
        origins = [*self._origins, len(self._query.rstrip())]
        return self._error(cause, origins[bisect_right(ends, offset) - 1])

    def _read_prologue(self) -> int:
        at = 0
        while found := _DECLARATION.match(self._query, at):
            iri = self._iri(found[2], found.start(2))
            if found[1] is None:
                self._base = iri
            else:
                self.prefixes[found[1]] = iri
            at = found.end()
        return at

    def _read_tokens(self, at: int) -> None:
        while found := _TOKEN.match(self._query, at):
            at = found.end()
            token = self._token(found)
            # rdflib wants a path's *, + or ? directly after its step.
            self._tokens.append(token if token in ("*", "+", "?") else f" {token}")
            self._origins.append(found.start("token"))

    def _token(self, found: re.Match[str]) -> str:
        index = len(self.constants)
        at = found.start("token")
        if found["name"]:
            self.constants.append(entity(self._iri(found["name"], at)))
            return f"<{index}>"
        if found["string"]:
            self.constants.append(self._literal(found, at))
            return f'"{index}"'
        if number := found["number"]:
            self.constants.append(Value(number, number))
            return f"{number[0]}{index}" if number[0] in "+-" else str(index)
        if found["token"] in ("'", '"'):
            raise self._error("a string is not closed", at)
        return found["token"]

    def _literal(self, found: re.Match[str], at: int) -> Value:
        width = 3 if found["string"][:3] in ('"""', "'''") else 1
        text = self._unescaped(found["string"][width:-width], at)
        if found["language"]:
            return Value(f"{quoted(text)}@{found['language']}", text)
        if found["datatype"]:
            iri = self._iri(found["datatype"], at)
            return Value(f"{quoted(text)}^^{shortened(iri)}", text, re.split("[#:/]", iri)[-1])
        return Value(quoted(text), text)

    def _iri(self, name: str, at: int) -> str:
        if name.startswith("<"):
            iri = self._unescaped(name[1:-1], at)
            if re.match(r"[A-Za-z][\w+.-]*:", iri):
                return iri
            if not re.match(r"\w+://[^\[\]]+$", self._base) or iri.startswith("//"):
                raise self._error(f"{name} is not a full IRI", at)
            return urljoin(self._base, iri) + "#" * iri.endswith("#")
        prefix, _, local = name.partition(":")
        namespace = self.prefixes.get(prefix) or PREFIXES.get(prefix)
        if not namespace and prefix in _BLAZEGRAPH:
            raise unsupported(f"Blazegraph's {prefix}: extension")
        if not namespace:
            raise self._error(f"the prefix {prefix}: is not declared", at)
        return namespace + local.replace("\\", "")

    def _unescaped(self, text: str, at: int) -> str:
        def character(found: re.Match[str]) -> str:
            if found[1] in _ESCAPED:
                return _ESCAPED[found[1]]
            code = int(found[1][1:] or "-1", 16)
            if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
                raise self._error(f"{found[0]} is not an escape", at)
            return chr(code)

        return _ESCAPE.sub(character, text)

    def _check_tokens(self) -> None:
        first = "".join(self._tokens[:1]).strip().upper()
        if first in _UPDATES:
            raise unsupported(f"an update ({first})")
        if " %" in self._tokens:
            raise unsupported("a named subquery (WITH)")
        depth = 0
        for token in self._tokens:
            depth += (token in (" {", " (", " [")) - (token in (" }", " )", " ]"))
            if depth > MAX_DEPTH:
                raise InputError(f"the form is nested deeper than the limit of {MAX_DEPTH}")

    def _bracket_aggregate(self) -> None:
        """Virtuoso allows `SELECT DISTINCT COUNT(?x)`, with no brackets and no name."""
        words = [token.strip().upper() for token in self._tokens]
        start = 2 if words[:2] == ["SELECT", "DISTINCT"] else 1
        if words[:1] != ["SELECT"] or ")" not in words[start:] or words[start] not in _AGGREGATES:
            return
        end = words.index(")", start)
        self.is_virtuoso_count = start == 2 and words[start] == "COUNT"
        self._tokens[start] = " (" + self._tokens[start]
        if words[end + 1 : end + 2] == ["AS"] and end + 2 < len(words):
            self._tokens[end + 2] += " )"
        else:
            self._tokens[end] += " AS ?__aggregate )"

    def _error(self, cause: str, at: int) -> InputError:
        line = self._query.count("\n", 0, at) + 1
        column = at - self._query.rfind("\n", 0, at)
        near = self._query[at : at + 40].partition("\n")[0]
        place = f"near {near!r}" if near else "the end"
        return MalformedQuery(f"malformed query: {cause}, at line {line}, column {column} ({place})")


def entity(iri: str) -> Named:
    """Ids that s-expressions spell without a namespace are given back in that spelling."""
    if iri.startswith(FREEBASE) and "." in iri.removeprefix(FREEBASE):
        return Named(iri.removeprefix(FREEBASE))
    if iri.startswith(PLACEHOLDER):
        id = iri.removeprefix(PLACEHOLDER)
        return Named(id, inline=True) if ":" in id else Named(unquote(id))
    return Named(shortened(iri), inline=True)
