"""Recognising a LoRA adapter's folder, without loading torch."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from ...errors import InputError, describe

CONFIG_FILE = "adapter_config.json"
WEIGHTS_FILE = "adapter_model.safetensors"


class LoraInfo(BaseModel):
    """What we need of PEFT's `adapter_config.json`."""

    peft_type: Literal["LORA"]
    base: str = Field(validation_alias="base_model_name_or_path", min_length=1)
    rank: PositiveInt = Field(validation_alias="r")


def is_lora_folder(source: str | Path) -> bool:
    return Path(source, CONFIG_FILE).is_file()


def read_lora(folder: str | Path) -> LoraInfo:
    """The adapter's base model and rank. Raises `InputError` if the folder is not a whole adapter."""
    config = Path(folder, CONFIG_FILE)
    try:
        info = LoraInfo.model_validate_json(config.read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(f"{config}: {describe(error)}") from None
    # PEFT would fall back on a pickle.
    if not Path(folder, WEIGHTS_FILE).is_file():
        raise InputError(f"{folder} has no {WEIGHTS_FILE}")
    return info
