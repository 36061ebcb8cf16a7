"""A search that the user already has, as a `Retriever`."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from ...errors import InputError
from .passages import Passage


class SearchRetriever:
    """Wraps a DSPy retriever, or any callable from a query to results.

    Args:
        search: Returns a list, or an object with `passages`. A result is a `Passage`, a string, or a mapping or
            object with `text` or `long_text`, and optionally `title`, `url`, `start` and `page`. If `search` has a
            parameter `k`, it is told how many results are wanted.
    """

    def __init__(self, search: Callable[..., Any]) -> None:
        if not callable(search):
            raise InputError(f"a search must be callable with a query, and {type(search).__name__} is not")
        self._search = search
        self._takes_k = _takes_k(search)

    def retrieve(self, subject: str, question: str, k: int) -> list[Passage]:
        if k < 1:
            return []
        query = question if subject.casefold() in question.casefold() else f"{subject} {question}".strip()
        found = self._search(query, k=k) if self._takes_k else self._search(query)
        passages = map(_passage, _results(found))
        return [passage for passage in passages if passage.text.strip()][:k]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # DSPy copies programs often, and a search may hold a corpus or a connection.
        return self


def _takes_k(search: Callable[..., Any]) -> bool:
    try:
        # A DSPy module's own signature is only `*args, **kwargs`.
        forward = getattr(type(search), "forward", None)
        parameters = inspect.signature(forward or search).parameters
    except TypeError, ValueError:
        return False
    return "k" in parameters


def _results(found: Any) -> Iterable[Any]:
    if found is None:
        return []
    if isinstance(found, str | Passage):
        return [found]
    if (passages := _field(found, "passages")) is not None:
        return passages
    return found if isinstance(found, Iterable) and not isinstance(found, Mapping) else [found]


def _passage(result: Any) -> Passage:
    if isinstance(result, Passage):
        return result
    if isinstance(result, str):
        return Passage(result)
    text = _field(result, "long_text", "text")
    if not isinstance(text, str):
        raise InputError(f"a search result must be a string or have `text` or `long_text`, unlike {result!r:.80}")
    title = str(_field(result, "title") or "")
    address = str(_field(result, "url", "address") or "")
    name = str(_field(result, "document") or title or address)
    start = _field(result, "start")
    page = _field(result, "page")
    return Passage(
        text=text,
        document=name,
        start=start if isinstance(start, int) else 0,
        heading=title,
        page=page if isinstance(page, int) else None,
        address=address,
    )


def _field(result: Any, *names: str) -> Any:
    values = (result.get(name) if isinstance(result, Mapping) else getattr(result, name, None) for name in names)
    return next((value for value in values if value is not None), None)
