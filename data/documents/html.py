"""The text that a web page shows. Nothing that the page points to is fetched."""

import codecs
import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from .document import Document, Section, one_line

_UNSEEN_TAGS = frozenset(
    {"head", "title", "script", "style", "template", "noscript", "nav", "svg", "iframe", "select", "button", "rp", "rt"}
)
_UNSEEN_STYLE = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_PARAGRAPHS = _HEADINGS | {"p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "pre"}
_PARAGRAPHS |= {"table", "ul", "ol", "dl", "figure", "address", "details", "form", "fieldset", "hr", "center"}
_LINES = frozenset({"br", "li", "tr", "dt", "caption", "figcaption", "summary", "legend"})
_CELLS = frozenset({"td", "th", "dd"})
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")

# What may stand between two pieces of text, weakest first.
_GAPS = ("", " ", "; ", " | ", "\n", "\n\n")


def declared_charset(content: bytes) -> str | None:
    for meta in LexborHTMLParser(content[:4096].decode("latin-1")).css("meta[charset], meta[http-equiv]"):
        in_content = _CHARSET.search(meta.attributes.get("content") or "")
        charset = meta.attributes.get("charset") or (in_content and in_content[1])
        if charset:
            try:
                name = codecs.lookup(charset.strip()).name
            except LookupError:
                return None
            # The HTML standard gives these labels another meaning.
            return {"iso8859-1": "cp1252", "ascii": "cp1252", "utf-16": "utf-8"}.get(name, name)
    return None


def read_html(name: str, source: str) -> Document:
    page = LexborHTMLParser(source)
    shown = _ShownText()
    if page.body is not None:
        shown.add_tree(page.body)
    text = "".join(shown.pieces)
    sections = tuple(Section(start, one_line(text[start:end])) for start, end in shown.headings)
    element = page.css_first("head > title")
    title = one_line(element.text()) if element else ""
    if not title and sections:
        title = sections[0].heading
    return Document(name, text, title, _address(page), sections)


def _address(page: LexborHTMLParser) -> str:
    for selector, attribute in (('link[rel~="canonical" i]', "href"), ('meta[property="og:url" i]', "content")):
        for element in page.css(selector):
            address = (element.attributes.get(attribute) or "").strip()
            if "://" in address:
                return address
    return ""


def _is_unseen(element: LexborNode) -> bool:
    attributes = element.attributes
    return (
        element.tag in _UNSEEN_TAGS
        or "hidden" in attributes
        or (element.tag == "dialog" and "open" not in attributes)
        or attributes.get("aria-hidden") == "true"
        or attributes.get("role") == "navigation"
        or bool(_UNSEEN_STYLE.search(attributes.get("style") or ""))
    )


class _ShownText:
    """Lays elements out as paragraphs, with a line for each list item and table row."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.headings: list[tuple[int, int]] = []
        self._length = 0
        self._gap = ""
        self._bullet = ""
        self._heading_start: int | None = None
        self._open_cells = 0
        self._open_pres = 0

    def add_tree(self, root: LexborNode) -> None:
        # Unclosed tags can nest deeper than Python recurses. A string stands for the end of that tag.
        stack: list[LexborNode | str] = [root]
        while stack:
            node = stack.pop()
            if isinstance(node, str):
                self._close(node)
            elif node.tag == "-text":
                self._add_text(node.text_content or "")
            elif node.tag and node.tag[0].isalpha() and not _is_unseen(node):
                self._open(node.tag)
                stack.append(node.tag)
                stack.extend(reversed(list(node.iter(include_text=True))))

    def _open(self, tag: str) -> None:
        if tag in _CELLS and self._gap not in ("\n", "\n\n"):
            self._gap = " | "
        if tag in _HEADINGS:
            self._heading_start = None
        if tag == "li" and not self._open_cells:
            self._bullet = "- "
        self._break_at(tag)
        self._open_cells += tag in _CELLS
        self._open_pres += tag == "pre"

    def _close(self, tag: str) -> None:
        self._open_cells -= tag in _CELLS
        self._open_pres -= tag == "pre"
        if tag in _HEADINGS and self._heading_start is not None:
            self.headings.append((self._heading_start, self._length))
            self._heading_start = None
        if tag == "li":
            self._bullet = ""
        # A term shares its line with its description.
        if tag not in ("dt", "br"):
            self._break_at(tag)

    def _break_at(self, tag: str) -> None:
        if tag == "tr":
            self._widen_gap("\n")
        elif self._open_cells and tag not in _HEADINGS and (tag in _PARAGRAPHS or tag in _LINES):
            self._widen_gap("; ")
        elif tag in _PARAGRAPHS or (tag == "br" and self._gap == "\n"):
            self._widen_gap("\n\n")
        elif tag in _LINES:
            self._widen_gap("\n")

    def _widen_gap(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=_GAPS.index)

    def _add_text(self, text: str) -> None:
        if not self._open_pres:
            text = _SPACES.sub(" ", text)
        if text[:1].isspace():
            self._widen_gap(" ")
        if not text.strip():
            return
        gap = self._gap if self.pieces else ""
        if gap == "; " and self.pieces[-1].endswith(tuple(".,;:!?")):
            gap = " "
        if self._heading_start is None:
            self._heading_start = self._length + len(gap)
        self.pieces.append(gap + self._bullet + text.strip())
        self._length += len(self.pieces[-1])
        self._bullet = ""
        self._gap = " " if text[-1].isspace() else ""
