"""One call to any `dspy.LM`: with hints if its engine is ours, and otherwise with what every provider takes."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import dspy
from dspy.adapters.base import Prompt
from dspy.clients.requests import build_request
from dspy.lm15 import Config, Request, Response

from .batching import in_thread
from .engine import Engine
from .jobs import CHAT_ALLOWANCE


@dataclass(frozen=True, slots=True)
class Options:
    """The settings of a call. `Job` explains them."""

    stop: str
    max_tokens: int = 128
    temperature: float = 0.0
    top_p: float | None = None
    seed: int | None = None
    logprobs: int | None = None
    list_limit: int | None = None
    prediction: str = ""


def room_for(tokens: int) -> int:
    """A token limit of at least this much. There are few distinct ones, since only equal limits share a request."""
    return 1 << max(6, (tokens - 1).bit_length())


def complete(lm: Any, prompt: Prompt, options: Options) -> Response:
    temperature = options.temperature or lm.kwargs.get("temperature") or 0.0
    if not isinstance(lm.engine, Engine):
        request = build_request(lm, prompt, _portable(lm, options, temperature))
        return in_thread(partial(lm, request, rollout_id=options.seed))
    config = Config(
        max_tokens=options.max_tokens,
        temperature=temperature,
        top_p=options.top_p,
        seed=options.seed,
        stop=(options.stop,),
        logprobs=options.logprobs,
        extensions={"continue_text": True, "list_limit": options.list_limit, "prediction": options.prediction},
    )
    request = Request(model=lm.model, messages=prompt.messages, config=config)
    if dspy.settings.send_stream is None:
        return lm(request)
    # Under `dspy.streamify` too, a reply is checked and voted on before any of it is shown.
    with dspy.context(send_stream=None):
        return lm(request)


def _portable(lm: Any, options: Options, temperature: float) -> dict[str, Any]:
    """Nothing that the user or a reasoning model has fixed."""
    if "max_completion_tokens" in lm.kwargs:
        return {}
    max_tokens = lm.kwargs.get("max_tokens") or options.max_tokens + CHAT_ALLOWANCE
    return {"temperature": temperature, "max_tokens": max_tokens}
