"""What the two programs share: how they run over many rows, and how they are saved."""

import asyncio
import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import dspy
from dspy.utils.exceptions import LMError
from dspy.utils.saving import get_dependency_versions

from ..errors import InputError
from ..lm.batching import streamed
from ..paths import replacing

_log = logging.getLogger("kbprompt")
_LONGEST_LINE = 160


class Program(dspy.Module):
    """A module that can also run over many rows at once."""

    row_inputs: ClassVar[tuple[str, ...]]
    """The fields of a row that `forward` takes."""
    predictor_inputs: ClassVar[frozenset[str]]
    """The predictors' input fields that `forward` fills in itself."""

    def __init__(self) -> None:
        super().__init__()
        self._noted: set[str] = set()

    async def aforward(self, *args: Any, **inputs: Any) -> dspy.Prediction:
        # Read past DSPy's guard, which would log that `forward` was called directly.
        forward = object.__getattribute__(self, "forward")
        return await asyncio.to_thread(forward, *args, **inputs)

    def stream(self, rows: Iterable[dspy.Example], **options: Any) -> Iterator[dspy.Prediction | LMError]:
        """Predict many rows, with their calls batched. Yields in order each prediction, or the error of its call."""
        names = (*self.row_inputs, *self.added_inputs())
        return streamed(partial(self, **given_fields(row, names), **options) for row in rows)

    def added_inputs(self) -> list[str]:
        """The input fields that the user added to a predictor's signature. `forward` passes them on."""
        names = (name for predictor in self.predictors() for name in predictor.signature.input_fields)  # pyright: ignore
        return [name for name in dict.fromkeys(names) if name not in self.predictor_inputs]

    def check_added_inputs(self, given: Mapping[str, Any]) -> None:
        for name in given:
            if name not in self.added_inputs():
                raise InputError(f"{type(self).__name__} takes no {name!r}; add it to a predictor's signature first")

    def note(self, message: str) -> None:
        """Log a warning, once."""
        if message not in self._noted:
            self._noted.add(message)
            _log.warning(message)

    @property
    def _compiled(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        # DSPy's optimizers set this flag, and a parent then saves nothing of the module.
        return False

    @_compiled.setter
    def _compiled(self, value: bool) -> None:  # pyright: ignore[reportIncompatibleVariableOverride]
        pass

    def save(self, path: str | Path, save_program: bool = False, modules_to_serialize: Any = None) -> None:
        """Write the program as JSON, whole or not at all."""
        if save_program or Path(path).suffix == ".pkl":
            raise InputError("a compiled program is one readable file, and no pickle; save to a .json file")
        state = self.dump_state() | {"metadata": {"dependency_versions": get_dependency_versions()}}
        with replacing(path) as draft:
            draft.write_text(_readable(state) + "\n", "utf-8")


def given_fields(row: dspy.Example, names: Iterable[str]) -> dict[str, Any]:
    return {name: row[name] for name in names if row.get(name) is not None}


def _readable(value: Any, indent: str = "") -> str:
    """Indented JSON in which whatever fits on a line takes one."""
    flat = json.dumps(value, ensure_ascii=False)
    if len(flat) <= _LONGEST_LINE or not isinstance(value, dict | list):
        return flat
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _readable(item, inner) for item in value) + f"\n{indent}]"
    lines = (f"{inner}{json.dumps(key, ensure_ascii=False)}: {_readable(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
