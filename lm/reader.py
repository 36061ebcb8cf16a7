"""An extractive reader, which answers a question by pointing at spans of a passage."""

import hashlib
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from pydantic import TypeAdapter

from ..paths import default_cache_dir
from .batching import batched
from .database import CacheFile
from .local.backend import model_identity
from .local.hardware import Hardware, loading_torch

if TYPE_CHECKING:
    from .local.spans import SpanModel

DEFAULT_READERS = ("deepset/roberta-base-squad2", "distilbert/distilbert-base-cased-distilled-squad")


class Span(NamedTuple):
    """Characters of a passage. What a passage's spans lack of 1 is the probability that it holds no answer."""

    start: int
    end: int
    probability: float


_SPANS = TypeAdapter(list[Span])


class SpanReader:
    """Runs a question-answering model in this process. The weights load on the first passage that is not cached.

    Args:
        source: The hub id or the folder of a model that was trained on SQuAD or the like.
        cache: Whether spans are kept on disk and reused. Neither question nor passage is stored.
        cache_dir: Where they are kept; by default in the user's cache folder.
        dry_run: Find nothing in passages that are not cached.
        device: Where it runs, as for `connect`.
    """

    def __init__(
        self,
        source: str,
        *,
        cache: bool = True,
        cache_dir: str | Path | None = None,
        dry_run: bool = False,
        device: str | None = None,
    ) -> None:
        self.source = source
        self._folder = Path(cache_dir or default_cache_dir()) if cache else None
        self._dry_run = dry_run
        self._hardware = Hardware.chosen(device)
        self._lock = threading.Lock()

    def read(self, question: str, passage: str) -> list[Span]:
        """The likeliest spans first. They may overlap."""
        return batched(self._read_all, (question, passage))

    def _read_all(self, pairs: Sequence[tuple[str, str]]) -> list[list[Span]]:
        # Neither the model nor its tokenizer may be used by two threads at once.
        with self._lock:
            found = {pair: self._cached(pair) for pair in pairs}
            due = [pair for pair, spans in found.items() if spans is None]
            for pair, spans in self._model.read(due) if due and not self._dry_run else ():
                found[pair] = spans
                if self._cache:
                    self._cache.write("INSERT OR REPLACE INTO spans VALUES (?, ?)", self._key(pair), json.dumps(spans))
        return [found[pair] or [] for pair in pairs]

    def _cached(self, pair: tuple[str, str]) -> list[Span] | None:
        row = self._cache and self._cache.read("SELECT spans FROM spans WHERE key = ?", self._key(pair))
        with suppress(ValueError):
            return _SPANS.validate_json(row) if row else None
        return None

    def _key(self, pair: tuple[str, str]) -> bytes:
        return hashlib.sha256(ascii((self._identity, pair)).encode()).digest()

    @cached_property
    def _identity(self) -> str:
        return model_identity(self.source)

    @cached_property
    def _cache(self) -> CacheFile | None:
        if self._folder is None:
            return None
        return CacheFile(self._folder / "spans.sqlite", "spans (key BLOB PRIMARY KEY, spans TEXT NOT NULL)")

    @cached_property
    def _model(self) -> SpanModel:
        with loading_torch():
            from .local.spans import SpanModel

            return SpanModel(self.source, self._hardware)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self
