"""The state from which a killed run goes on."""

import logging
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ...paths import replacing
from .learner import Learner

_log = logging.getLogger("kbprompt")
_ADAM_STATE = ("step", "exp_avg", "exp_avg_sq")


def save_checkpoint(path: Path, learner: Learner, done: int) -> None:
    """The rows' order follows from the seed, and there is no dropout, so no random state is kept."""
    tensors = {"done": torch.tensor(done)}
    for name, weight in learner.weights.items():
        tensors[name] = weight.detach()
        for part in _ADAM_STATE:
            tensors[f"{name}.{part}"] = learner.optimizer.state[weight][part]
    with replacing(path) as draft:
        save_file(tensors, draft)


def restore_checkpoint(path: Path, learner: Learner) -> int:
    """Returns the steps that are done: none, if there is no usable checkpoint."""
    if not path.exists():
        return 0
    try:
        tensors = load_file(path)
        done = int(tensors["done"])
        saved = [tensors[name] for name in learner.weights]
        adam = [{part: tensors[f"{name}.{part}"].clone() for part in _ADAM_STATE} for name in learner.weights]
    except SafetensorError, KeyError:
        _log.warning("the checkpoint is damaged, so fine-tuning starts again")
        return 0
    for weight, values in zip(learner.weights.values(), saved, strict=True):
        weight.data.copy_(values)
    state = learner.optimizer.state_dict()
    state["state"] = dict(enumerate(adam))
    learner.optimizer.load_state_dict(state)
    return done
