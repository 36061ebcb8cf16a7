"""Opening a compiled program."""

import json
from collections.abc import Mapping
from pathlib import Path

import dspy

from ..errors import InputError, describe
from .ensemble import PromptEnsemble
from .kqg import KQGCoT


def load(path: str | Path, *, lms: Mapping[str, dspy.BaseLM] | None = None) -> KQGCoT | PromptEnsemble:
    """The program in a file, as a plain `dspy.Module`. `lms` binds models by the names that it was tuned with."""
    try:
        state = json.loads(Path(path).read_text("utf-8-sig"))
        kind = state["learned"]["program"]
    except OSError as error:
        raise InputError(f"{path}: {describe(error)}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is not a compiled kbprompt program") from None
    program = KQGCoT() if kind == "kqg_cot" else PromptEnsemble([])
    try:
        # DSPy's own `load_state` would do all this twice, to try it on a copy first.
        for name, parameter in program.named_parameters():
            parameter.load_state(state[name])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (KeyError, TypeError) as error:
        raise InputError(f"{path}: the program is damaged: {error} is missing or wrong") from None
    if lms and isinstance(program, PromptEnsemble):
        program.bind(lms=lms)
    elif lms:
        program.set_lm(next((lms[name] for name in program.learned.state.models if name in lms), None))
    return program
