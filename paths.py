"""Where files go, how they get there whole, and how a pipe comes to be read like one."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


def default_cache_dir() -> Path:
    """KBPROMPT_CACHE, or else the user's cache folder."""
    import platformdirs

    return Path(os.environ.get("KBPROMPT_CACHE") or platformdirs.user_cache_path("kbprompt"))


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only once the block has succeeded."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class _Copies:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._by_pipe: dict[Path, Path] = {}

    def of(self, pipe: Path) -> Path:
        if pipe not in self._by_pipe:
            copy = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="kbprompt-")), pipe.name)
            with copy.open("wb") as target:
                if str(pipe) == "-":
                    shutil.copyfileobj(sys.stdin.buffer, target)
                else:
                    with pipe.open("rb") as source:
                        shutil.copyfileobj(source, target)
            self._by_pipe[pipe] = copy
        return self._by_pipe[pipe]


_kept: list[_Copies] = []


@contextmanager
def keeping_pipes() -> Iterator[None]:
    """While the block runs, `rereadable` copies each pipe to a temporary file, once."""
    with ExitStack() as stack:
        _kept.append(_Copies(stack))
        stack.callback(_kept.pop)
        yield


def rereadable(path: str | Path) -> Path:
    """The file to open for a path, which may be a pipe, or `-` for standard input."""
    path = Path(path)
    return _kept[-1].of(path) if _kept and is_pipe(path) else path


def is_pipe(path: Path) -> bool:
    # A descriptor may share its position between readers, even if a regular file is behind it.
    return str(path) in ("-", "/dev/stdin") or path.parent == Path("/dev/fd") or path.is_fifo()
