"""From what a user names to a graph."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from ...errors import InputError
from .base import Graph
from .client import TIMEOUT, SparqlClient
from .endpoint import EndpointGraph

# A Path made of an address has lost one of its slashes.
_ADDRESS = re.compile(r"(https?):[/\\]+", re.IGNORECASE)
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*")


@contextmanager
def open_graph(
    sources: Sequence[str | Path], language: str = "en", *, timeout: float = TIMEOUT, rate: float | None = None
) -> Iterator[Graph]:
    """Opens RDF files as one graph, or a SPARQL endpoint.

    Args:
        sources: Files, or one http(s) address.
        language: The tag of the labels to use.
        timeout: Seconds that an endpoint has for one query.
        rate: The most requests a second to an endpoint. By default 5, and any number on this machine.
    """
    if not sources:
        raise InputError("name a graph: RDF files, or the address of a SPARQL endpoint")
    if not _LANGUAGE_TAG.fullmatch(language):
        raise InputError(f"{language!r} is not a language tag, such as en or pt-BR")
    if not any(_ADDRESS.match(str(source)) for source in sources):
        # Oxigraph is imported only where files are read.
        from .embedded import EmbeddedGraph

        with closing(EmbeddedGraph(language)) as graph:
            graph.load(list(dict.fromkeys(map(Path, sources))))
            yield graph
        return
    if len(sources) > 1:
        raise InputError("an endpoint cannot be merged with files or with another endpoint")
    address = _ADDRESS.sub(r"\1://", str(sources[0]), count=1)
    with closing(EndpointGraph(SparqlClient(address, timeout, rate), language)) as graph:
        yield graph
