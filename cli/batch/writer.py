"""A predictions file that a later run can go on with."""

import heapq
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from ...errors import InputError, RunError
from ...paths import replacing
from ..tasks.protocol import Record


class ResumableWriter:
    """JSON Lines in input order. Each record holds its input's `row` number, which is how gaps are found."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.last = 0
        self.gaps: set[int] = set()
        """Rows before the last that are absent, or were written with a vote missing."""
        if path.exists():
            with path.open("rb+") as file:
                self._scan(file)

    def _scan(self, file: BinaryIO) -> None:
        whole = 0
        for number, line in enumerate(file, 1):
            # A kill or a full disk can tear the last line.
            if not line.endswith(b"\n"):
                break
            try:
                record = json.loads(line)
                if record["row"] <= self.last:
                    raise ValueError
            except ValueError, KeyError, TypeError:
                raise InputError(
                    f"{self._path}, row {number}: changed since it was written; pass --overwrite"
                ) from None
            self.gaps.update(range(self.last + 1, record["row"] + bool(record.get("Missing"))))
            self.last, whole = record["row"], whole + len(line)
        file.truncate(whole)

    def fill(self, records: Iterable[Record]) -> None:
        """Put records into their gaps, in one step."""
        if not (lines := {record["row"]: _line(record) for record in records}):
            return
        with replacing(self._path) as draft, self._path.open("rb") as old, draft.open("wb") as new:
            kept = ((row, line) for line in old if (row := json.loads(line)["row"]) not in lines)
            new.writelines(line for _, line in heapq.merge(kept, lines.items()))

    def append(self, records: Iterable[Record]) -> None:
        with self._path.open("ab") as file:
            for record in records:
                file.write(_line(record))
                file.flush()


@contextmanager
def opened(path: Path, fingerprint: str, *, overwrite: bool) -> Iterator[ResumableWriter]:
    """The file's writer, if it is new or was begun under this fingerprint, which a hidden file beside it keeps."""
    path.parent.mkdir(parents=True, exist_ok=True)
    note, lock = path.with_name(f".{path.name}.run"), FileLock(path.with_name(f".{path.name}.lock"))
    try:
        with lock.acquire(blocking=False):
            if overwrite:
                path.unlink(missing_ok=True)
            if not path.exists() or not path.stat().st_size:
                with replacing(note) as draft:
                    draft.write_text(fingerprint)
            elif not note.exists() or note.read_text() != fingerprint:
                raise InputError(
                    f"{path} comes from another program, input, server or setting; "
                    "choose another --out, or pass --overwrite"
                )
            yield ResumableWriter(path)
    except Timeout:
        raise InputError(f"another run is writing {path}") from None
    except OSError as error:
        raise RunError(
            f"cannot write {path}: {error.strerror}; finished rows are kept, so run again to go on"
        ) from None


def _line(record: Record) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n"
