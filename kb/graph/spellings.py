"""How the files spell their literals, which the store forgets.

Oxigraph keeps values: `1.50` comes back as `1.5`, and `"a"^^xsd:string` as `"a"`. rdflib and some servers keep terms.
An answer or a query that is to hold in all of them needs the file's own spelling.
"""

import json
import re
import struct
from collections import Counter, defaultdict
from contextlib import suppress
from decimal import Decimal
from html import unescape

from .terms import XSD, Term, ordered_value, read_literal, write_literal

SHORT_TEXT = 40
"""The most characters in a text that a question may quote."""

_STRING = XSD + "string"
# Python's own spelling of the other datatypes follows from their value.
_LOSSY = {XSD + "decimal", XSD + "float"}
_TYPED_IN_TURTLE = re.compile(rb'"((?:[^"\\\n]|\\.){1,240})"(?:"")?\^\^(?:[\w-]*:string\b|<[^<>\s]*#string>)')
_TYPED_IN_XML = re.compile(rb"""datatype=["'][^"']*[#;]string["']\s*>([^<]{1,240})<""")


class Spellings:
    """Filled while files are read. An endpoint's stays empty, and its terms are taken as they come."""

    def __init__(self) -> None:
        self._numbers: defaultdict[Term, set[str]] = defaultdict(set)
        self._by_value: dict[tuple[Term, str], dict[Decimal | bytes, list[str]]] = {}
        self._typed_texts: Counter[str] = Counter()
        self._all_texts: Counter[str] = Counter()

    def find_typed_texts(self, lines: bytes) -> None:
        """Notes the texts that are marked as `xsd:string`. No parser tells, since RDF 1.1 makes no difference."""
        if b"string" not in lines:
            return
        for found in _TYPED_IN_TURTLE.findall(lines):
            with suppress(ValueError):
                self._typed_texts[json.loads(b'"' + found + b'"', strict=False)] += 1
        for found in _TYPED_IN_XML.findall(lines):
            self._typed_texts[unescape(found.decode(errors="replace"))] += 1

    def note(self, relation: str, text: str, datatype: str) -> None:
        """Takes each literal as it is parsed, after `find_typed_texts` has seen every file."""
        if datatype in _LOSSY:
            self._numbers[f"<{relation}>"].add(text)
        elif datatype == _STRING and text in self._typed_texts:
            self._all_texts[text] += 1

    def in_query(self, term: Term) -> str | None:
        """A text or a boolean as a query must spell it, or None if the files spell it in two ways."""
        literal = read_literal(term)
        if literal.datatype != "string" or literal.language or literal.text not in self._typed_texts:
            return term
        if self._typed_texts[literal.text] != self._all_texts[literal.text]:
            return None
        return write_literal(literal.text, _STRING)

    def lexical_form(self, term: Term, relation: Term) -> str | None:
        """An object of a relation as rdflib reads it from the files, or None if they spell it in two ways."""
        literal = read_literal(term)
        is_malformed = literal.kind in ("number", "date") and ordered_value(term) is None
        if is_malformed or literal.kind in ("text", "other"):
            return literal.text
        texts = [literal.text]
        if XSD + literal.datatype in _LOSSY:
            texts = self._index(relation, literal.datatype).get(_value(literal.text, literal.datatype), texts)
        forms = {_as_rdflib_reads(text, literal.datatype) for text in texts}
        return forms.pop() if len(forms) == 1 else None

    def _index(self, relation: Term, datatype: str) -> dict[Decimal | bytes, list[str]]:
        if (relation, datatype) not in self._by_value:
            index = defaultdict(list)
            for text in self._numbers.get(relation, ()):
                index[_value(text, datatype)].append(text)
            self._by_value[relation, datatype] = index
        return self._by_value[relation, datatype]


def _value(text: str, datatype: str) -> Decimal | bytes:
    """What the store keeps of a number. A float has 32 bits there."""
    try:
        return struct.pack("f", float(text)) if datatype == "float" else Decimal(text)
    except ArithmeticError, ValueError:
        return text.encode()


def _as_rdflib_reads(text: str, datatype: str) -> str:
    if datatype == "integer":
        return text
    # rdflib takes a while to import, and many graphs never get here.
    import rdflib

    return str(rdflib.Literal(text, datatype=XSD + datatype))
