"""Documents from files of text, Markdown, HTML, PDF and JSON Lines."""

import codecs
import io
import logging
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ...errors import InputError, describe
from .document import Document, Unreadable, first_line_title, one_line
from .files import File, Paths, find_files, given_paths
from .json_lines import read_json_lines

_log = logging.getLogger("kbprompt")

_TEXT = (".txt", ".text", ".rst", "")
_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm", ".xhtml")
_JSON_LINES = (".jsonl", ".ndjson")
_SUFFIXES = (*_TEXT, *_MARKDOWN, *_HTML, *_JSON_LINES, ".pdf")
_MAX_CAUSES = 3


def read_documents(paths: Paths, encoding: str = "utf-8") -> list[Document]:
    """The documents in these folders and files. What cannot be read is logged as a warning.

    Args:
        paths: Folders, which are searched to any depth, or files.
        encoding: Of text, Markdown, and HTML that declares none. JSON Lines is always UTF-8.
    """
    check_encoding(encoding)
    given = given_paths(paths)
    documents: list[Document] = []
    problems: list[str] = []
    for file in find_files(given, problems):
        causes: list[str] = []
        try:
            documents.extend(read_file(file, encoding, causes.append))
        except OSError as error:
            causes.append(describe(error))
        problems.extend(f"{file.name}: {cause}" for cause in causes)
    if not documents:
        raise nothing_readable(given, problems)
    for problem in problems:
        _log.warning("%s", problem)
    return documents


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None


def nothing_readable(paths: Sequence[Path], problems: Sequence[str]) -> InputError:
    causes = list(problems[:_MAX_CAUSES])
    if len(problems) > _MAX_CAUSES:
        causes.append(f"and {len(problems) - _MAX_CAUSES:,} more")
    return InputError("; ".join([f"no readable document in {', '.join(map(str, paths))}", *causes]))


def is_json_lines(name: str) -> bool:
    return name.lower().endswith(_JSON_LINES)


def read_file(file: File, encoding: str, report: Callable[[str], None]) -> Iterator[Document]:
    """Faults of the content go to `report`. Those of the disk, which may pass, are raised as `OSError`."""
    path = Path(file.path)
    try:
        # Opening a pipe would wait for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise Unreadable("not a regular file")
        if Path(file.name).suffix.lower() not in _SUFFIXES:
            raise Unreadable("unsupported kind of file; documents are .txt, .md, .html, .pdf or .jsonl")
        if is_json_lines(file.name):
            with path.open("rb") as lines:
                yield from read_json_lines(lines, report)
        else:
            yield _whole_file(file.name, path.read_bytes(), encoding, report)
    except Unreadable as cause:
        report(str(cause))


def _whole_file(name: str, content: bytes, encoding: str, report: Callable[[str], None]) -> Document:
    if not content.strip():
        raise Unreadable("the file is empty")
    document = _parsed(name, content, encoding, report)
    if not document.text[document.body :].strip():
        raise Unreadable("the file has no text")
    # A file's name need not be valid Unicode.
    stem = Path(name).stem.encode(errors="replace").decode()
    return document._replace(title=document.title or one_line(stem.replace("_", " ").replace("-", " ")))


def _parsed(name: str, content: bytes, encoding: str, report: Callable[[str], None]) -> Document:
    """Each format's library is imported when it is first needed."""
    suffix = Path(name).suffix.lower()
    if suffix == ".pdf":
        from .pdf import read_pdf

        return read_pdf(name, content, report)
    if suffix in _HTML:
        from .html import declared_charset, read_html

        return read_html(name, _decoded(content, encoding, declared_charset(content)))
    text = _decoded(content, encoding)
    if suffix in _MARKDOWN:
        from .markdown import read_markdown

        return read_markdown(name, text)
    return Document(name, text, first_line_title(text))


def _decoded(content: bytes, encoding: str, declared: str | None = None) -> str:
    """As `Path.read_text` gives it. As with tables, UTF-8's byte-order mark declares UTF-8."""
    if content.startswith(codecs.BOM_UTF8):
        declared = "utf-8"
    try:
        text = io.TextIOWrapper(io.BytesIO(content), declared or encoding).read()
    except UnicodeError, LookupError:
        if declared:
            raise Unreadable(f"not {declared} text, though it declares so") from None
        raise Unreadable(f"not {encoding} text; name its encoding with --encoding") from None
    if "\0" in text:
        raise Unreadable("holds NUL characters, so it is binary or in UTF-16; name its encoding with --encoding")
    return text.removeprefix("\ufeff")
