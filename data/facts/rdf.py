"""Statements as Turtle and N-Triples, in Wikidata's vocabulary."""

import logging
import re
from collections.abc import Iterable
from urllib.parse import quote

from rdflib import RDF, RDFS, SDO, XSD, Graph, Literal, Namespace, URIRef

from ...kb.dates import Date
from ...kb.linking import Entity
from .iris import encoded, minted
from .provenance import add_provenance, blank_node, text_literal
from .statements import WIKIDATA_ITEM, Statement

WD = Namespace("http://www.wikidata.org/entity/")
WDT = Namespace("http://www.wikidata.org/prop/direct/")
P = Namespace("http://www.wikidata.org/prop/")
PSV = Namespace("http://www.wikidata.org/prop/statement/value/")
WIKIBASE = Namespace("http://wikiba.se/ontology#")
_DATE_TYPES = {"year": XSD.gYear, "month": XSD.gYearMonth, "day": XSD.date}


def write_rdf(statements: Iterable[Statement], base: str, syntax: str) -> str:
    """`base` goes before the ids and relations that are neither Wikidata's nor IRIs, and before minted ones."""
    builder = _GraphBuilder(base)
    for statement in statements:
        builder.add(statement)
    text = builder.graph.serialize(format=syntax)
    if syntax == "nt":
        return "".join(sorted(f"{line}\n" for line in text.split("\n") if line))
    return text


class _GraphBuilder:
    def __init__(self, base: str) -> None:
        self._base = base
        self.graph = Graph()
        for prefix, namespace in {"wd": WD, "wdt": WDT, "p": P, "psv": PSV, "wikibase": WIKIBASE}.items():
            self.graph.bind(prefix, namespace)

    def add(self, statement: Statement) -> None:
        relation = statement.relation
        subject = self._node(statement.subject)
        predicate = WDT[relation.wikidata_property] if relation.wikidata_property else self._iri(relation.name)
        if relation.is_literal:
            value = _literal(statement)
            triple = (subject, predicate, value)
            self._add_unit(subject, predicate, value, statement)
        elif relation.inverse and relation.wikidata_property:
            triple = (self._node(statement.object), predicate, subject)
        else:
            triple = (subject, predicate, self._node(statement.object))
        self.graph.add(triple)
        if statement.evidence:
            add_provenance(self.graph, triple, statement, self._base)

    def _add_unit(self, subject: URIRef, predicate: URIRef, amount: Literal, statement: Statement) -> None:
        relation = statement.relation
        if relation.is_number and relation.wikidata_unit:
            self._add_quantity(subject, predicate, amount, statement)
        elif relation.unit:
            # Wikibase's value node needs an item for its unit, and schema.org's takes a name.
            quantity = blank_node("v", subject, predicate, amount)
            self.graph.add((subject, URIRef(f"{self._iri(relation.name)}/value"), quantity))
            self.graph.add((quantity, RDF.type, SDO.QuantitativeValue))
            self.graph.add((quantity, SDO.value, amount))
            self.graph.add((quantity, SDO.unitText, Literal(relation.unit)))

    def _add_quantity(self, subject: URIRef, predicate: URIRef, amount: Literal, statement: Statement) -> None:
        """A literal has no place for a unit, so Wikidata puts a node with both beside it."""
        quantity = blank_node("v", subject, predicate, amount)
        property = statement.relation.wikidata_property
        if property:
            claim = blank_node("s", subject, predicate, amount)
            self.graph.add((subject, P[property], claim))
            self.graph.add((claim, PSV[property], quantity))
        else:
            self.graph.add((subject, URIRef(f"{predicate}/value"), quantity))
        self.graph.add((quantity, RDF.type, WIKIBASE.QuantityValue))
        self.graph.add((quantity, WIKIBASE.quantityAmount, amount))
        self.graph.add((quantity, WIKIBASE.quantityUnit, WD[statement.relation.wikidata_unit]))

    def _node(self, entity: Entity) -> URIRef:
        if not entity.id:
            node = URIRef(minted(self._base, "entity", entity.label))
        elif WIKIDATA_ITEM.fullmatch(entity.id):
            node = WD[entity.id]
        else:
            node = self._iri(entity.id)
        self.graph.add((node, RDFS.label, text_literal(entity.label)))
        return node

    def _iri(self, text: str) -> URIRef:
        whole = text if re.match("https?://|urn:", text) else self._base + quote(text, safe="")
        return URIRef(encoded(whole))


def _literal(statement: Statement) -> Literal:
    date = statement.date
    if date:
        return _date_literal(date)
    if statement.relation.is_number:
        return Literal(statement.object.label, datatype=XSD.decimal)
    return text_literal(statement.object.label, statement.relation.language)


def _date_literal(date: Date) -> Literal:
    # rdflib logs a traceback for a date before Christ, which is valid XSD but has no value in Python.
    log = logging.getLogger("rdflib.term")
    was_disabled = log.disabled
    log.disabled = True
    try:
        return Literal(date.iso, datatype=_DATE_TYPES[date.precision], normalize=False)
    finally:
        log.disabled = was_disabled
