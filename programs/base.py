"""What the two programs share: learned state that DSPy saves, and the three ways to run."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

import dspy
from dspy.predict.parameter import Parameter
from dspy.utils.exceptions import LMError
from dspy.utils.saving import get_dependency_versions
from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import InputError, describe
from ..paths import replacing
from .calls import Plan
from .drivers import run_many

FORMAT = 1


class Record(BaseModel):
    """A part of a compiled program."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class ProgramState(Record):
    self_hosted: list[str] = []
    """The models that were reached at an address of the user's. Without it, their names would lead elsewhere."""


def self_hosted(lms: Iterable[Any]) -> list[str]:
    def has_address(lm: Any) -> bool:
        return bool(lm.kwargs.get("api_base") or lm.kwargs.get("base_url")) or getattr(
            getattr(lm, "engine", None), "has_address", False
        )

    return [lm.model for lm in lms if lm is not None and has_address(lm)]


State = TypeVar("State", bound=ProgramState)


class Learned(Parameter, Generic[State]):
    """A program's learned state. DSPy saves a `Parameter` however deeply its module is nested."""

    def __init__(self, program: str, state: State) -> None:
        self.program, self.state = program, state

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        return {"format": FORMAT, "program": self.program, **self.state.model_dump(mode="json")}

    def load_state(self, state: dict[str, Any]) -> None:
        fields = dict(state)
        if (version := fields.pop("format", None)) != FORMAT:
            raise InputError(f"the program has format {version!r}, and this release reads {FORMAT}; upgrade kbprompt")
        if (program := fields.pop("program", None)) != self.program:
            raise InputError(f"the saved program is {program!r}, not {self.program!r}")
        try:
            self.state = type(self.state).model_validate(fields)
        except ValidationError as error:
            raise InputError(f"the program is damaged: {describe(error)}") from None

    def reset(self) -> None:
        """DSPy's optimizers reset a student before they start. What ours learned stays."""

    def __deepcopy__(self, memo: dict[int, object]) -> "Learned[State]":
        # The state is replaced, never changed, so copies can share it.
        return Learned(self.program, self.state)


class Program(dspy.Module):
    """A module whose logic is a plan."""

    def plan(self, *args: Any, **inputs: Any) -> Plan[dspy.Prediction]:
        raise NotImplementedError

    def stream(self, rows: Iterable[dspy.Example], **options: Any) -> Iterator[dspy.Prediction | LMError]:
        """Predict many rows, with their calls batched. Yields in order each prediction, or the error of its call."""
        return run_many(self.plan(**self.inputs_of(row), **options) for row in rows)

    def inputs_of(self, row: dspy.Example) -> dict[str, Any]:
        raise NotImplementedError

    def save(self, path: str | Path, save_program: bool = False, modules_to_serialize: Any = None) -> None:
        """Write the program as JSON, whole or not at all."""
        if save_program or Path(path).suffix == ".pkl":
            raise InputError("a pickle could hold keys and past prompts; save to a .json file")
        state = self.dump_state() | {"metadata": {"dependency_versions": get_dependency_versions()}}
        with replacing(path) as draft:
            draft.write_text(_readable(state) + "\n", "utf-8")


def _readable(value: Any, indent: str = "") -> str:
    """Indented JSON in which whatever fits on a line takes one."""
    flat = json.dumps(value, ensure_ascii=False)
    if len(flat) <= 160 or not isinstance(value, dict | list):
        return flat
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _readable(item, inner) for item in value) + f"\n{indent}]"
    lines = (f"{inner}{json.dumps(key, ensure_ascii=False)}: {_readable(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
