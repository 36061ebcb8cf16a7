"""Statements as Turtle and N-Triples, in Wikidata's vocabulary."""

import hashlib
import re
from collections.abc import Iterable
from urllib.parse import quote

from rdflib import RDF, RDFS, XSD, BNode, Graph, Literal, Namespace, URIRef

from ...kb.linking import Entity
from .statements import WIKIDATA_ITEM, Statement

WD = Namespace("http://www.wikidata.org/entity/")
WDT = Namespace("http://www.wikidata.org/prop/direct/")
P = Namespace("http://www.wikidata.org/prop/")
PSV = Namespace("http://www.wikidata.org/prop/statement/value/")
WIKIBASE = Namespace("http://wikiba.se/ontology#")


def write_rdf(statements: Iterable[Statement], base: str, syntax: str) -> str:
    """`base` goes before the ids and relations that are neither Wikidata's nor IRIs."""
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
        if relation.is_number:
            amount = Literal(statement.object.label, datatype=XSD.decimal)
            self.graph.add((subject, predicate, amount))
            if relation.wikidata_unit:
                self._add_quantity(subject, predicate, amount, statement)
        elif relation.inverse and relation.wikidata_property:
            self.graph.add((self._node(statement.object), predicate, subject))
        else:
            self.graph.add((subject, predicate, self._node(statement.object)))

    def _add_quantity(self, subject: URIRef, predicate: URIRef, amount: Literal, statement: Statement) -> None:
        """A literal has no place for a unit, so Wikidata puts a node with both beside it."""
        # Named by content, so that the same facts give the same file.
        name = hashlib.sha256(f"{subject} {predicate} {amount}".encode()).hexdigest()[:16]
        quantity = BNode(f"v{name}")
        property = statement.relation.wikidata_property
        if property:
            claim = BNode(f"s{name}")
            self.graph.add((subject, P[property], claim))
            self.graph.add((claim, PSV[property], quantity))
        else:
            self.graph.add((subject, URIRef(f"{predicate}/value"), quantity))
        self.graph.add((quantity, RDF.type, WIKIBASE.QuantityValue))
        self.graph.add((quantity, WIKIBASE.quantityAmount, amount))
        self.graph.add((quantity, WIKIBASE.quantityUnit, WD[statement.relation.wikidata_unit]))

    def _node(self, entity: Entity) -> URIRef:
        node = WD[entity.id] if WIKIDATA_ITEM.fullmatch(entity.id) else self._iri(entity.id)
        self.graph.add((node, RDFS.label, Literal(entity.label)))
        return node

    def _iri(self, text: str) -> URIRef:
        whole = text if re.match("https?://|urn:", text) else self._base + quote(text, safe="")
        return URIRef(quote(whole, safe="/:#?&=%@+,;~"))
