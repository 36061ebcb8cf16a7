"""Lists and tables in Markdown."""

import re
from functools import cache
from typing import TYPE_CHECKING

from .context import introduces, is_aside
from .listed import Doubtful, meaning
from .names import is_description, is_name, listed_name
from .vocabulary import KEYS, PARTICLES, ROLES, casts_doubt, is_place, parts_of_speech

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_LISTS = ("bullet_list", "ordered_list", "table")
_OTHER_BULLET = re.compile(r"^([ \t]*)(?:[•●◦▪‣・–—]|[a-z]\) )[ \t]*", re.M)
_RUN_IN_BULLET = re.compile(r"(?<=\S) +(?=[•●] )")
_RUN_IN_NUMBER = re.compile(r"(?:^|[,;]? )\(?(\d{1,2})[.)] ")


def unfenced(text: str) -> str:
    """What a reply's only code block holds, unless the text around it casts doubt."""
    if "```" not in text and "~~~" not in text:
        return text
    blocks = _blocks(text)
    fences = [block for block in blocks if block.type == "fence"]
    if len(fences) != 1 or casts_doubt("\n".join(_text(block) for block in blocks if block.type != "fence")):
        return text
    return fences[0].content.strip()


def markdown_items(text: str, *, cut_off: bool) -> list[str] | None:
    """The names in a reply's one list or table. None if it has neither."""
    text = _RUN_IN_BULLET.sub("\n", text) if text.startswith(("•", "●")) else text
    text = _OTHER_BULLET.sub(r"\1- ", "\n".join(map(_one_item_a_line, text.splitlines())))
    if not re.search(r"^\s*([-*+]|\d+[.)])\s|\|", text, re.M):
        return None
    blocks = _blocks(text)
    lists = [block for block in blocks if block.type in _LISTS]
    if not lists:
        return None
    position = blocks.index(lists[0])
    before = "\n".join(map(_text, blocks[:position]))
    after = "\n".join(map(_text, blocks[position + 1 :]))
    is_announced = not position or blocks[position - 1].type == "heading" or before.rstrip("*").endswith((":", "："))
    # A list that does not count from one has lost its beginning.
    if len(lists) > 1 or "start" in lists[0].attrs or not is_announced or not introduces(before):
        raise Doubtful
    if not is_aside(after, f"{before} {_text(lists[0])}"):
        raise Doubtful
    items = _items(lists[0])
    if cut_off:
        items = items[:-1]
    return [item if meaning(item) in ("empty", "unknown") else listed_name(item) for item in items]


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table")


def _blocks(text: str) -> list[SyntaxTreeNode]:
    from markdown_it.tree import SyntaxTreeNode

    return SyntaxTreeNode(_parser().parse(text)).children


def _text(node: SyntaxTreeNode) -> str:
    """Without links' addresses and code marks. Emphasis stays, since it shows where a name ends."""
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if not node.children:
        return node.token.content if node.token else ""
    inside = "".join(map(_text, node.children))
    return f"**{inside}**" if node.type in ("strong", "em") else inside


def _one_item_a_line(line: str) -> str:
    """Give each item of "1. A 2. B" a line."""
    lead, *parts = _RUN_IN_NUMBER.split(line)
    numbers = parts[::2]
    if len(numbers) < 2 or numbers != [str(count + 1) for count in range(len(numbers))]:
        return line
    return "\n".join([lead, *(f"1. {item}" for item in parts[1::2])])


def _items(block: SyntaxTreeNode) -> list[str]:
    if block.type == "table":
        return _column(block)
    return [_item(node) for node in block.children]


def _item(node: SyntaxTreeNode) -> str:
    if not node.children:
        return ""
    first, *nested = node.children
    if first.type != "paragraph":
        raise Doubtful
    head, *details = _text(first).split("\n")
    for block in nested:
        details += map(_text, block.children)
    # Names beneath an item may be the objects, with the item as their heading.
    if any(casts_doubt(detail) or _is_proper_name(detail) for detail in details):
        raise Doubtful
    if details and not any(is_description(detail) or not detail.istitle() for detail in details):
        raise Doubtful
    return head


def _is_proper_name(text: str) -> bool:
    words = [word for word in text.replace("*", "").split() if not word.isdigit() and word not in PARTICLES]
    is_common = any(ROLES.occur_in(word) for word in words) or all(map(parts_of_speech, words))
    return is_place(text) or (is_name(text.replace("*", "")) and not is_common)


def _column(table: SyntaxTreeNode) -> list[str]:
    """The first column that is no count, if it is headed as the names or no other holds any."""
    rows = [[_text(cell) for cell in row.children] for part in table.children for row in part.children]
    columns = [column for column in zip(*rows, strict=True) if not all(cell.isdigit() for cell in column[1:])]
    if not columns or any(casts_doubt(cell) for column in columns[1:] for cell in column[1:]):
        raise Doubtful
    heading, *cells = columns[0]
    others = [cell for column in columns[1:] for cell in column[1:]]
    has_rival = any(title in KEYS for title in rows[0]) or any(map(_is_proper_name, others))
    if heading not in KEYS and has_rival:
        raise Doubtful
    return cells
