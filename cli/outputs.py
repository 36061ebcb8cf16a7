"""Making sure that a command can write its output, and that nothing of the user's is lost to it."""

import hashlib
import itertools
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError, describe
from ..paths import replacing
from .console import say


def check_output(out: Path, inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace an input."""
    try:
        if out.is_dir():
            raise InputError(f"{out} is a folder; the output needs the name of a file")
        if str(out) == "-" or (out.exists() and not out.is_file()):
            raise InputError(f"{out} is a pipe or a device; the output needs the name of a file")
        if out.exists() and any(path and Path(path).exists() and out.samefile(path) for path in inputs):
            raise InputError(f"{out} is also an input; choose another --out")
        if out.exists() and not os.access(out, os.W_OK):
            raise InputError(f"cannot write {out}: it is read-only; choose another file")
        folder = next(parent for parent in out.resolve().parents if parent.exists())
        # Only a write shows a full disk, a read-only mount, or a name too long for its drafts and notes.
        with tempfile.NamedTemporaryFile(dir=folder, prefix=f".{out.name}.", buffering=0) as trial:
            trial.write(b"\n")
    except OSError as error:
        raise InputError(f"cannot write {out}: {describe(error)}; choose another place") from None


def check_replaceable(out: Path, command: str, *, overwrite: bool) -> None:
    """Refuse a file that is not as this command left it. Content cannot tell: gold looks like an export."""
    if overwrite or not _holds_anything(out):
        return
    note = _note(out)
    if not note.is_file() or note.read_bytes() != _receipt(out, command):
        raise InputError(
            f"{out} exists, and `{command}` did not write it or it has changed since; "
            "choose another file, or pass --overwrite"
        )


@contextmanager
def replaceable(out: Path, command: str) -> Iterator[Path]:
    """Yield a draft of `out`, and leave the hidden note that lets the same command replace it."""
    with replacing(out) as draft:
        yield draft
    with replacing(_note(out)) as draft:
        draft.write_bytes(_receipt(out, command))


def _note(out: Path) -> Path:
    target = out.resolve()
    return target.with_name(f".{target.name}.sum")


def _receipt(out: Path, command: str) -> bytes:
    with out.open("rb") as file:
        return f"kbprompt {command} {hashlib.file_digest(file, 'sha256').hexdigest()}\n".encode()


def check_program_output(out: Path, inputs: Iterable[str | Path | None]) -> None:
    check_output(out, inputs)
    if out.suffix == ".pkl":
        raise InputError("a compiled program is one readable file, and no pickle; give --out a .json file")
    if _holds_anything(out) and not _is_program(out):
        raise InputError(f"{out} exists and is not a compiled program; choose another --out")


def _is_program(path: Path) -> bool:
    try:
        return json.loads(path.read_bytes())["learned"]["program"] in ("kqg_cot", "lmkbc")
    except ValueError, LookupError, TypeError, RecursionError:
        return False


def back_up(out: Path) -> None:
    """Copy the program that is about to be replaced, beside any earlier copies."""
    if not _holds_anything(out):
        return
    content = out.read_bytes()
    names = (out.with_suffix(f".backup{number}{out.suffix}") for number in itertools.count(1))
    backup = next(name for name in names if not name.exists() or (name.is_file() and name.read_bytes() == content))
    with replacing(backup) as draft:
        draft.write_bytes(content)
    say(f"The earlier {out} is kept as {backup}")


def _holds_anything(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0
