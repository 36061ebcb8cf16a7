"""Markdown's headings and front matter. The text stays as it was written."""

import itertools
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from .document import Document, Section, first_line_title, one_line

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?P<fields>[\w-]+ *[:=].*?\n)(\1|\.\.\.)[ \t]*(\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"""^(\w+) *[:=][ \t]*(["']?)(.*?)\2[ \t]*$""", re.MULTILINE)
# Only headings are parsed within the line, which saves most of the time.
_BLOCKS = MarkdownIt().disable("inline")
_INLINE = MarkdownIt()


def read_markdown(name: str, text: str) -> Document:
    front = _FRONT_MATTER.match(text)
    body = front.end() if front else 0
    fields = {key.lower(): value for key, _, value in _FIELD.findall(front["fields"] if front else "")}
    sections = tuple(_sections(text, body))
    title = fields.get("title") or (sections[0].heading if sections else first_line_title(text[body:]))
    return Document(name, text, title, fields.get("url", ""), sections, body=body)


def _sections(text: str, body: int) -> Iterator[Section]:
    lengths = (len(line) + 1 for line in text[body:].split("\n"))
    line_starts = list(itertools.accumulate(lengths, initial=body))
    for token, content in itertools.pairwise(_BLOCKS.parse(text[body:])):
        if token.type == "heading_open" and token.map:
            yield Section(line_starts[token.map[0]], _without_markup(content.content))


def _without_markup(heading: str) -> str:
    parts = _INLINE.parseInline(heading)[0].children or []
    return one_line("".join(part.content for part in parts if part.type in ("text", "code_inline")))
