"""What the rest of the package asks of a graph, wherever it is kept."""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from ...errors import RunError
from .spellings import Spellings
from .terms import Term

Row = tuple[Term, ...]
"""One solution of a query. An unbound column is the empty string."""
BATCH = 200
"""Terms in one VALUES block: few enough for any server, and enough to hide the cost of a request."""

_FINAL_LIMIT = re.compile(r"\sLIMIT\s+(\d+)\s*$", re.IGNORECASE)


class QueryTimeout(RunError):
    """An endpoint did not finish one query in time. Other queries may still succeed."""


class Graph(Protocol):
    language: str
    prefixes: dict[str, str]
    """The namespaces that its files declare."""
    spellings: Spellings
    scan_limit: int
    """How many triples it is reasonable to read out of it."""

    def select(self, query: str, limit: int) -> list[Row]:
        """The rows of a query whose rows are distinct. Fewer than `limit` of them are all that there are."""
        ...

    def ask(self, query: str) -> bool: ...


def without_limit(query: str, limit: int) -> tuple[str, int]:
    """A query without its final LIMIT, and the lower of that and `limit`."""
    own = _FINAL_LIMIT.search(query)
    if not own:
        return query, limit
    return query[: own.start()], min(limit, int(own[1]))


def batches[Item](items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    for start in range(0, len(items), BATCH):
        yield items[start : start + BATCH]
