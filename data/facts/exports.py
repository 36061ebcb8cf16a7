"""Predicted facts for the challenge, a spreadsheet, RDF and QuickStatements."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

import dspy

from ...errors import InputError
from .readers import facts_of
from .relations import Catalogue, Relation

FORMATS = ("challenge", "csv", "turtle", "ntriples", "quickstatements")
_ITEM = re.compile(r"Q[1-9]\d*")
_DECIMAL = re.compile(r"-?\d+(\.\d+)?")
_Statement = tuple[dspy.Example, Relation, dict[str, Any]]


def export_facts(
    rows: Sequence[dspy.Example], format: str, catalogue: Catalogue, base: str = "urn:kbprompt:"
) -> tuple[str, Counter[str]]:
    """The file's text, and how many facts were left out, by reason."""
    left_out: Counter[str] = Counter()
    if format == "challenge":
        records = (challenge_row(row, row.objects, row.object_ids) for row in rows)
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), left_out
    if format == "csv":
        return _csv(rows), left_out
    statements = list(_statements(rows, catalogue, left_out))
    if format == "quickstatements":
        return "".join(dict.fromkeys(_quickstatements(statements, left_out))), left_out
    return _rdf(statements, base, "nt" if format == "ntriples" else "turtle"), left_out


def challenge_row(row: dspy.Example, labels: Sequence[str], ids: Sequence[str | None]) -> dict[str, Any]:
    """The row's subject and relation with these objects, in the fields of LM-KBC."""
    subject = {"SubjectEntity": row.subject} | ({"SubjectEntityID": row.subject_id} if row.subject_id else {})
    return subject | {"Relation": row.relation, "ObjectEntities": labels, "ObjectEntitiesID": list(filter(None, ids))}


def _csv(rows: Sequence[dspy.Example]) -> str:
    """One fact a line. A subject with no object keeps a line, so that an empty answer is not lost."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["subject", "subject_id", "relation", "object", "object_id", "confidence", "prior_only", "sources"])
    for row in rows:
        for fact in facts_of(row) or [{}]:
            found = [fact.get(name) for name in ("label", "id", "confidence", "prior_only")]
            cells = [row.subject, row.subject_id, row.relation, *found, "; ".join(fact.get("sources", ()))]
            writer.writerow(map(_inert, cells))
    # Without the mark, Excel reads UTF-8 as another encoding.
    return "\ufeff" + text.getvalue()


def _inert(cell: object) -> object:
    """A cell that no spreadsheet takes for a formula."""
    is_formula = (
        isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) and not _DECIMAL.fullmatch(cell)
    )
    return f"'{cell}" if is_formula else cell


def _statements(rows: Sequence[dspy.Example], catalogue: Catalogue, left_out: Counter[str]) -> Iterator[_Statement]:
    """The facts that are sound enough to enter a knowledge base."""
    for row in rows:
        if (relation := catalogue.get(row.relation)) is None:
            raise InputError(f"{row.place}: {row.relation!r} is not a built-in relation; pass its --catalogue")
        for fact in facts_of(row):
            if fact.get("prior_only"):
                left_out["they rest on the prior alone"] += 1
            elif not (_DECIMAL.fullmatch(fact["label"]) if relation.is_number else fact.get("id")):
                left_out["their object is unlinked"] += 1
            elif not row.subject_id:
                left_out["their subject has no id"] += 1
            else:
                yield row, relation, fact


def _quickstatements(statements: Sequence[_Statement], left_out: Counter[str]) -> Iterator[str]:
    """Only ids and numbers are written, so no label can break a line or a column."""
    for row, relation, fact in statements:
        items = [row.subject_id] if relation.is_number else [row.subject_id, fact["id"]]
        if not relation.wikidata_property:
            left_out["their relation has no wikidata_property"] += 1
        elif not all(map(_ITEM.fullmatch, items)):
            left_out["an id is not Wikidata's"] += 1
        elif relation.is_number:
            quantity = fact["label"] + relation.wikidata_unit.replace("Q", "U")
            yield f"{row.subject_id}\t{relation.wikidata_property}\t{quantity}\n"
        else:
            subject, object = reversed(items) if relation.inverse else items
            yield f"{subject}\t{relation.wikidata_property}\t{object}\n"


def _rdf(statements: Sequence[_Statement], base: str, syntax: str) -> str:
    from rdflib import RDFS, XSD, Graph, Literal, Namespace, URIRef

    items, properties = Namespace("http://www.wikidata.org/entity/"), Namespace("http://www.wikidata.org/prop/direct/")
    graph = Graph()
    graph.bind("wd", items)
    graph.bind("wdt", properties)

    def iri(text: str) -> URIRef:
        whole = text if re.match("https?://|urn:", text) else base + quote(text, safe="")
        return URIRef(quote(whole, safe="/:#?&=%@+,;~"))

    def node(id: str, label: str) -> URIRef:
        found = items[id] if _ITEM.fullmatch(id) else iri(id)
        graph.add((found, RDFS.label, Literal(label)))
        return found

    for row, relation, fact in statements:
        predicate = properties[relation.wikidata_property] if relation.wikidata_property else iri(relation.name)
        subject = node(row.subject_id, row.subject)
        if relation.is_number:
            graph.add((subject, predicate, Literal(fact["label"], datatype=XSD.decimal)))
        elif relation.inverse and relation.wikidata_property:
            graph.add((node(fact["id"], fact["label"]), predicate, subject))
        else:
            graph.add((subject, predicate, node(fact["id"], fact["label"])))
    text = graph.serialize(format=syntax)
    return "".join(sorted(f"{line}\n" for line in text.split("\n") if line)) if syntax == "nt" else text
