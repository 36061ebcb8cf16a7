"""Replies on disk, so that no finished call is made twice."""

import hashlib
import json
import sqlite3
import threading
from dataclasses import fields
from pathlib import Path

from ..errors import RunError
from .jobs import Completion, Job


class ReplyCache:
    """A SQLite table from the digest of a backend and a job to the reply. It stores no prompt or address."""

    def __init__(self, folder: Path, identity: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / "replies.sqlite"
        self._identity = identity
        self._lock = threading.Lock()
        self._db = sqlite3.connect(self._path, timeout=60, isolation_level=None, check_same_thread=False)
        # A write-ahead log survives a killed process without waiting for the disk on each reply.
        self._execute("PRAGMA journal_mode=WAL")
        self._execute("PRAGMA synchronous=NORMAL")
        self._execute("CREATE TABLE IF NOT EXISTS replies (key BLOB PRIMARY KEY, reply TEXT NOT NULL)")

    def get(self, job: Job) -> Completion | None:
        row = self._execute("SELECT reply FROM replies WHERE key = ?", self._key(job))
        return Completion(**json.loads(row[0])) if row else None

    def put(self, job: Job, completion: Completion) -> None:
        # Without a seed, whoever samples again wants another sample.
        if job.temperature == 0 or job.seed is not None:
            reply = json.dumps({field.name: getattr(completion, field.name) for field in fields(completion)})
            self._execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", self._key(job), reply)

    def _key(self, job: Job) -> bytes:
        return hashlib.sha256(ascii((self._identity, job)).encode()).digest()

    def _execute(self, statement: str, *values: object) -> tuple | None:
        try:
            with self._lock:
                return self._db.execute(statement, values).fetchone()
        except sqlite3.Error as error:
            raise RunError(f"cannot use the reply cache {self._path}: {error}") from None
