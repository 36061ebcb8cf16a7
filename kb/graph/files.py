"""Reading RDF files. Only the named file is read: its parsers have no way to fetch what it points to."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast
from xml.parsers import expat

from pyoxigraph import Quad, RdfFormat, parse

from ...errors import InputError, describe

FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".turtle": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}
_GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES = 1 << 22
_POSITION = re.compile(r"^Parser error (at|between) .*?column[s]? [\d]+( and \d+)?: ")
_TURTLE_START = re.compile(rb"\s*(@prefix|@base|prefix\s|base\s|#)", re.IGNORECASE)


class RdfFile:
    """A file in one of `FORMATS`, gzipped or not. Whatever is wrong with it is raised as an `InputError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.prefixes: dict[str, str] = {}
        self.format = self._format()

    def blocks(self) -> Iterator[bytes]:
        """Its bytes, in blocks of whole lines."""
        with self._open() as stream:
            while block := stream.read(_BLOCK_BYTES):
                yield block + stream.readline()

    def quads(self) -> Iterator[Quad]:
        if self.format == RdfFormat.RDF_XML:
            self._check_xml()
        try:
            with self._open() as stream:
                parser = self._parser(stream)
                yield from parser
                self.prefixes = dict(parser.prefixes)
        except SyntaxError as error:
            raise self._explained(error) from None

    def _parser(self, stream: IO[bytes]):
        # Blank nodes of two files are different nodes, whatever they are called.
        return parse(stream, self.format, base_iri=self.path.resolve().as_uri(), rename_blank_nodes=True)

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as raw:
                stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP_MAGIC) else raw
                if stream.peek(3).startswith(codecs.BOM_UTF8):
                    stream.read(3)
                yield cast(IO[bytes], stream)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self.path}: {describe(error)}") from None

    def _format(self) -> RdfFormat:
        with self._open() as stream:
            start = stream.read(1024)
        ending = Path(self.path.name.lower().removesuffix(".gz")).suffix
        if ending not in FORMATS:
            raise InputError(f"{self.path}: a graph's name must end in {', '.join(FORMATS)}, with or without .gz")
        # Ontology editors save Turtle under .owl and .rdf too.
        if FORMATS[ending] == RdfFormat.RDF_XML and _TURTLE_START.match(start):
            return RdfFormat.TURTLE
        return FORMATS[ending]

    def _check_xml(self) -> None:
        """Oxigraph would take a file that was cut short for a whole one."""
        checker = expat.ParserCreate()

        def refuse_external(name: str, _is_parameter: bool, value: str | None, *_source: str | None) -> None:
            if value is None:
                place = f"{self.path}, line {checker.CurrentLineNumber}"
                raise InputError(f"{place}: the entity {name} lies in another file, and nothing is fetched")

        checker.EntityDeclHandler = refuse_external
        try:
            with self._open() as stream:
                checker.ParseFile(stream)
        except expat.ExpatError as error:
            raise InputError(f"{self.path}, line {error.lineno}: {expat.ErrorString(error.code)}") from None

    def _explained(self, error: SyntaxError) -> InputError:
        problem = " ".join(_POSITION.sub("", error.msg).split())
        if self.format == RdfFormat.JSON_LD and re.search("remote context|LoadDocument", problem, re.IGNORECASE):
            problem = "its @context lies in another document, and nothing is fetched; write the context into the file"
            return InputError(f"{self.path}, line {self._line_holding(b'@context')}: {problem}")
        return InputError(f"{self.path}, line {error.lineno or self._line_of_failure()}: {problem}")

    def _line_holding(self, text: bytes) -> int:
        with self._open() as stream:
            return next((number for number, line in enumerate(stream, 1) if text in line), 1)

    def _line_of_failure(self) -> int:
        """For errors that come without a line: how far the parser gets when it is fed one line at a time."""
        with self._open() as stream:
            reader = _LineReader(stream)
            with suppress(SyntaxError):
                for _ in self._parser(cast(IO[bytes], reader)):
                    pass
            return max(reader.line, 1)


class _LineReader(io.RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._is_at_start = True
        self.line = 0

    def read(self, size: int = -1) -> bytes:
        part = self._stream.readline(size)
        if part and self._is_at_start:
            self.line += 1
        self._is_at_start = part.endswith(b"\n")
        return part
