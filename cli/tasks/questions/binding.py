"""Giving a compiled question writer its model."""

from pathlib import Path

from ....errors import InputError
from ....programs import KQGCoT
from ...console import say
from ...session import Session


def bind_model(program: KQGCoT, path: Path, session: Session) -> None:
    """The model that the user named, or else the program's fine-tuned weights, or else the one it was compiled for."""
    session.one_model()
    state = program.learned.state
    names = session.model_names(state, state.models)
    weights = state.writer.weights
    if weights and not session.options.lm:
        names = [f"local/{_weights_beside(path, weights)}"]
    [lm] = session.connect(names).values()
    program.set_lm(lm)
    if state.models and lm.model not in state.models and not weights:
        say(f"Note: the program was compiled for {state.models[0]} and now runs on {lm.model}")


def _weights_beside(program: Path, weights: str) -> Path:
    folder = program.parent / weights
    if not folder.is_dir():
        raise InputError(f"{program} needs its fine-tuned weights in {folder}; copy them there, or pass --lm")
    return folder.resolve()
