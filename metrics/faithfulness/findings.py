"""What a part of the check reports."""

from typing import NamedTuple

from ...kb.verbalize.descriptions import Link


class Finding(NamedTuple):
    """A reason to reject a question if it `is_certain`, and else only not to vouch for it."""

    text: str
    is_certain: bool = True


def quoted(link: Link) -> str:
    return repr(link.entry.label or link.entry.sentence)
