"""Sentence vectors from all-MiniLM-L6-v2."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ..errors import RunError
from .local.hardware import loading_torch

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_REMEMBERED = 20_000
_vectors: dict[str, np.ndarray] = {}


@cache
def _model() -> Any:
    with loading_torch():
        from sentence_transformers import SentenceTransformer

    try:
        # It is too small to gain from a GPU, and this way every machine picks the same demonstrations.
        return SentenceTransformer(ENCODER, device="cpu")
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
