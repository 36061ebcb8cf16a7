"""The backend that runs a model in this process."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dspy.utils.exceptions import LMError

from ..gathering import Gatherer
from ..jobs import Completion, Deliver, Job
from ..usage import Meter, Price
from .hardware import Hardware, loading_torch
from .lora import CONFIG_FILE, WEIGHTS_FILE, is_lora_folder, read_lora

if TYPE_CHECKING:
    from .model import LoadedModel


class LocalBackend:
    """Runs one batch at a time. The weights load on the first job.

    Args:
        source: A hub id, or the folder of a model or of a LoRA adapter.
        meter: Counts the calls.
        hardware: Where it runs, and in what arithmetic.
    """

    price = Price()

    def __init__(self, source: str, meter: Meter, hardware: Hardware) -> None:
        self._hardware = hardware
        self._source = source
        self._meter = meter
        self._gatherer = Gatherer(self._run_batch, batches_at_once=1)

    @property
    def identity(self) -> str:
        dtype = self._hardware.dtype
        return model_identity(self._source) + ("" if dtype == "auto" else f" in {dtype}")

    @cached_property
    def _model(self) -> LoadedModel:
        with loading_torch():
            from .model import LoadedModel

            return LoadedModel(self._source, self._hardware)

    def run(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        self._gatherer.run(jobs, deliver)

    def _run_batch(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        def count_and_deliver(position: int, outcome: Completion | LMError) -> None:
            if isinstance(outcome, Completion):
                self._meter.record(outcome.input_tokens, outcome.output_tokens, self.price)
            deliver(position, outcome)

        self._model.run(jobs, count_and_deliver)


def model_identity(source: str) -> str:
    """Differs between any two models. An adapter keeps its own wherever it is copied."""
    if not is_lora_folder(source):
        return _weights_identity(source)
    base = read_lora(source).base
    digest = hashlib.sha256()
    for name in (CONFIG_FILE, WEIGHTS_FILE):
        digest.update(Path(source, name).read_bytes())
    return f"lora {digest.hexdigest()} on {_weights_identity(base)}"


def _weights_identity(source: str) -> str:
    folder = Path(source)
    if not folder.is_dir():
        return f"hub {source}"
    # Weights saved again under the same name are another model.
    files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir())
    return f"folder {folder.resolve()} {files}"
