"""Bringing the index in step with the files."""

import hashlib
import json
import time
from collections.abc import Iterable
from pathlib import Path

from ...errors import describe
from .document import Document
from .files import File
from .readers import is_json_lines, read_file
from .store import Store, StoredFile

_SECONDS_PER_COMMIT = 5


class Update:
    """Reads the files that changed, and indexes the documents that did. A killed run is taken up where it stopped."""

    def __init__(self, store: Store, encoding: str) -> None:
        self._store = store
        self._encoding = encoding
        self._committed_at = time.monotonic()
        self.changed = 0
        self.problems: list[str] = []

    def run(self, files: Iterable[File]) -> None:
        stored = self._store.files()
        for file in files:
            causes = self._refresh(file, stored.pop(file.path, None))
            self.problems.extend(f"{file.name}: {cause}" for cause in causes)
        for gone in stored.values():
            self._store.remove_file(gone.id)
        self._store.commit()

    def _refresh(self, file: File, stored: StoredFile | None) -> list[str]:
        """Returns the file's problems."""
        stored = stored or StoredFile(self._store.add_file(file.path), "", [])
        try:
            stamp = self._stamp(file)
            if stamp == stored.stamp:
                return stored.problems
            self._store.mark_file(StoredFile(stored.id, "", []))
            problems: list[str] = []
            self._replace(stored.id, file, read_file(file, self._encoding, problems.append))
        except OSError as error:
            # Without a stamp, the file is tried again on the next run.
            stamp = ""
            problems = [describe(error)]
            self._replace(stored.id, file, [])
        self._store.mark_file(StoredFile(stored.id, stamp, problems))
        return problems

    def _stamp(self, file: File) -> str:
        found = Path(file.path).stat()
        # The change time shows an edit even where the modification time was set back.
        return json.dumps([found.st_size, found.st_mtime_ns, found.st_ctime_ns, self._encoding, Path(file.name).name])

    def _replace(self, id: int, file: File, documents: Iterable[Document]) -> None:
        stored = self._store.documents_of(id)
        current: set[bytes] = set()
        for named in documents:
            # A file's path is filled in on retrieval, as that run spells it.
            document = named if is_json_lines(file.name) else named._replace(name="")
            digest = hashlib.sha256(json.dumps(document).encode()).digest()[:16]
            if digest not in stored and digest not in current:
                self._store.add_document(id, digest, document)
                self.changed += 1
                self._commit_if_due()
            current.add(digest)
        for digest in stored.keys() - current:
            self._store.remove_document(stored[digest])

    def _commit_if_due(self) -> None:
        if time.monotonic() - self._committed_at > _SECONDS_PER_COMMIT:
            self._store.commit()
            self._committed_at = time.monotonic()
