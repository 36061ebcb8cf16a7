"""A program's learned state, as a parameter that DSPy saves."""

from collections.abc import Callable, Iterable
from typing import Any

from dspy.predict.parameter import Parameter
from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import InputError, describe
from .migrations import FORMAT, migrated


class Record(BaseModel):
    """A part of a compiled program."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class ProgramState(Record):
    self_hosted: list[str] = []
    """The models that were reached at an address of the user's. Without it, their names would lead elsewhere."""


def self_hosted(lms: Iterable[Any]) -> list[str]:
    def has_address(lm: Any) -> bool:
        return lm.kwargs.get("api_base") or lm.kwargs.get("base_url") or getattr(lm.engine, "has_address", False)

    return [lm.model for lm in lms if lm is not None and has_address(lm)]


class Learned[State: ProgramState](Parameter):
    """Holds a program's state. DSPy saves a `Parameter` however deeply its module is nested.

    Args:
        program: The program's name, which is saved with it.
        state: An immutable record. It is replaced, never changed, so copies share it.
    """

    def __init__(self, program: str, state: State) -> None:
        self.program = program
        self.state = state
        self._derived: tuple[tuple[object, ...], Any] | None = None

    def derived[Derived](self, build: Callable[..., Derived], *others: object) -> Derived:
        """`build(state, *others)`, which is kept until one of those is replaced."""
        arguments = (self.state, *others)
        if self._derived is None or list(map(id, self._derived[0])) != list(map(id, arguments)):
            self._derived = (arguments, build(*arguments))
        return self._derived[1]

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        return {"format": FORMAT, "program": self.program, **self.state.model_dump(mode="json")}

    def load_state(self, state: dict[str, Any]) -> None:
        if state.get("program") != self.program:
            raise InputError(f"the saved program is {state.get('program')!r}, not {self.program!r}")
        fields = {name: value for name, value in migrated(state).items() if name not in ("format", "program")}
        try:
            self.state = type(self.state).model_validate(fields)
        except ValidationError as error:
            raise InputError(f"the program is damaged: {describe(error)}") from None

    def reset(self) -> None:
        """DSPy's optimizers reset a student before they start. What ours learned stays."""

    def __deepcopy__(self, memo: dict[int, object]) -> Learned[State]:
        twin = Learned(self.program, self.state)
        twin._derived = self._derived
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return Learned, (self.program, self.state)
