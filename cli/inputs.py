"""Reading what the commands are given."""

from collections.abc import Sequence
from pathlib import Path

import dspy

from ..data import read_facts, read_questions
from ..data.tables import read_rows
from ..errors import InputError
from ..kb.linking import Search
from .console import say_some


def usable_questions(path: Path, encoding: str) -> list[dspy.Example]:
    """A file's usable rows. The others are reported."""
    rows = read_questions(path, encoding=encoding)
    say_some(f"Rows of {path} without a usable form", rows.skipped)
    if not rows:
        raise InputError(f"{path} has no usable forms")
    return rows


def holds_facts(path: Path, encoding: str) -> bool:
    """Whether a file is about subjects and relations, and not about logical forms."""
    headers = ("subject", "subjectentity", "logicalform", "sexpression", "sexpr", "form")
    for row in read_rows(path, headers, encoding):
        return any(key in row.fields for key in headers[:2]) and not any(key in row.fields for key in headers[2:])
    raise InputError(f"{path} has no rows")


def recorded(files: Sequence[Path], encoding: str) -> dict[str, list[dspy.Example]]:
    """Recorded answers by member name, which is the file's name, with its folder's where two would be alike."""
    stems = [file.name.removesuffix(".gz").rpartition(".")[0] or file.name for file in files]
    names = [
        f"{file.parent.name}/{stem}" if stems.count(stem) > 1 else stem for file, stem in zip(files, stems, strict=True)
    ]
    if len(set(names)) < len(names):
        raise InputError("--answers names the same file twice")
    return {name: read_facts(file, encoding=encoding) for name, file in zip(names, files, strict=True)}


def read_links(path: Path, encoding: str) -> dict[str, str]:
    links: dict[str, str] = {}
    for row in read_rows(path, ("label",), encoding):
        label, id = row.text("label"), row.text("id")
        if not label or not id:
            raise row.error("a link needs a `label` and an `id`")
        if links.setdefault(label, id) != id:
            raise row.error(f"{label!r} already has the id {links[label]}")
    return links


def wikidata_search(contact: str | None, api: str | None, cache_dir: Path | None) -> Search | None:
    if contact is None:
        if api:
            raise InputError("--wikidata-api needs --wikidata CONTACT")
        return None
    from ..kb.wikidata import API, Wikidata

    return Wikidata(contact, api=api or API, cache_dir=cache_dir)
