"""The `dspy.Provider` of embedded models."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from dspy.clients.provider import Provider
from dspy.clients.utils_finetune import TrainDataFormat
from pydantic import ValidationError

from ...errors import InputError, RunError, describe
from ..local.hardware import Hardware, loading_torch
from ..local.lora import is_lora_folder
from ..usage import Meter
from .control import Control
from .job import LoraJob
from .rows import Row, read_rows
from .settings import Settings
from .store import AdapterSlot, adapter_name, finetuned_dir


class LoraProvider(Provider):
    """Trains a LoRA adapter in this process. The arguments are `connect`'s, and pass on to the tuned model.

    Args:
        cache: Whether a finished adapter or a checkpoint is reused. The new adapter is written either way.
        cache_dir: Holds the `finetuned` folder.
        meter: Counts the tuned model's calls.
        dry_run: Train and write nothing. The tuned model has its real name, though its folder may not exist.
        hardware: Its device does the training too.
    """

    def __init__(
        self,
        cache: bool = True,
        cache_dir: str | Path | None = None,
        meter: Meter | None = None,
        dry_run: bool = False,
        hardware: Hardware | None = None,
    ) -> None:
        super().__init__()
        self.finetunable = True
        self.TrainingJob = LoraJob
        self._cache = cache
        self._cache_dir = cache_dir
        self._meter = meter
        self._dry_run = dry_run
        self._hardware = hardware or Hardware()

    @staticmethod
    def is_provider_model(model: str) -> bool:
        return model.startswith("local/")

    # DSPy declares it static, but calls it on the instance.
    def finetune(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        job: LoraJob,
        model: str,
        train_data: list[dict[str, Any]],
        train_data_format: TrainDataFormat | str | None,
        train_kwargs: dict[str, Any] | None = None,
    ) -> str:
        """The tuned model's name. `train_kwargs` holds `on_progress` and the fields of `Settings`."""
        from .. import connect

        options = dict(train_kwargs or {})
        control = Control(job.cancelled, options.pop("on_progress", None))
        try:
            rows = read_rows(train_data, train_data_format)
            folder = self._adapter(_base(model), rows, _settings(options), control)
        except Exception as error:
            # If it were raised, DSPy would log it too, and the user would read it twice.
            job.set_exception(error)
            return model
        job.tuned = connect(
            f"local/{folder}",
            cache=self._cache,
            cache_dir=self._cache_dir,
            meter=self._meter,
            dry_run=self._dry_run,
            **asdict(self._hardware),
        )
        return job.tuned.model

    def _adapter(self, base: str, rows: Sequence[Row], settings: Settings, control: Control) -> Path:
        slot = AdapterSlot(finetuned_dir(self._cache_dir) / adapter_name(base, rows, settings))
        if self._dry_run or self._can_reuse(slot):
            return slot.folder
        try:
            with slot.locked(control):
                # Another run may have finished it while this one waited.
                if not self._can_reuse(slot):
                    self._train(base, rows, settings, slot, control)
        except OSError as error:
            raise RunError(f"cannot write {slot.folder}: {describe(error)}") from error
        return slot.folder

    def _can_reuse(self, slot: AdapterSlot) -> bool:
        return self._cache and slot.is_filled

    def _train(self, base: str, rows: Sequence[Row], settings: Settings, slot: AdapterSlot, control: Control) -> None:
        with loading_torch():
            from ..local.devices import device_of, explaining_memory
            from .training import train

        if not self._cache:
            slot.discard_work()
        device = device_of(self._hardware)
        with explaining_memory(base, device):
            train(base, rows, settings, slot.work_dir, control, device)
        slot.publish()

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        # Copies of a program share the meter.
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # Like a pickled engine, it holds no meter and no folder of this machine.
        return type(self), ()


def _base(model: str) -> str:
    source = model.removeprefix("local/")
    if is_lora_folder(source):
        raise InputError(f"{model} is already fine-tuned; fine-tune its base model on all the rows")
    # The adapter names its base, and must find it from any working folder.
    if Path(source).is_dir():
        return str(Path(source).resolve())
    return source


def _settings(options: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(options)
    except ValidationError as error:
        raise InputError(f"train_kwargs: {describe(error)}") from None
