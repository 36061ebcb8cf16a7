"""A SQLite file that serves as a cache."""

import logging
import sqlite3
import threading
from pathlib import Path
from typing import Any

from ..errors import RunError, describe

_log = logging.getLogger("kbprompt")
_NOT_WRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)


class CacheFile:
    """One table, shared by threads. A file that cannot be written is only read, with a warning.

    Args:
        path: The file, which is made if it is missing.
        table: The table's name and columns, as `CREATE TABLE` takes them.
    """

    def __init__(self, path: Path, table: str) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._is_writable = True
        try:
            self._db = _open_to_write(path, table)
        except (OSError, sqlite3.Error) as error:
            self._stop_writing(error)
            self._db = _open_to_read(path, table)

    def read(self, query: str, *values: object) -> Any:
        """The first value that the query finds, or None. Text comes as bytes, since a damaged row may not decode."""
        try:
            with self._lock:
                row = self._db.execute(query, values).fetchone()
        except sqlite3.Error as error:
            raise self._unusable(error) from None
        return row[0] if row else None

    def write(self, statement: str, *values: object) -> None:
        try:
            with self._lock:
                if self._is_writable:
                    self._db.execute(statement, values)
        except sqlite3.Error as error:
            self._stop_writing(error)

    def _stop_writing(self, error: OSError | sqlite3.Error) -> None:
        # The low byte of SQLite's code is the kind of error.
        if isinstance(error, sqlite3.Error) and error.sqlite_errorcode & 0xFF not in _NOT_WRITABLE:
            raise self._unusable(error) from None
        self._is_writable = False
        _log.warning(
            "cannot write to the cache %s (%s), so new replies are not kept; --cache-dir names another folder",
            self._path,
            describe(error),
        )

    def _unusable(self, error: sqlite3.Error) -> RunError:
        return RunError(f"cannot use the cache {self._path}: {error}; --cache-dir names another folder")


def _connect(address: str) -> sqlite3.Connection:
    db = sqlite3.connect(address, timeout=60, isolation_level=None, check_same_thread=False, uri=True)
    db.text_factory = bytes
    return db


def _open_to_write(path: Path, table: str) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    db = _connect(path.absolute().as_uri())
    # A write-ahead log survives a killed process without waiting for the disk on each reply.
    db.execute("PRAGMA journal_mode=WAL")
    db.execute("PRAGMA synchronous=NORMAL")
    db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    return db


def _open_to_read(path: Path, table: str) -> sqlite3.Connection:
    """The file's table, or an empty one if the file cannot be read either."""
    try:
        # Even a reader makes a file beside the database, unless it takes the database to be immutable.
        db = _connect(f"{path.absolute().as_uri()}?immutable=1")
        db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    except sqlite3.Error:
        db = _connect(":memory:")
        db.execute(f"CREATE TABLE {table}")
    return db
