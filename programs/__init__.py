"""The two programs. They use whichever `dspy.LM` the caller configured."""

from .decision import Fact
from .ensemble import PromptEnsemble
from .kqg import KQGCoT, Step
from .loading import load

__all__ = ["Fact", "KQGCoT", "PromptEnsemble", "Step", "load"]
