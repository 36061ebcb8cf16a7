"""Finding the files under the paths that the user named."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, describe

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class File(NamedTuple):
    name: str
    """The path as given, joined with the part under a given folder."""
    path: str
    """The same file from any working directory."""


def given_paths(paths: Paths) -> list[Path]:
    """The paths as a list, each of which exists."""
    names = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not names:
        raise InputError("no documents were named; give a folder or a file")
    for name in names:
        try:
            # Not `Path.stat`, for which an empty name is the working directory.
            os.stat(name)  # noqa: PTH116
        except (OSError, ValueError) as error:
            raise InputError(f"{name}: {describe(error)}") from None
    return [Path(name) for name in names]


def find_files(paths: Iterable[Path], problems: list[str]) -> Iterator[File]:
    """Each file once, however many links lead to it. A folder that cannot be listed is added to `problems`."""
    seen: set[str] = set()
    for path in paths:
        yield from _files_under(File(str(path), os.path.realpath(path)), seen, problems)


def _files_under(place: File, seen: set[str], problems: list[str]) -> Iterator[File]:
    if place.path in seen:
        return
    seen.add(place.path)
    if not os.path.isdir(place.path):  # noqa: PTH112
        yield place
        return
    try:
        with os.scandir(place.path) as listing:
            # A file is known by its own name rather than by a link's.
            entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError as error:
        problems.append(f"{place.name}: {describe(error)}")
        return
    for entry in entries:
        if not entry.name.startswith("."):
            path = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
            yield from _files_under(File(str(Path(place.name, entry.name)), path), seen, problems)
