"""A fact's confidence and quotes in RDF: a reified statement, with PROV-O and Web Annotation's selectors."""

import hashlib
from decimal import Decimal
from typing import Any

from rdflib import DCTERMS, PROV, RDF, RDFS, XSD, BNode, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from .iris import minted, web_address
from .statements import Statement

OA = Namespace("http://www.w3.org/ns/oa#")
OWN = Namespace("urn:kbprompt:vocabulary:")
"""No standard has a word for confidence."""
_PDF_FRAGMENTS = URIRef("http://tools.ietf.org/rfc/rfc3778")

Triple = tuple[Node, Node, Node]


def blank_node(prefix: str, *content: object) -> BNode:
    """Named by content, so that the same facts give the same file."""
    text = " ".join(map(str, content))
    return BNode(prefix + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16])


def text_literal(text: str, language: str = "") -> Literal:
    # JSON and PDF can hold half of a surrogate pair, which no file can.
    return Literal(text.encode(errors="replace").decode(), lang=language or None)


def add_provenance(graph: Graph, triple: Triple, statement: Statement, base: str) -> None:
    graph.bind("oa", OA)
    graph.bind("kbprompt", OWN)
    claim = blank_node("f", *triple, statement.scores)
    graph.add((claim, RDF.type, RDF.Statement))
    for role, term in zip((RDF.subject, RDF.predicate, RDF.object), triple, strict=True):
        graph.add((claim, role, term))
    for name, score in statement.scores.items():
        graph.add((claim, OWN[name], Literal(Decimal(str(score)), datatype=XSD.decimal)))
    for quote in statement.evidence:
        graph.add((claim, PROV.wasDerivedFrom, _excerpt(graph, quote, base)))


def _excerpt(graph: Graph, quote: dict[str, Any], base: str) -> BNode:
    document = URIRef(web_address(quote.get("address")) or minted(base, "document", quote["document"]))
    graph.add((document, RDFS.label, text_literal(quote["document"])))
    excerpt = blank_node("e", document, quote["start"], quote["end"], quote["quote"])
    graph.add((excerpt, RDF.type, OA.SpecificResource))
    graph.add((excerpt, OA.hasSource, document))
    selectors: dict[URIRef, dict[URIRef, Node]] = {
        OA.TextQuoteSelector: {OA.exact: text_literal(quote["quote"])},
        OA.TextPositionSelector: {OA.start: _offset(quote["start"]), OA.end: _offset(quote["end"])},
    }
    if quote.get("page"):
        page = text_literal(f"page={quote['page']}")
        selectors[OA.FragmentSelector] = {RDF.value: page, DCTERMS.conformsTo: _PDF_FRAGMENTS}
    for kind, properties in selectors.items():
        selector = blank_node("t", excerpt, kind)
        graph.add((excerpt, OA.hasSelector, selector))
        graph.add((selector, RDF.type, kind))
        for predicate, value in properties.items():
            graph.add((selector, predicate, value))
    return excerpt


def _offset(position: int) -> Literal:
    return Literal(position, datatype=XSD.nonNegativeInteger)
