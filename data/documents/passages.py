"""A piece of a document, and whatever finds such pieces."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable


class Passage(NamedTuple):
    """A stretch of a document's text.

    Args:
        text: Exactly as in the document.
        document: The document's title, or else its path.
        start: Where `text` begins in the document's text.
        heading: What the text is about, which it may not say itself: the document's title and its section's.
        page: Counted from 1, where the document has pages.
        address: Where the document is published.
    """

    text: str
    document: str = ""
    start: int = 0
    heading: str = ""
    page: int | None = None
    address: str = ""


@runtime_checkable
class Retriever(Protocol):
    def retrieve(self, subject: str, question: str, k: int) -> Sequence[Passage]:
        """Up to `k` passages about the subject, the likeliest to answer the question first."""
        ...
