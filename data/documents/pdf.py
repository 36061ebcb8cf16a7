"""The text of a PDF's pages."""

import io
import itertools
import logging
import re
from collections.abc import Callable

import pypdf
from pypdf.errors import FileNotDecryptedError

from .document import Document, Unreadable, first_line_title, one_line

_PAGE_BREAK = "\n\n"
_MAX_LISTED_PAGES = 20
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
# What programs put for a title when the author gave none.
_NO_TITLE = re.compile(r"untitled.*|microsoft \w+ - .*|.*\.(docx?|pdf|odt|rtf|tex|dvi|indd|txt)", re.IGNORECASE)

# Without a handler, each flaw that pypdf repairs would be printed, with no file's name.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_pdf(name: str, content: bytes, report: Callable[[str], None]) -> Document:
    try:
        reader = pypdf.PdfReader(io.BytesIO(content))
        pages = [_page_text(page) for page in reader.pages]
        title = _writable(one_line(str(reader.metadata.title or ""))) if reader.metadata else ""
    except FileNotDecryptedError:
        raise Unreadable("the PDF is encrypted; save a copy without a password") from None
    except Exception as error:  # A damaged file can make pypdf raise anything.
        raise Unreadable(f"not a readable PDF ({error})") from None
    if damaged := [number for number, page in enumerate(pages, 1) if page is None]:
        report(f"damaged content on {_listed(damaged)}")
    if not any(pages):
        raise Unreadable("the PDF has no text; if it is scanned, run OCR on it first")
    if blank := [number for number, page in enumerate(pages, 1) if page == ""]:
        report(f"no text on {_listed(blank)} (scanned or blank); the other pages are read")
    texts = [page or "" for page in pages]
    text = _PAGE_BREAK.join(texts)
    if not title or _NO_TITLE.fullmatch(title):
        title = first_line_title(text)
    starts = itertools.accumulate((len(page) + len(_PAGE_BREAK) for page in texts[:-1]), initial=0)
    return Document(name, text, title, pages=tuple(starts))


def _page_text(page: pypdf.PageObject) -> str | None:
    """None for a page that is damaged."""
    try:
        return _writable(page.extract_text()).strip()
    except Exception:
        return None


def _writable(text: str) -> str:
    return _UNWRITABLE.sub("\ufffd", text)


def _listed(pages: list[int]) -> str:
    listed = ", ".join(map(str, pages[:_MAX_LISTED_PAGES]))
    if len(pages) > _MAX_LISTED_PAGES:
        listed += f" and {len(pages) - _MAX_LISTED_PAGES} more"
    return f"page {listed}" if len(pages) == 1 else f"pages {listed}"
