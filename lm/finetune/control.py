"""What passes between a caller and the training thread."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass

OnProgress = Callable[[int, int], object]
"""Takes the steps that are done and the steps in all."""


@dataclass(frozen=True)
class Control:
    is_cancelled: Callable[[], bool]
    on_progress: OnProgress | None = None

    def raise_if_cancelled(self) -> None:
        if self.is_cancelled():
            raise CancelledError

    def report(self, done: int, total: int) -> None:
        if self.on_progress:
            self.on_progress(done, total)
