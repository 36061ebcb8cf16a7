"""A row as a question of QALD's JSON, whose answers are SPARQL results."""

import re
from typing import Any

import dspy

from ...errors import UnusableRow
from ...kb.forms.ast import Ask, Count, Form
from ...kb.forms.ids import PREFIXES
from .carried import Answer, answers_of, carried_field, is_sparql_results
from .notation import query_of

_FREEBASE = "http://rdf.freebase.com/ns/"
_FIRST_COLUMN = re.compile(r"\bSELECT\s+(?:DISTINCT\s+|REDUCED\s+)?(?:\([^{]*?\bAS\s+)?[?$](\w+)", re.I)
_IRI_OR_COMMENT = re.compile(r"<[^<>\s]*>|#.*")


def qald_record(row: dspy.Example, form: Form) -> dict[str, Any]:
    try:
        query = query_of(row, form)
    except UnusableRow:
        raise UnusableRow("their forms cannot be written as SPARQL; export them as csv") from None
    record = {
        "id": row.id,
        "question": [{"language": "en", "string": row.question}],
        "query": {"sparql": query},
        "answers": _results(row, form, query),
    }
    # QALD has no field for names, and ids such as Q5 cannot be read back without them.
    if row.names:
        record["names"] = row.names
    for name in ("split", "level"):
        if carried_field(row, name):
            record[name] = carried_field(row, name)
    return record


def _results(row: dspy.Example, form: Form, query: str) -> list[dict[str, Any]]:
    given = carried_field(row, "answers")
    if isinstance(given, list) and all(map(is_sparql_results, given)) and given:
        return given
    answers = answers_of(row)
    if answers is None:
        return []
    values = [answer.value.lower() for answer in answers]
    if isinstance(form.root, Ask) and values in (["true"], ["false"]):
        return [{"head": {}, "boolean": values == ["true"]}]
    projected = _FIRST_COLUMN.search(_IRI_OR_COMMENT.sub(" ", query))
    column = projected[1] if projected else "value"
    bindings = [{column: _term(answer, form)} for answer in answers]
    return [{"head": {"vars": [column]}, "results": {"bindings": bindings}}]


def _term(answer: Answer, form: Form) -> dict[str, str]:
    if answer.is_entity:
        return {"type": "uri", "value": _iri(answer.value)}
    term = {"type": "literal", "value": answer.value}
    # A row keeps only the lexical form, so the type is known for a count alone.
    if isinstance(form.root, Count):
        term["datatype"] = f"{PREFIXES['xsd']}integer"
    return term


def _iri(id: str) -> str:
    if ":" in id:
        return id
    return (PREFIXES["wd"] if id.startswith("Q") else _FREEBASE) + id
