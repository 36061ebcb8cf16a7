"""The backend of a dry run, which counts calls and makes none."""

import re
import zlib
from collections.abc import Sequence

from .jobs import Completion, Deliver, Job
from .local.backend import LocalBackend
from .remote.backend import RemoteBackend
from .usage import Meter


class DryRunBackend:
    """Answers each prompt with one of its own demonstrations, which has a real reply's form and usual length."""

    def __init__(self, backend: LocalBackend | RemoteBackend, meter: Meter) -> None:
        self._backend, self._meter = backend, meter

    @property
    def identity(self) -> str:
        return self._backend.identity

    def run(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        for position, job in enumerate(jobs):
            cue = "\n" + job.text.rpartition("\n")[2]
            shown = [rest.partition("\n\n")[0] for rest in job.text.split(cue)[1:-1]] or [""]
            # Another question in place of a rewrite would fail the check, and count a repair that is seldom needed.
            draft = re.search(r"^Draft:(.*)\n.*\Z", job.text, re.M)
            text = draft[1] if draft else shown[zlib.crc32(job.text.encode()) % len(shown)]
            output_tokens = min(job.max_tokens, len(text) // 3 + 1) if text else job.max_tokens
            self._meter.record(job.estimated_input_tokens, output_tokens, self._backend.price)
            deliver(position, Completion(text))
