"""Learning from a server's errors and replies what it will take."""

from collections.abc import Set
from dataclasses import dataclass, replace

from dspy.utils.exceptions import ContextWindowExceededError, LMError, LMInvalidRequestError

from ..jobs import CHAT_ALLOWANCE, Completion, Job
from ..presets import Preset
from .errors import context_length, parameters_named

REASONING_ALLOWANCE = 4096
_SMALLEST_ALLOWANCE = 64


@dataclass(frozen=True)
class Terms:
    """How one attempt at a request is made."""

    left_out: frozenset[str]
    """Parameters that are not sent. In place of `max_tokens` goes `max_completion_tokens`."""
    reasoning_tokens: int | None
    """Room to think. None for a model that is not known to reason."""


class Negotiator:
    """Proposes terms, and others when those fail. A parameter is given up only once a request succeeds without it.

    Args:
        preset: What is known of the model beforehand.
        reasons: Whether the model is listed as one that reasons.
    """

    def __init__(self, preset: Preset, reasons: bool) -> None:
        self._preset = preset
        self._refused: set[str] = set(preset.unsupported)
        self._accepted: set[str] = set()
        self._context: int | None = None
        self._reasoning_tokens = preset.reasoning_tokens
        if reasons and self._reasoning_tokens is None:
            self._reasoning_tokens = REASONING_ALLOWANCE

    def opening(self, job: Job) -> Terms:
        allowance = self._reasoning_tokens
        return Terms(frozenset(self._refused), allowance and min(allowance, self._room_to_think(job)))

    def after_error(self, job: Job, terms: Terms, sent: Set[str], error: LMError) -> Terms | None:
        """Terms that may avoid the error, if there are any."""
        if isinstance(error, ContextWindowExceededError):
            self._context = context_length(error.message) or self._context
            return self._with_less_thinking(job, terms)
        if not isinstance(error, LMInvalidRequestError):
            return None
        # A model's name may hold a word such as "seed".
        message = error.message.replace(self._preset.model, "")
        suspects = parameters_named(message) & sent
        if not suspects:
            # Not every server says what it objects to.
            suspects = (sent & {"structured_output"}) - self._accepted
        if not suspects:
            return None
        return replace(terms, left_out=terms.left_out | suspects)

    def after_reply(self, job: Job, terms: Terms, sent: Set[str], completion: Completion) -> Terms | None:
        """Keep what worked. Returns roomier terms if a model that was not known to reason spent all on thinking."""
        self._refused.update(terms.left_out)
        self._accepted.update(sent)
        only_thought = completion.truncated and completion.is_blank and not self._preset.completes_text
        if not only_thought or terms.reasoning_tokens is not None:
            return None
        self._reasoning_tokens = REASONING_ALLOWANCE
        return self.opening(job)

    def _with_less_thinking(self, job: Job, terms: Terms) -> Terms | None:
        if not terms.reasoning_tokens:
            return None
        allowance = self._room_to_think(job)
        if allowance >= terms.reasoning_tokens:
            allowance = terms.reasoning_tokens // 2
        return replace(terms, reasoning_tokens=allowance if allowance >= _SMALLEST_ALLOWANCE else 0)

    def _room_to_think(self, job: Job) -> int:
        """What the context leaves beside the prompt and the answer."""
        if self._context is None:
            return self._reasoning_tokens or 0
        # The margin is for the chat template, and for a prompt that is denser than estimated.
        prompt = job.estimated_input_tokens * 5 // 4 + 64
        return max(0, self._context - prompt - job.max_tokens - CHAT_ALLOWANCE)
