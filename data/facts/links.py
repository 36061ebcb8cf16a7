"""Reading the user's own table of labels and ids."""

from pathlib import Path

from ...errors import InputError
from ..tables import read_rows
from .cells import checked_id
from .ids import plain_id


def read_links(path: str | Path, *, encoding: str = "utf-8") -> dict[str, str]:
    links: dict[str, str] = {}
    for row in read_rows(path, ("label",), encoding):
        label = row.text("label")
        id = plain_id(checked_id(row, row.text("id")))
        if not label or not id:
            raise row.error("a link needs a `label` and an `id`")
        if links.setdefault(label, id) != id:
            raise row.error(f"{label!r} already has the id {links[label]}; keep one of the two")
    if not links:
        raise InputError(f"{path} has no links; it needs rows under the columns `label` and `id`")
    return links
