"""The teleprompters that compile the two programs."""

from .facts.paraphrase import paraphrase
from .facts.search import EnsembleSearch
from .questions.fewshot import StructureClusteredFewShot

__all__ = ["EnsembleSearch", "StructureClusteredFewShot", "paraphrase"]
