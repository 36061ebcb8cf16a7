"""The tables of the index: files, their documents, and the passages with their words."""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .document import Document
from .passages import Passage
from .splitting import split
from .words import spaced, title_keys

VERSION = 1
"""Raise it with any change to the tables, or to how files are read, split or folded into words."""

_TABLES = """
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp TEXT, problems TEXT);
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, file INT, digest BLOB, name TEXT, title TEXT, address TEXT
);
CREATE INDEX IF NOT EXISTS documents_of_file ON documents (file, digest);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, document INT, position INT, start INT, page INT, heading TEXT, text BLOB
);
CREATE INDEX IF NOT EXISTS passages_of_document ON passages (document);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (name, heading, text, content='', columnsize=0, tokenize=ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);
"""
DAMAGE = (sqlite3.DatabaseError, zlib.error, UnicodeDecodeError, json.JSONDecodeError)
"""What a damaged file can raise. Text is compressed, so that damage to it fails a checksum and is never quoted."""


class StoredFile(NamedTuple):
    id: int
    stamp: str
    """Changes with the file. It is empty until the file has been read to its end."""
    problems: list[str]


class Hit(NamedTuple):
    passage: Passage
    """Its `document` is empty where that is the file's path, which each run may spell differently."""
    title: str
    position: int
    """How many passages of its document come before it."""
    path: str


class Store:
    """One connection, for one thread at a time.

    Args:
        path: The file, or None for a temporary one that goes when it is closed.
    """

    def __init__(self, path: Path | None) -> None:
        self._db = sqlite3.connect(path or "", timeout=60, check_same_thread=False)
        try:
            # With a write-ahead log a killed process loses only its last step, and readers never wait.
            self._db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-65536;")
            self._db.executescript(_TABLES)
        except sqlite3.Error:
            self._db.close()
            raise

    def copy_from(self, path: Path) -> None:
        # Even a reader makes a file beside the database, unless it takes the database to be immutable.
        source = sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)
        try:
            source.backup(self._db)
        finally:
            source.close()

    def commit(self) -> None:
        self._db.commit()

    def freeze(self) -> None:
        """From now on, see nothing of what another process writes."""
        self._db.commit()
        self._db.execute("BEGIN")
        self._db.execute("SELECT 1 FROM files").fetchone()

    def close(self) -> None:
        self._db.close()

    def files(self) -> dict[str, StoredFile]:
        rows = self._db.execute("SELECT path, id, stamp, problems FROM files")
        return {os.fsdecode(path): StoredFile(id, stamp, json.loads(problems)) for path, id, stamp, problems in rows}

    def add_file(self, path: str) -> int:
        return self._insert("INSERT INTO files VALUES (NULL, ?, '', '[]')", os.fsencode(path))

    def mark_file(self, file: StoredFile) -> None:
        values = (file.stamp, json.dumps(file.problems), file.id)
        self._db.execute("UPDATE files SET stamp = ?, problems = ? WHERE id = ?", values)

    def remove_file(self, file: int) -> None:
        for document in self.documents_of(file).values():
            self.remove_document(document)
        self._db.execute("DELETE FROM files WHERE id = ?", (file,))

    def documents_of(self, file: int) -> dict[bytes, int]:
        """Their ids by their digests."""
        return dict(self._db.execute("SELECT digest, id FROM documents WHERE file = ?", (file,)))

    def add_document(self, file: int, digest: bytes, document: Document) -> None:
        values = (file, digest, document.name, document.title, document.address)
        owner = self._insert("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)", *values)
        names = _names(document.title)
        for position, passage in enumerate(split(document)):
            packed = zlib.compress(passage.text.encode(), 1)
            values = (owner, position, passage.start, passage.page, passage.heading, packed)
            id = self._insert("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)", *values)
            values = (id, names, spaced(passage.heading), spaced(passage.text))
            self._db.execute("INSERT INTO words (rowid, name, heading, text) VALUES (?, ?, ?, ?)", values)

    def remove_document(self, document: int) -> None:
        query = """SELECT p.id, title, heading, text FROM passages p JOIN documents d ON d.id = p.document
            WHERE document = ?"""
        for id, title, heading, packed in self._db.execute(query, (document,)).fetchall():
            # A table without content must be told the words that it is to forget.
            values = (id, _names(title), spaced(heading), spaced(zlib.decompress(packed).decode()))
            self._db.execute(
                "INSERT INTO words (words, rowid, name, heading, text) VALUES ('delete', ?, ?, ?, ?)", values
            )
        self._db.execute("DELETE FROM passages WHERE document = ?", (document,))
        self._db.execute("DELETE FROM documents WHERE id = ?", (document,))

    def count_documents(self) -> int:
        return self._db.execute("SELECT count(*) FROM documents").fetchone()[0]

    def count_passages(self) -> int:
        return self._db.execute("SELECT count(*) FROM passages").fetchone()[0]

    def digest(self) -> str:
        digests = sorted(digest for (digest,) in self._db.execute("SELECT digest FROM documents"))
        return hashlib.sha256(b"".join(digests)).hexdigest()

    def words_from(self, prefix: str) -> dict[str, int]:
        """The words that begin so, each with the number of passages that hold it."""
        query = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term <= ?"
        return dict(self._db.execute(query, (prefix, prefix + "\U0010ffff")))

    def matching(self, expression: str, limit: int) -> list[int]:
        """The first passages that match in FTS5's syntax. Ranking them all would be slow for a common name."""
        rows = self._db.execute("SELECT rowid FROM words WHERE words MATCH ? LIMIT ?", (expression, limit))
        return [id for (id,) in rows]

    def hits(self, passages: list[int]) -> Iterator[Hit]:
        query = """SELECT text, name, start, heading, page, address, title, position, path
            FROM passages p JOIN documents d ON d.id = p.document JOIN files f ON f.id = d.file
            WHERE p.id IN (SELECT value FROM json_each(?))"""
        for packed, *fields, title, position, path in self._db.execute(query, (json.dumps(passages),)):
            yield Hit(Passage(zlib.decompress(packed).decode(), *fields), title, position, os.fsdecode(path))

    def _insert(self, statement: str, *values: object) -> int:
        return self._db.execute(statement, values).lastrowid or 0


def _names(title: str) -> str:
    return " ".join(sorted(title_keys(title)))
