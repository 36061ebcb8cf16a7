"""Where adapters are kept, and how one comes to be there whole."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ...paths import default_cache_dir, replacing
from ..local.backend import model_identity
from ..local.lora import CONFIG_FILE, WEIGHTS_FILE
from .control import Control
from .rows import Row
from .settings import RECIPE_VERSION, Settings

_log = logging.getLogger("kbprompt")
_DIGEST_LENGTH = 12
_LOCK_POLL_SECONDS = 0.2


def finetuned_dir(cache_dir: str | Path | None = None) -> Path:
    """The folder that holds every fine-tuned adapter. It may not exist yet."""
    return Path(cache_dir or default_cache_dir()).resolve() / "finetuned"


def adapter_name(base: str, rows: Sequence[Row], settings: Settings) -> str:
    """Differs between any two runs that would give other weights."""
    data = [(row.job.messages, row.job.continue_text, row.reply) for row in rows]
    inputs = json.dumps([RECIPE_VERSION, model_identity(base), settings.model_dump(), data])
    return "lora-" + hashlib.sha256(inputs.encode()).hexdigest()[:_DIGEST_LENGTH]


class AdapterSlot:
    """An adapter's folder, and the hidden one beside it in which it is made."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work_dir = folder.with_name(f".{folder.name}.partial")

    @property
    def is_filled(self) -> bool:
        return (self.folder / CONFIG_FILE).is_file() and (self.folder / WEIGHTS_FILE).is_file()

    @contextmanager
    def locked(self, control: Control) -> Iterator[None]:
        """Wait until no other thread or process is making this adapter. A killed one's lock is released."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder.with_name(f".{self.folder.name}.lock"))
        if not _acquire(lock):
            _log.warning("another run is training %s, so this one waits for it", self.folder.name)
            while not _acquire(lock):
                control.raise_if_cancelled()
        try:
            yield
        finally:
            lock.release()

    def publish(self) -> None:
        """Move the finished files into place, and drop the checkpoint."""
        # The config marks a folder as an adapter, so it goes last.
        for name in (WEIGHTS_FILE, CONFIG_FILE):
            with replacing(self.folder / name) as draft:
                shutil.copyfile(self.work_dir / name, draft)
        self.discard_work()

    def discard_work(self) -> None:
        shutil.rmtree(self.work_dir, ignore_errors=True)


def _acquire(lock: FileLock) -> bool:
    try:
        lock.acquire(timeout=_LOCK_POLL_SECONDS)
    except Timeout:
        return False
    return True
