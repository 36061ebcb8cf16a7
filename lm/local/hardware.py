"""Where embedded models run and in what arithmetic, as the user chose it. Nothing here loads torch."""

import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from ...errors import InputError, unknown

DTYPES = ("auto", "int8", "bfloat16", "float32")


@dataclass(frozen=True)
class Hardware:
    device: str = "auto"
    dtype: str = "auto"

    @classmethod
    def chosen(cls, device: str | None = None, dtype: str | None = None) -> Self:
        """What is not given comes from KBPROMPT_DEVICE and KBPROMPT_DTYPE."""
        device = (device or os.environ.get("KBPROMPT_DEVICE") or "auto").lower()
        dtype = (dtype or os.environ.get("KBPROMPT_DTYPE") or "auto").lower()
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
            raise InputError(f"unknown device {device!r}; choose from auto, cpu, cuda, cuda:N, mps")
        if dtype not in DTYPES:
            raise unknown("dtype", dtype, DTYPES)
        if dtype == "int8" and device not in ("auto", "cpu"):
            raise InputError(f"int8 runs on the CPU only, not on {device}")
        return cls(device, dtype)


@contextmanager
def loading_torch() -> Iterator[None]:
    """Wraps the loading of a model, which imports torch and much else."""
    # By default an idle OpenMP thread spins for milliseconds, on a core that another run may need.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    # Each large tensor is fresh memory, and faulting it in by small pages takes up to a tenth of a run.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    # These imports make a million objects and no garbage, and collecting takes a third of their time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
