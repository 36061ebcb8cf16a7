"""The user's graph, as a source of names and of what its relations connect."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..kb.graph import Graph
    from ..kb.verbalize.lexicon import Entry


class UserGraph:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._names: dict[str, str] = {}

    def name_ids(self, ids: Sequence[str]) -> dict[str, str]:
        """The labels of the ids that have one. Each is looked up once."""
        from ..kb.graph import names_in

        new = [id for id in ids if id not in self._names]
        if new:
            self._names |= dict.fromkeys(new, "") | names_in(self._graph, new)
        return {id: self._names[id] for id in ids if self._names[id]}

    def entries(self) -> dict[str, Entry]:
        from ..kb.graph import learn_schema

        return learn_schema(self._graph).entries()


@contextmanager
def opened_graph(sources: Sequence[str], language: str) -> Iterator[UserGraph | None]:
    if not sources:
        yield None
        return
    from ..kb.graph import open_graph

    with open_graph(sources, language) as graph:
        yield UserGraph(graph)
