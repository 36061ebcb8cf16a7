"""A document's text, with what is known of its layout."""

import re
from typing import NamedTuple

_MAX_TITLE = 80
_FIRST_LINES = re.compile(r"\s*(?P<first>.+)\n[ \t]*(?P<next>.?)")


class Unreadable(Exception):
    """A file or line gives no document. The message is the cause, without the file's name."""


class Section(NamedTuple):
    start: int
    """Where its heading begins in the document's text."""
    heading: str


class Document(NamedTuple):
    """What a file, or a line of JSON Lines, says.

    Args:
        name: The title in JSON Lines, and otherwise the file's path.
        text: What the offsets of passages and quotes refer to.
        title: What the document calls itself.
        address: Where it is published.
        sections: In the order of the text.
        pages: Where each page begins in the text, if it has pages.
        body: Where the text begins after any front matter.
    """

    name: str
    text: str
    title: str = ""
    address: str = ""
    sections: tuple[Section, ...] = ()
    pages: tuple[int, ...] = ()
    body: int = 0


def one_line(text: str) -> str:
    return " ".join(text.split())


def first_line_title(text: str) -> str:
    """The first line, if it is a title and not the beginning of a paragraph."""
    lines = _FIRST_LINES.match(text[:1000])
    if not lines:
        return ""
    first = one_line(lines["first"])
    if len(first) > _MAX_TITLE or first.endswith(tuple(".,;:。")) or not any(map(str.isalpha, first)):
        return ""
    stands_apart = lines["next"] in ("", "=", "-")
    is_too_short_to_wrap = len(first) <= _MAX_TITLE // 2 and not lines["next"].islower()
    return first if stands_apart or is_too_short_to_wrap else ""
