"""Files, loaded into Oxigraph in this process."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from pyoxigraph import DefaultGraph, Literal, Quad, QuerySolutions, Store

from ...errors import InputError, RunError, describe
from .base import Row
from .files import RdfFile
from .spellings import Spellings

IN_MEMORY = 400_000
"""With more triples the store lies on disk, and is filled this many at a time, which bounds the memory."""


class EmbeddedGraph:
    """The triples of all the files and all their named graphs, as one graph."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.prefixes: dict[str, str] = {}
        self.spellings = Spellings()
        self.scan_limit = IN_MEMORY
        self._store = Store()
        self._folder: TemporaryDirectory[str] | None = None

    def load(self, paths: Sequence[Path]) -> None:
        files = [RdfFile(path) for path in paths]
        for block in chain.from_iterable(file.blocks() for file in files):
            self.spellings.find_typed_texts(block)
        triples = self._triples(files)
        batch = list(islice(triples, IN_MEMORY))
        if not batch:
            raise InputError(f"{', '.join(map(str, paths))}: there are no triples")
        if len(batch) < IN_MEMORY:
            self._store.bulk_extend(batch)
            return
        try:
            self._folder = TemporaryDirectory(prefix="kbprompt-graph-", ignore_cleanup_errors=True)
            self._store = Store(self._folder.name)
            while batch:
                self._store.bulk_extend(batch)
                batch.clear()
                batch.extend(islice(triples, IN_MEMORY))
            # Until the batches are merged, a look-up has to search each of them.
            self._store.optimize()
        except OSError as error:
            raise RunError(f"the temporary store failed: {describe(error)}; TMPDIR chooses its disk") from None

    def select(self, query: str, limit: int) -> list[Row]:
        solutions = cast(QuerySolutions, self._store.query(query))
        return [tuple("" if term is None else str(term) for term in row) for row in islice(solutions, limit)]

    def ask(self, query: str) -> bool:
        return bool(self._store.query(query))

    def close(self) -> None:
        # A store lets go of its files only when it is dropped.
        self._store = Store()
        if self._folder:
            self._folder.cleanup()

    def _triples(self, files: Sequence[RdfFile]) -> Iterator[Quad]:
        note = self.spellings.note
        for file in files:
            has_graphs = file.format.supports_datasets
            for quad in file.quads():
                value = quad.object
                if type(value) is Literal:
                    note(quad.predicate.value, value.value, value.datatype.value)
                yield Quad(quad.subject, quad.predicate, value, DefaultGraph()) if has_graphs else quad
            self.prefixes = file.prefixes | self.prefixes
