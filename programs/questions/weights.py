"""The fine-tuned weights that lie beside a program."""

import re
import shutil
from pathlib import Path

import dspy

from ...paths import replacing


def runs_weights(lm: dspy.BaseLM, weights: str) -> bool:
    """Whether the model has the weights' name, as it does in our engine and when vLLM serves them."""
    return re.split(r"[/\\]", lm.model.rstrip("/\\"))[-1] == weights


def copy_weights(folder: Path, beside: Path) -> None:
    target = beside / folder.name
    if target.resolve() == folder.resolve():
        return
    for file in folder.glob("adapter_*"):
        with replacing(target / file.name) as draft:
            shutil.copyfile(file, draft)
