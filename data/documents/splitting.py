"""Cutting a document into passages."""

import bisect
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from .document import Document
from .passages import Passage

MAX_PASSAGE = 1500
_MAX_OVERLAP = 500
_MAX_FRAGMENT = 200
_MAX_HEADING = 200

_CLOSERS = "\"'”’»)]」』*_"
_STOPS = tuple(".!?…。！？।؟")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_ITEM = re.compile(r"[-*+•|]\s|\d{1,3}[.)]\s")
_SENTENCE_END = re.compile(rf"(?:[.!?…।؟][{re.escape(_CLOSERS)}]*(?:\[\d+\])*\s+|[。！？][」』”）]*\s*)(?=\S)")
# Initials and the like: J. Smith, U.S. Navy, St. Ives.
_ABBREVIATION = re.compile(r"\b(?:[^\W\d]|[A-Z][a-z]|Mrs|Prof|Gen|Capt|Rev|Ltd|Inc|ca|vs|approx)\Z")
_LINE_END = re.compile(r"\n\s*")
_WORD_END = re.compile(r"\s+")


class _Span(NamedTuple):
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start


def split(document: Document) -> Iterator[Passage]:
    """A passage for each paragraph. Long ones are split, fragments join a neighbour, and none crosses a page."""
    text = document.text
    for part, section in _parts(document):
        page = bisect.bisect_right(document.pages, part.start) or None
        heading = _heading(document.title, section)
        for paragraph in _joined(text, _paragraphs(text, part, is_page=bool(page))):
            for start, end in _pieces(text, paragraph):
                yield Passage(text[start:end], document.name, start, heading, page, document.address)


def _heading(title: str, section: str) -> str:
    title = title[:_MAX_HEADING]
    if not section or title.startswith(section):
        return title
    return f"{title} > {section[:_MAX_HEADING]}"


def _parts(document: Document) -> Iterator[tuple[_Span, str]]:
    """The pages or sections, each with its heading."""
    headings = dict(document.sections)
    bounds = sorted({document.body, *document.pages, *headings, len(document.text)})
    start = document.body
    for opening, end in itertools.pairwise(bounds):
        # A heading with nothing under it goes with the next section.
        is_bare = opening in headings and "\n" not in document.text[opening:end].strip().rstrip("=-").rstrip()
        if not is_bare or end == bounds[-1]:
            yield _Span(start, end), headings.get(opening, "")
            start = end


def _paragraphs(text: str, part: _Span, *, is_page: bool) -> Iterator[_Span]:
    lines = [_Span(*line.span()) for line in _LINE.finditer(text, *part)]
    if not lines:
        return
    width = max(line.length for line in lines)
    start = lines[0].start
    for line, following in itertools.pairwise(lines):
        # With no blank line, a paragraph ends at a line too long to be wrapped, or on a page at one that stops short.
        is_last_line = line.length > _MAX_FRAGMENT or (is_page and line.length < 0.7 * width)
        if text.count("\n", line.end, following.start) > 1 or (is_last_line and _ends_sentence(text, line)):
            yield _Span(start, line.end)
            start = following.start
    yield _Span(start, lines[-1].end)


def _ends_sentence(text: str, span: _Span) -> bool:
    return text[span.start : span.end].rstrip(_CLOSERS).endswith(_STOPS)


def _is_fragment(text: str, span: _Span) -> bool:
    if text[span.end - 1] == ":":
        return True
    return span.length < _MAX_FRAGMENT and (bool(_ITEM.match(text, span.start)) or not _ends_sentence(text, span))


def _joined(text: str, paragraphs: Iterator[_Span]) -> list[_Span]:
    """Fragments join each other. If they are still short, they join the next paragraph, or else the last."""
    joined: list[_Span] = []
    loose: _Span | None = None
    for paragraph in paragraphs:
        start = loose.start if loose else paragraph.start
        if _is_fragment(text, paragraph):
            loose = _Span(start, paragraph.end)
            continue
        if loose and loose.length >= _MAX_FRAGMENT and text[loose.end - 1] != ":":
            joined.append(loose)
            start = paragraph.start
        joined.append(_Span(start, paragraph.end))
        loose = None
    if loose and joined and loose.length < _MAX_FRAGMENT:
        joined[-1] = _Span(joined[-1].start, loose.end)
    elif loose:
        joined.append(loose)
    return joined


def _pieces(text: str, paragraph: _Span) -> Iterator[_Span]:
    """Pieces of at most `MAX_PASSAGE` characters. Each begins with the last sentence of the one before."""
    if paragraph.length <= MAX_PASSAGE:
        yield paragraph
        return
    sentences = list(_sentences(text, paragraph))
    start = paragraph.start
    for last, following in itertools.pairwise(sentences):
        if following.end - start > MAX_PASSAGE:
            yield _Span(start, last.end)
            has_room = last.length <= _MAX_OVERLAP and following.end - last.start <= MAX_PASSAGE
            start = last.start if has_room else following.start
    yield _Span(start, paragraph.end)


def _sentences(text: str, paragraph: _Span) -> Iterator[_Span]:
    starts = [
        stop.end()
        for stop in _SENTENCE_END.finditer(text, *paragraph)
        if not text[stop.end()].islower()
        and not (stop[0][0] == "." and _ABBREVIATION.search(text, max(0, stop.start() - 8), stop.start()))
    ]
    for sentence in _cut(text, paragraph, starts):
        yield from _short_enough(text, sentence, [_LINE_END, _WORD_END])


def _short_enough(text: str, span: _Span, separators: list[re.Pattern[str]]) -> Iterator[_Span]:
    """What has no sentences, such as a table, is cut at lines, or at words, or anywhere."""
    if span.length <= MAX_PASSAGE:
        yield span
    elif separators:
        starts = [gap.end() for gap in separators[0].finditer(text, *span)]
        for piece in _cut(text, span, starts):
            yield from _short_enough(text, piece, separators[1:])
    else:
        yield from _cut(text, span, list(range(span.start + MAX_PASSAGE, span.end, MAX_PASSAGE)))


def _cut(text: str, span: _Span, starts: list[int]) -> Iterator[_Span]:
    for start, end in itertools.pairwise([span.start, *starts, span.end]):
        yield _Span(start, start + len(text[start:end].rstrip()))
