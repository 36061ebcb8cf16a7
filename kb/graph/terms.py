"""RDF terms. Each is a string in its N-Triples spelling, so that it hashes, sorts and goes into a query as it is."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal, InvalidOperation
from functools import lru_cache

Term = str
Fact = tuple[Term, Term]
"""The subject and the object of a triple."""

XSD = "http://www.w3.org/2001/XMLSchema#"
_KINDS = {
    "string": "text",
    "boolean": "boolean",
    "date": "date",
    "dateTime": "date",
    "dateTimeStamp": "date",
    # SPARQL can neither compare these nor take their year.
    "gYear": "period",
    "gYearMonth": "period",
}
_NUMBER_TYPE = re.compile(r"decimal|float|double|(unsigned)?(int|long|short|byte)|\w*integer", re.IGNORECASE)
_FRACTIONAL = ("decimal", "float", "double")
_WRITABLE_IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*')


@dataclass(frozen=True, slots=True)
class Literal:
    """`datatype` is the local name of an XSD type, or any other type's whole IRI."""

    text: str
    datatype: str = "string"
    language: str = ""

    @property
    def kind(self) -> str:
        """One of text, number, date, period, boolean and other."""
        if _NUMBER_TYPE.fullmatch(self.datatype):
            return "number"
        return _KINDS.get(self.datatype, "other")


def is_iri(term: Term) -> bool:
    # A quoted triple starts with two brackets, and counts as a blank node.
    return term[0] == "<" and term[1] != "<"


def is_literal(term: Term) -> bool:
    return term[0] == '"'


def can_be_written(iri: str) -> bool:
    """Whether an IRI may stand between brackets in a query."""
    return bool(_WRITABLE_IRI.fullmatch(iri))


def write_literal(text: str, datatype: str = "", language: str = "") -> Term:
    """`datatype` is a whole IRI."""
    quoted = json.dumps(text, ensure_ascii=False)
    if language:
        return f"{quoted}@{language}"
    return f"{quoted}^^<{datatype}>" if datatype else quoted


@lru_cache(maxsize=1 << 17)
def read_literal(term: Term) -> Literal:
    quoted, _, suffix = term.rpartition('"')
    text = json.loads(quoted + '"', strict=False) if "\\" in quoted else quoted[1:]
    if suffix.startswith("^^"):
        return Literal(text, suffix[3:-1].removeprefix(XSD))
    return Literal(text, language=suffix[1:])


@lru_cache(maxsize=1 << 17)
def ordered_value(term: Term) -> Decimal | datetime | None:
    """The number or the moment that a term stands for, if any."""
    if not is_literal(term):
        return None
    literal = read_literal(term)
    try:
        if literal.kind == "number":
            number = Decimal(literal.text)
            # "0.9"^^xsd:integer is no number to SPARQL.
            is_valid = literal.datatype in _FRACTIONAL or literal.text.lstrip("+-").isdecimal()
            return number if is_valid and number.is_finite() else None
        if literal.datatype == "date":
            return datetime.fromisoformat(literal.text[:10])
        return datetime.fromisoformat(literal.text) if literal.kind == "date" else None
    except InvalidOperation, ValueError:
        return None


def is_in_language(tag: str, language: str) -> bool:
    """Whether a tag is the language or a variety of it, as `en-GB` is of `en`."""
    return f"{tag}-".lower().startswith(f"{language}-".lower())
