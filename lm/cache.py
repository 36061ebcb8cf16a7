"""Replies on disk, so that no finished call is made twice."""

import hashlib
import json
import logging
from dataclasses import fields, replace
from pathlib import Path

from pydantic import TypeAdapter

from .database import CacheFile
from .jobs import Completion, Job

_log = logging.getLogger("kbprompt")
_COMPLETION = TypeAdapter(Completion)


class ReplyCache:
    """A table from the digest of a backend and a job to the reply. It stores no prompt or address."""

    def __init__(self, folder: Path, identity: str) -> None:
        self._file = CacheFile(folder / "replies.sqlite", "replies (key BLOB PRIMARY KEY, reply TEXT NOT NULL)")
        self._identity = identity

    def get(self, job: Job) -> Completion | None:
        """The reply to this job, if a usable one is stored."""
        row = self._file.read("SELECT reply FROM replies WHERE key = ?", self._key(job))
        if row is None:
            return None
        try:
            stored = json.loads(row)
            completion = _COMPLETION.validate_python(stored)
        except TypeError, ValueError:
            _log.warning("a reply in the cache is damaged, so the model is asked again")
            return None
        if completion.is_blank:
            return None
        if "dropped" not in stored:
            return _from_old_row(job, completion)
        return completion

    def put(self, job: Job, completion: Completion) -> None:
        # Without a seed, whoever samples again wants another sample.
        is_repeatable = job.temperature == 0 or job.seed is not None
        if is_repeatable and not completion.is_blank:
            reply = json.dumps({field.name: getattr(completion, field.name) for field in fields(completion)})
            self._file.write("INSERT OR REPLACE INTO replies VALUES (?, ?)", self._key(job), reply)

    def _key(self, job: Job) -> bytes:
        return hashlib.sha256(ascii((self._identity, job)).encode()).digest()


def _from_old_row(job: Job, completion: Completion) -> Completion | None:
    """Rows of version 0.2 tell neither what was dropped nor whether the server aborted, but their content may."""
    text = completion.text.strip()
    breaks_off = job.list_limit is not None and text.startswith("[") and "]" not in text
    if breaks_off and not completion.truncated:
        return None
    if job.logprobs is not None and not completion.tokens:
        return replace(completion, dropped=("logprobs",))
    return completion
