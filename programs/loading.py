"""Opening a compiled program."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import dspy

from ..errors import InputError, describe
from ..lm import connect
from .facts.program import PromptEnsemble
from .questions.program import KQGCoT


def load(path: str | Path, *, lms: Mapping[str, dspy.BaseLM] | None = None) -> KQGCoT | PromptEnsemble:
    """The program in a file, as a plain `dspy.Module`. `lms` binds models by the names that it was tuned with."""
    try:
        program = from_state(json.loads(Path(path).read_text("utf-8-sig")))
    except (OSError, InputError) as error:
        raise InputError(f"{path}: {describe(error)}") from None
    except ValueError, KeyError, TypeError, RecursionError:
        raise InputError(f"{path} is not a compiled kbprompt program, or is damaged") from None
    if lms and isinstance(program, PromptEnsemble):
        program.bind(lms=lms)
    elif isinstance(program, KQGCoT):
        _bind_writer(program, Path(path).parent, lms or {})
    return program


def _bind_writer(program: KQGCoT, folder: Path, lms: Mapping[str, dspy.BaseLM]) -> None:
    state = program.learned.state
    weights = state.writer.weights
    program.set_lm(next((lms[name] for name in (weights, *state.models) if name in lms), None))
    if weights and (folder / weights).is_dir():
        program.weights_folder = (folder / weights).resolve()
        program.rewrite.lm = lms.get(weights) or connect(f"local/{program.weights_folder}")


def from_state(state: Mapping[str, Any]) -> KQGCoT | PromptEnsemble:
    """The program whose `dump_state` this is."""
    program = KQGCoT() if state["learned"]["program"] == "kqg_cot" else PromptEnsemble([])
    # DSPy's own `load_state` would do all this twice, to try it on a copy first.
    for name, parameter in program.named_parameters():
        parameter.load_state(state[name])
    return program
