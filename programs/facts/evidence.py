"""What the members, the probes and the gate said about one subject."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from dspy.utils.exceptions import LMError

from ...kb.linking import Entity
from ...lm.reader import Span
from ...signatures.replies import ReplyStatus
from .dossier import Dossier

Probing = Literal["none", "probe", "gate", "both"]


def uses_probes(probing: Probing) -> bool:
    return probing in ("probe", "both")


def uses_gate(probing: Probing) -> bool:
    return probing in ("gate", "both")


@dataclass(frozen=True, slots=True)
class Answer:
    """One member's list. The probabilities are those of its tokens, where the model gives them."""

    entities: Sequence[Entity] = ()
    status: ReplyStatus = "whole"
    probabilities: Sequence[float | None] = ()
    empty_probability: float | None = None
    wordings: Sequence[str] = ()
    """Each entity as the member wrote it."""
    spans: Sequence[Sequence[Span]] = ()
    """By passage, where an extractive reader sees an answer."""
    runners_up: Sequence[Entity] = ()
    """What else it finds possible."""

    @property
    def is_usable(self) -> bool:
        """Whether it says anything about the subject."""
        return self.status == "whole" or bool(self.entities)

    @property
    def is_unreadable(self) -> bool:
        """Whether it is of no use, and does not even say that the model does not know."""
        return not self.is_usable and self.status != "abstained"


@dataclass(slots=True)
class Evidence:
    """An answer is None where the member was not asked, or its call failed."""

    subject: Entity
    answers: list[Answer | None]
    added_inputs: Mapping[str, Any] = field(default_factory=dict)
    probes: dict[str, float] = field(default_factory=dict)
    """The probability of "yes", by the candidate's key."""
    gate: float | None = None
    """The probability that the subject has no object."""
    asked: int = 0
    errors: list[LMError] = field(default_factory=list)
    dossier: Dossier | None = None
    """The passages about the subject, if there are documents."""
    leads: Sequence[Entity] = ()
    """The values and the known objects in those passages."""

    @property
    def is_unmentioned(self) -> bool:
        """Whether nothing can be stated, since facts need a passage and there is none."""
        return self.dossier is not None and not (self.dossier.passages or self.dossier.allows_unsupported)
