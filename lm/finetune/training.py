"""The training loop."""

import math
import random
import time
from collections.abc import Sequence
from pathlib import Path

import torch

from ..local.devices import has_bfloat16
from ..local.loading import context_length, load
from .checkpoint import restore_checkpoint, save_checkpoint
from .control import Control
from .encoding import encode_rows
from .learner import Learner
from .packing import TokenRow
from .rows import Row
from .settings import CHECKPOINT_SECONDS, WARMUP_SHARE, Settings


def train(
    base: str, rows: Sequence[Row], settings: Settings, work_dir: Path, control: Control, device: torch.device
) -> None:
    """Write an adapter's files to `work_dir`, going on from the checkpoint there if there is one."""
    tokenizer, model = load(base, torch.bfloat16 if has_bfloat16(device) else torch.float32)
    max_tokens = min(settings.max_row_tokens, context_length(tokenizer, model))
    batches = _batches(encode_rows(tokenizer, rows, max_tokens), settings)
    total = len(batches)
    learner = Learner(model.to(device), settings)
    checkpoint = work_dir / "checkpoint.safetensors"
    done = restore_checkpoint(checkpoint, learner)
    control.report(done, total)

    saved_at = time.monotonic()
    while done < total:
        control.raise_if_cancelled()
        learner.step(batches[done], settings.learning_rate * _rate_share(done, total))
        done += 1
        control.report(done, total)
        if control.is_cancelled() or time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            save_checkpoint(checkpoint, learner, done)
            saved_at = time.monotonic()
    learner.save(work_dir)


def _batches(rows: list[TokenRow], settings: Settings) -> list[list[TokenRow]]:
    """Every step's rows. Packs have no padding, so nothing is gained by sorting on length."""
    generator = random.Random(settings.seed)
    size = settings.batch_size
    batches = []
    for _ in range(settings.epochs_for(len(rows))):
        shuffled = generator.sample(rows, len(rows))
        batches += [shuffled[start : start + size] for start in range(0, len(rows), size)]
    return batches


def _rate_share(step: int, total: int) -> float:
    warmup = math.ceil(total * WARMUP_SHARE)
    rising = (step + 1) / warmup
    falling = (total - step) / (total - warmup + 1)
    return min(rising, falling)
