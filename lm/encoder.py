"""Sentence vectors from all-MiniLM-L6-v2."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ..errors import RunError

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_REMEMBERED = 20_000
_vectors: dict[str, np.ndarray] = {}


@cache
def _model() -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(ENCODER)
    except (OSError, ValueError) as error:
        raise RunError(f"cannot load {ENCODER}: {str(error).splitlines()[0]}") from None


def encode(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors, a row for each text. Each distinct text is encoded once."""
    found = {text: _vectors.get(text) for text in texts}
    if new := [text for text, vector in found.items() if vector is None]:
        fresh = dict(zip(new, _model().encode(new, normalize_embeddings=True, show_progress_bar=False), strict=True))
        if len(_vectors) > _REMEMBERED:
            _vectors.clear()
        _vectors.update(fresh)
        found |= fresh
    return np.array([found[text] for text in texts])
