"""Compiling our programs wherever they sit in a student."""

from collections.abc import Callable

import dspy

from ..errors import InputError


def compiled_copy[Student: dspy.Module, Inner: dspy.Module](
    student: Student, kind: type[Inner], tune: Callable[[Inner], None]
) -> Student:
    """A copy of the student in which `tune` has changed every module of this kind."""
    copy = student.deepcopy()
    programs = [module for _, module in copy.named_sub_modules() if isinstance(module, kind)]
    if not programs:
        raise InputError(f"the student must be a {kind.__name__}, or a module that holds one")
    # Tuning is no part of a caller's trace.
    with dspy.context(trace=None):
        for program in programs:
            tune(program)
    return copy  # pyright: ignore[reportReturnType]
