"""The errors that kbprompt raises. Failures of a model arrive as DSPy's own `LMError`s."""

import difflib
from collections.abc import Iterable
from typing import Any, cast


class KBPromptError(Exception):
    """The root of every error raised by kbprompt."""


class InputError(KBPromptError, ValueError):
    """A file, row or argument is wrong. The command line exits with 2."""


class UnusableRow(InputError):
    """A well-formed row that offers nothing to work on, such as a form that is `null`."""


class MalformedQuery(InputError):
    """Text that is not valid SPARQL."""


class RunError(KBPromptError):
    """Sound input could not be processed. The command line exits with 1."""


class UnusableReplies(RunError):
    """Too few of a model's replies held an answer."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with a suggestion for a near miss."""
    by_folded = {option.casefold(): option for option in known}
    if near := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return InputError(f"unknown {kind} {name!r}; did you mean {by_folded[near[0]]!r}?")
    return InputError(f"unknown {kind} {name!r}; choose from {', '.join(by_folded.values())}")


def describe(error: Exception) -> str:
    """One line for another library's error. Pydantic's would otherwise quote the input, which may hold a key."""
    if callable(problems := getattr(error, "errors", None)):
        first = cast(list[dict[str, Any]], problems())[0]
        place = ".".join(map(str, first["loc"]))
        return f"{place}: {first['msg']}".removeprefix(": ").replace("Value error, ", "")
    return getattr(error, "strerror", None) or str(error)
