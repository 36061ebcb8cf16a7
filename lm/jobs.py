"""What passes between the engine and its backends."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self

from dspy.lm15 import Message, Request, Response, TextPart, TokenLogprob, TopLogprob, Usage
from dspy.utils.exceptions import LMError

DEFAULT_MAX_TOKENS = 512
CHAT_ALLOWANCE = 128
"""Tokens for the few words that a chat model may say before its answer."""
REFUSAL = "null"
"""The text of a reply that the provider refused to give."""
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')


@dataclass(frozen=True, slots=True)
class Job:
    """One request to a model."""

    messages: tuple[tuple[str, str], ...]
    """Pairs of role and text."""
    max_tokens: int = DEFAULT_MAX_TOKENS
    temperature: float = 0.0
    top_p: float | None = None
    seed: int | None = None
    stop: tuple[str, ...] = ()
    logprobs: int | None = None
    """None for no probabilities, otherwise how many alternatives to list for the first token."""
    continue_text: bool = False
    """The prompt is a document to continue, so no chat template is wanted."""
    list_limit: int | None = None
    """The reply is a JSON list of strings, of which at most this many are wanted."""
    prediction: str = field(default="", compare=False, repr=False)
    """What the reply is likely to be. It only saves time, so it is no part of what the cache knows a job by."""

    @classmethod
    def from_request(cls, request: Request) -> Self:
        config, hints = request.config, request.config.extensions or {}
        system = [("system", request.system)] if isinstance(request.system, str) else []
        turns = [(m.role, "".join(p.text for p in m.parts if isinstance(p, TextPart))) for m in request.messages]
        limit = hints.get("list_limit")
        return cls(
            messages=(*system, *turns),
            max_tokens=config.max_tokens or DEFAULT_MAX_TOKENS,
            temperature=config.temperature or 0.0,
            top_p=config.top_p,
            seed=config.seed,
            stop=tuple(config.stop),
            logprobs=config.logprobs,
            continue_text=bool(hints.get("continue_text")),
            list_limit=limit if isinstance(limit, int) else None,
            prediction=str(hints.get("prediction") or ""),
        )

    @property
    def text(self) -> str:
        """The prompt for a model that has no chat template."""
        joined = "\n\n".join(text for _, text in self.messages)
        return joined if self.continue_text or len(self.messages) == 1 else joined + "\n\n"

    @property
    def chat(self) -> list[dict[str, str]]:
        return [{"role": role, "content": text} for role, text in self.messages]

    @property
    def estimated_input_tokens(self) -> int:
        # Lists and names make these prompts denser than prose, which has about four bytes a token.
        return sum(len(text.encode()) for _, text in self.messages) * 2 // 7 + 1

    def finished(self, reply: str) -> str | None:
        """The answer, if `reply` already holds all of it."""
        if cuts := [at for stop in self.stop if (at := reply.find(stop)) >= 0]:
            return reply[: min(cuts)]
        if self.list_limit is None or not reply.lstrip().startswith("["):
            return None
        if "]" in _QUOTED.sub("", reply).partition('"')[0]:
            return reply
        items = list(_QUOTED.finditer(reply))
        if len({item[0] for item in items}) < len(items):
            return reply[: items[-2].end()] + "]"
        return reply[: items[-1].end()] + "]" if len(items) >= self.list_limit else None


@dataclass(frozen=True, slots=True)
class Completion:
    """A model's reply to one job."""

    text: str
    truncated: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    tokens: Sequence[tuple[str, float]] = ()
    """Each token with its log-probability, when asked for."""
    alternatives: Sequence[tuple[str, float]] = ()
    """The likeliest first tokens."""
    dropped: Sequence[str] = ()
    """The parameters that the job asked for and the reply was made without."""

    @property
    def is_blank(self) -> bool:
        """Whether it holds nothing, or only thinking."""
        return not self.text.rpartition("</think>")[2].partition("<think>")[0].strip()

    def to_response(self, model: str, *, cached: bool) -> Response:
        top = tuple(TopLogprob(token, logprob) for token, logprob in self.alternatives)
        logprobs = [TokenLogprob(token, p, top=() if at else top) for at, (token, p) in enumerate(self.tokens)]
        return Response(
            id=None,
            model=model,
            message=Message.assistant([TextPart(self.text)]),
            finish_reason="length" if self.truncated else "stop",
            usage=Usage(0, 0) if cached else Usage(self.input_tokens, self.output_tokens),
            logprobs=tuple(logprobs) or None,
        )


Deliver = Callable[[int, Completion | LMError], None]
"""Takes a job's position and its outcome."""


class Backend(Protocol):
    """Something that runs a model."""

    @property
    def identity(self) -> str:
        """Differs between any two models or servers; cached replies are filed under it."""
        ...

    def run(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        """Deliver each job's outcome as soon as it is known. Raise only if no job can succeed."""
        ...
