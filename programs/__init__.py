"""The two programs. They use whichever `dspy.LM` the caller configured."""

from ..kb.verbalize.lexicon import Entry
from .facts.outcome import Fact
from .facts.program import PromptEnsemble
from .loading import load
from .questions.program import KQGCoT
from .questions.written import Step

__all__ = ["Entry", "Fact", "KQGCoT", "PromptEnsemble", "Step", "load"]
