"""The future that `dspy.LM.finetune` returns."""

from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

import dspy
from dspy.clients.provider import TrainingJob
from dspy.clients.utils_finetune import TrainingStatus


class LoraJob(TrainingJob):
    """`result()` gives the tuned model, or raises what went wrong."""

    tuned: dspy.LM | None = None
    """Set by the provider, before DSPy calls `set_result`."""

    def status(self) -> TrainingStatus:
        if self.cancelled():
            return TrainingStatus.cancelled
        if not self.done():
            return TrainingStatus.running
        if self.exception():
            return TrainingStatus.failed
        return TrainingStatus.succeeded

    def cancel(self) -> bool:
        """Training stops after the current step, and leaves a checkpoint. `thread.join()` waits for that."""
        # DSPy's own `cancel` drops the return value.
        return Future.cancel(self)

    def result(self, timeout: float | None = None) -> Any:
        try:
            return super().result(timeout)
        except KeyboardInterrupt:
            # Python would otherwise wait at its exit until the training thread had finished.
            self.cancel()
            raise

    def set_result(self, result: Any) -> None:
        """DSPy passes an error, or a copy of the base LM that has the new name but still the old engine."""
        if isinstance(result, Exception):
            self.set_exception(result)
        elif self.tuned:
            lm = result.copy(engine=self.tuned.engine, async_engine=self.tuned.async_engine)
            with suppress(InvalidStateError):
                super().set_result(lm)

    def set_exception(self, exception: BaseException | None) -> None:
        # A job may be cancelled at any moment, and then stays so.
        with suppress(InvalidStateError):
            super().set_exception(exception)
