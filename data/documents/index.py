"""An index of the user's documents, kept on disk and in step with the files."""

import hashlib
import json
import logging
import os
import sqlite3
import threading
import unicodedata
import weakref
from pathlib import Path
from typing import Any, Self

from ...errors import RunError, describe
from ...paths import default_cache_dir
from .files import Paths, find_files, given_paths
from .passages import Passage
from .readers import check_encoding, nothing_readable
from .store import DAMAGE, VERSION, Store
from .updating import Update

_log = logging.getLogger("kbprompt")
_NOT_WRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)
_NOT_DAMAGE = (*_NOT_WRITABLE, sqlite3.SQLITE_FULL, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR)


class DocumentIndex:
    """A `Retriever` over folders and files of text, Markdown, HTML, PDF and JSON Lines.

    Making one reads the files that changed since the last run. It then stays as it is, and threads may share it.

    Args:
        paths: Folders, which are searched to any depth, or files.
        cache: Whether to keep the index for the next run.
        cache_dir: Where it is kept; by default in the user's cache folder.
        encoding: Of text, Markdown, and HTML that declares none. JSON Lines is always UTF-8.
    """

    problems: list[str]
    """What could not be read, each with its file and cause."""
    digest: str
    """Changes with the documents' content, and not with where they lie."""
    documents: int
    changed: int
    """How many documents were indexed in this run."""

    def __init__(
        self, paths: Paths, *, cache: bool = True, cache_dir: str | Path | None = None, encoding: str = "utf-8"
    ) -> None:
        check_encoding(encoding)
        self.paths = given_paths(paths)
        self._encoding = encoding
        self._folder_problems: list[str] = []
        self._files = {file.path: file for file in find_files(self.paths, self._folder_problems)}
        self._file = _index_file(self.paths, cache_dir) if cache else None
        # Nothing under the lock yields, so greenlets may share it too.
        self._lock = threading.Lock()
        self._open(is_damaged=False)
        if not self.documents:
            raise nothing_readable(self.paths, self.problems)

    def retrieve(self, subject: str, question: str, k: int) -> list[Passage]:
        """Up to `k` passages whose text or heading holds the subject, the likeliest to answer the question first."""
        if k < 1:
            return []
        with self._lock:
            try:
                hits = self._ranker.best(subject, question, k)
            except DAMAGE as error:
                if _code(error) in _NOT_DAMAGE:
                    raise self._unusable(error) from None
                self._close()
                self._open(is_damaged=True)
                hits = self._ranker.best(subject, question, k)
        return [hit.passage._replace(document=hit.passage.document or self._files[hit.path].name) for hit in hits]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Another process opens the index for itself."""
        names = ("paths", "_encoding", "_folder_problems", "_files", "_file")
        return {name: getattr(self, name) for name in names}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._lock = threading.Lock()
        self._open(is_damaged=False)

    def _open(self, *, is_damaged: bool) -> None:
        try:
            if self._file is None or not self._open_kept(self._file, is_damaged):
                self._open_temporary(None if is_damaged else self._file)
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def _open_kept(self, file: Path, is_damaged: bool) -> bool:
        """False if the cache cannot be written."""
        from filelock import FileLock

        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            # A second process waits here, and then finds the work done.
            with FileLock(file.with_suffix(".lock")):
                if is_damaged or not self._load_if_sound(file):
                    _log.warning("the index %s is damaged, and is built again", file)
                    for suffix in ("", "-wal", "-shm"):
                        Path(f"{file}{suffix}").unlink(missing_ok=True)
                    self._load(file)
        except (OSError, sqlite3.Error) as error:
            if isinstance(error, sqlite3.Error) and _code(error) not in _NOT_WRITABLE:
                raise
            _log.warning(
                "cannot write to the cache %s (%s), so the index is not kept; --cache-dir names another folder",
                file.parent,
                describe(error),
            )
            return False
        return True

    def _load_if_sound(self, file: Path) -> bool:
        try:
            self._load(file)
        except DAMAGE as error:
            if _code(error) in _NOT_DAMAGE:
                raise
            return False
        return True

    def _open_temporary(self, earlier: Path | None) -> None:
        """Start from a copy of the earlier index, if that can be read."""
        try:
            self._load(None, earlier)
        except DAMAGE:
            if earlier is None:
                raise
            self._load(None)

    def _load(self, file: Path | None, earlier: Path | None = None) -> None:
        from .ranking import Ranker

        store = Store(file)
        self._close = weakref.finalize(self, store.close)
        try:
            if earlier:
                store.copy_from(earlier)
            update = Update(store, self._encoding)
            update.run(self._files.values())
            store.freeze()
            self.problems = self._folder_problems + update.problems
            self.changed = update.changed
            self.documents = store.count_documents()
            self.digest = store.digest()
            self._ranker = Ranker(store)
        except BaseException:
            self._close()
            raise

    def _unusable(self, error: Exception) -> RunError:
        if self._file is None:
            return RunError(f"cannot use a temporary index: {error}")
        return RunError(f"cannot use the index {self._file}: {error}; --cache-dir names another folder")


def _index_file(paths: list[Path], cache_dir: str | Path | None) -> Path:
    # Another Unicode may fold the same text into other words.
    key = json.dumps([VERSION, unicodedata.unidata_version, sorted(set(map(os.path.realpath, paths)))])
    name = hashlib.sha256(key.encode()).hexdigest()[:16]
    return Path(cache_dir or default_cache_dir()).absolute() / "documents" / f"{name}.sqlite"


def _code(error: Exception) -> int:
    # The low byte of SQLite's code is the kind of error.
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
