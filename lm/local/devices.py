"""The devices of this machine, and their memory."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
import torch
from dspy.utils.exceptions import LMConfigurationError

from .hardware import Hardware

_ADVICE = "Use a smaller model, a narrower --dtype or another --device, or serve the model with vLLM"


def device_of(hardware: Hardware) -> torch.device:
    """The chosen device. Left open, it is a CUDA GPU if there is one, and else the CPU."""
    if hardware.device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() and hardware.dtype != "int8" else "cpu")
    device = torch.device(hardware.device)
    if (device.index or 0) >= torch.get_device_module(device).device_count():
        raise LMConfigurationError(f"PyTorch finds no device {hardware.device!r} here; choose another with --device")
    return device


def has_onednn(device: torch.device) -> bool:
    return device.type == "cpu" and platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in it. Emulated, it is slower than 32 bits."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return has_onednn(device) and torch.cpu.get_capabilities()["avx512_bf16"]


def free_bytes(device: torch.device) -> int:
    return torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else psutil.virtual_memory().available


def check_room(source: str, needed: int, device: torch.device) -> None:
    """Linux kills a process that outgrows the memory, without a word, so this is asked beforehand."""
    free = free_bytes(device)
    if needed > free:
        sizes = f"{needed / 1e9:.1f} GB on {device}, where {free / 1e9:.1f} GB are free"
        raise LMConfigurationError(f"the weights of {source} need {sizes}. {_ADVICE}")


@contextmanager
def explaining_memory(source: str, device: torch.device) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # Only CUDA's allocator has an exception class of its own.
        is_memory = any(words in str(error).lower() for words in ("out of memory", "allocate memory"))
        if not is_memory and not isinstance(error, MemoryError):
            raise
        raise LMConfigurationError(f"{source} ran out of memory on {device}. {_ADVICE}") from None
