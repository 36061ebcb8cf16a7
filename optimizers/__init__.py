"""The teleprompters that compile the two programs."""

from .clustered import StructureClusteredFewShot
from .ensemble_search import EnsembleSearch
from .paraphrasing import paraphrase

__all__ = ["EnsembleSearch", "StructureClusteredFewShot", "paraphrase"]
