"""The search space of one relation. A new kind of choice is a field of `Choice` and a line in each method here."""

import math
from dataclasses import dataclass
from typing import Any

import optuna

from ...programs.facts.evidence import Probing
from ...programs.facts.state import Rule
from .choices import PRIOR, Choice


@dataclass(frozen=True)
class SearchSpace:
    """Turns trials into choices, and back.

    Args:
        members: Each member's name by its position, the strongest first.
        sizes: How many members a subset may have.
        rules: How the answers may be combined.
        probings: The uses of probing that the stored answers allow.
    """

    members: dict[int, str]
    sizes: range
    rules: tuple[Rule, ...]
    probings: tuple[Probing, ...]

    def suggest(self, trial: optuna.trial.BaseTrial) -> Choice:
        rule: Any = trial.suggest_categorical("rule", self.rules)
        wanted = [at for at, name in self.members.items() if trial.suggest_categorical(f"ask {name}", (False, True))]
        # As a share of the subset, a good threshold stays good when members come and go.
        share = trial.suggest_float("threshold", 0, 1)
        probing: Any = trial.suggest_categorical("probing", self.probings)
        if rule == "prior":
            return PRIOR
        members = self._within_sizes(wanted)
        threshold = max(1, math.ceil(share * len(members))) if rule == "vote" else 1
        return Choice(rule, members, threshold, probing)

    def params(self, choice: Choice) -> dict[str, Any]:
        """What a trial must hold for `suggest` to return the choice."""
        asked = {f"ask {name}": at in choice.members for at, name in self.members.items()}
        share = (choice.threshold - 0.5) / max(1, len(choice.members))
        return {"rule": choice.rule, **asked, "threshold": share, "probing": choice.probing}

    def _within_sizes(self, wanted: list[int]) -> tuple[int, ...]:
        """A subset that is too large loses its weakest members, and one that is too small gains the strongest."""
        size = min(max(len(wanted), self.sizes[0]), self.sizes[-1])
        by_preference = sorted(self.members, key=lambda at: at not in wanted)
        return tuple(sorted(by_preference[:size]))
