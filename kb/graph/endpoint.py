"""A graph behind a SPARQL endpoint, read page by page."""

from typing import Any

from ...errors import RunError
from .base import Row, without_limit
from .client import SparqlClient
from .spellings import Spellings
from .terms import XSD, Term, can_be_written, write_literal

PAGE = 10_000
"""Rows asked for at once. Many servers send fewer without saying so."""
SCAN_LIMIT = 50_000
"""Triples read to learn the schema. A graph with fewer is read whole, and then costs one query a question."""


class EndpointGraph:
    def __init__(self, client: SparqlClient, language: str) -> None:
        self.language = language
        self.prefixes: dict[str, str] = {}
        self.spellings = Spellings()
        self.scan_limit = SCAN_LIMIT
        self._client = client
        self._longest_page = 0

    def select(self, query: str, limit: int) -> list[Row]:
        query, limit = without_limit(query, limit)
        columns, rows = self._pages(query, limit)
        # Pages in no set order may overlap, and then they also miss rows. Sorting is costly, so it waits for that.
        if _has_repeats(rows) and len(rows) < limit and "ORDER BY" not in query.rpartition("}")[2]:
            order = " ".join(f"?{column}" for column in columns)
            _, rows = self._pages(f"{query} ORDER BY {order}", limit)
        if _has_repeats(rows) and len(rows) < limit:
            raise RunError(f"{self._client.name} repeats rows from page to page, so its results cannot be read whole")
        # Only now, since a server that tells "a" from "a"^^xsd:string is not repeating itself.
        return [tuple(term.removesuffix(f"^^<{XSD}string>") for term in row) for row in rows]

    def ask(self, query: str) -> bool:
        answer = self._client.query(query).get("boolean")
        if not isinstance(answer, bool):
            raise RunError(f"{self._client.name} answered an ASK query with neither true nor false")
        return answer

    def close(self) -> None:
        self._client.close()

    def _pages(self, query: str, limit: int) -> tuple[list[str], list[Row]]:
        columns: list[str] = []
        rows: list[Row] = []
        while len(rows) < limit:
            wanted = min(PAGE, limit - len(rows))
            offset = f" OFFSET {len(rows)}" if rows else ""
            columns, page = self._page(f"{query} LIMIT {wanted}{offset}")
            rows += page[:wanted]
            # A short page may be the server's own cap. It is the last only if the server has sent a longer one.
            if not page or len(page) < min(wanted, self._longest_page):
                break
            self._longest_page = max(self._longest_page, len(page))
        return columns, rows

    def _page(self, query: str) -> tuple[list[str], list[Row]]:
        results = self._client.query(query)
        try:
            columns = results["head"]["vars"]
            solutions = results["results"]["bindings"]
            return columns, [tuple(_term(solution.get(column)) for column in columns) for solution in solutions]
        except AttributeError, KeyError, TypeError:
            raise RunError(f"{self._client.name} sent JSON that is not a query's results") from None


def _has_repeats(rows: list[Row]) -> bool:
    # A server may name blank nodes afresh on each page.
    named = [row for row in rows if not any(term.startswith("_:") for term in row)]
    return len(set(named)) < len(named)


def _term(binding: dict[str, Any] | None) -> Term:
    if binding is None:
        return ""
    value = binding["value"]
    if binding["type"] == "uri" and can_be_written(value):
        return f"<{value}>"
    if binding["type"] not in ("literal", "typed-literal"):
        return f"_:{value}"
    datatype = binding.get("datatype", "")
    if datatype and not can_be_written(datatype):
        return f"_:{value}"
    return write_literal(value, datatype, binding.get("xml:lang", ""))
