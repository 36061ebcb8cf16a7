"""Reading litellm's response as completions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..jobs import REFUSAL, Completion, Job
from .structured import answer_span

# litellm turns each of these finish reasons into "stop".
_ABORTED = {"abort", "aborted", "cancelled", "error", "network_error", "insufficient_system_resource"}
_CUT_SHORT = {"repetition"}


class UnusableReply(Exception):
    """The server replied, and may charge for it, but gave no answer."""


class _Token(NamedTuple):
    text: str
    logprob: float
    alternatives: list[tuple[str, float]]


@dataclass(frozen=True)
class _Choice:
    text: str | None
    truncated: bool
    tokens: list[_Token] = field(default_factory=list)


@dataclass(frozen=True)
class Reply:
    """A server's reply to the jobs of one request.

    Args:
        response: What litellm made of it.
        native_reasons: The server's own finish reasons, by index, where litellm's response has lost them.
        dropped: The parameters that the request went without.
    """

    jobs: Sequence[Job]
    response: Any
    native_reasons: dict[int, str]
    dropped: frozenset[str]

    def token_counts(self) -> list[tuple[int, int]]:
        """Each job's share of the input and output tokens. Where the server does not count them, they are estimated."""
        usage = getattr(self.response, "usage", None)
        inputs = getattr(usage, "prompt_tokens", 0) or sum(job.estimated_input_tokens for job in self.jobs)
        outputs = getattr(usage, "completion_tokens", 0)
        if not outputs:
            outputs = sum(len(_text_of(choice) or "") for choice in self.response.choices or ()) // 3
        return list(zip(_shares(inputs, len(self.jobs)), _shares(outputs, len(self.jobs)), strict=True))

    def completions(self) -> list[Completion]:
        """One for each job. Raises `UnusableReply` if any is missing or was aborted."""
        choices = sorted(self.response.choices or (), key=lambda choice: choice.index)
        if [choice.index for choice in choices] != list(range(len(self.jobs))):
            raise UnusableReply(f"the reply holds {len(choices)} answers for {len(self.jobs)} prompts")
        return list(map(self._completion, self.jobs, choices, self.token_counts(), strict=True))

    def _completion(self, job: Job, choice: Any, counts: tuple[int, int]) -> Completion:
        reason = self._native_reason(choice)
        if reason in _ABORTED:
            raise UnusableReply(f"the server broke off its reply ({reason})")
        if _is_refusal(choice):
            return Completion(REFUSAL, False, *counts, dropped=tuple(sorted(self.dropped)))
        read = _Choice(_text_of(choice), choice.finish_reason != "stop" or reason in _CUT_SHORT, _tokens_of(choice))
        if read.text is None and not read.truncated:
            raise UnusableReply("the reply holds no text")
        dropped = set(self.dropped)
        if job.logprobs is not None and read.text and not read.tokens:
            dropped.add("logprobs")
        if not hasattr(choice, "message"):
            read = _up_to_the_stop(read, job)
        elif job.list_limit is not None:
            read = _unwrapped(read)
        return Completion(
            read.text or "",
            read.truncated,
            *counts,
            tokens=[(token.text, token.logprob) for token in read.tokens],
            alternatives=read.tokens[0].alternatives if read.tokens else [],
            dropped=tuple(sorted(dropped)),
        )

    def _native_reason(self, choice: Any) -> str:
        kept = getattr(choice, "provider_specific_fields", None) or {}
        return str(kept.get("native_finish_reason") or self.native_reasons.get(choice.index)).lower()


def _text_of(choice: Any) -> str | None:
    return choice.message.content if hasattr(choice, "message") else choice.text


def _is_refusal(choice: Any) -> bool:
    message = getattr(choice, "message", None)
    extras = getattr(message, "provider_specific_fields", None) or {}
    return choice.finish_reason == "content_filter" or bool(getattr(message, "refusal", None) or extras.get("refusal"))


def _tokens_of(choice: Any) -> list[_Token]:
    logprobs = dict(getattr(choice, "logprobs", None) or {})
    # Chat has this form, and llama.cpp uses it for completions too.
    if logprobs.get("content"):
        return [_chat_token(dict(item)) for item in logprobs["content"]]
    first = (logprobs.get("top_logprobs") or [None])[0] or {}
    pairs = zip(logprobs.get("tokens") or (), logprobs.get("token_logprobs") or (), strict=False)
    return [_Token(text, p or 0.0, [] if at else list(first.items())) for at, (text, p) in enumerate(pairs)]


def _chat_token(item: dict[str, Any]) -> _Token:
    # llama.cpp writes null for a probability of nought.
    likely = [top for top in map(dict, item.get("top_logprobs") or ()) if top["logprob"] is not None]
    return _Token(item["token"], item["logprob"] or 0.0, [(top["token"], top["logprob"]) for top in likely])


def _up_to_the_stop(choice: _Choice, job: Job) -> _Choice:
    """Some servers leave the stop string in, or run on past it."""
    answer = job.finished(choice.text or "")
    if answer is None:
        return choice
    return replace(choice, text=answer, truncated=False)


def _unwrapped(choice: _Choice) -> _Choice:
    """The list or null inside the schema's object, with the tokens that spell it."""
    text = choice.text or ""
    span = answer_span(text)
    if span is None:
        return choice
    start, end, is_whole = span
    return _Choice(text[start:end], not is_whole, _unwrapped_tokens(choice.tokens))


def _unwrapped_tokens(tokens: list[_Token]) -> list[_Token]:
    # Tokens may split a character, or hold thinking that the text lacks, so the answer is found in them anew.
    spelt = "".join(token.text for token in tokens)
    span = answer_span(spelt)
    if span is None:
        return []
    start, end, _ = span
    inside = []
    offset = 0
    for token in tokens:
        text = token.text[max(0, start - offset) : max(0, end - offset)]
        offset += len(token.text)
        if text:
            # A token such as `":[` holds the end of the object's opening as well.
            alternatives = [(other.lstrip('": \n'), p) for other, p in token.alternatives if not inside]
            inside.append(_Token(text, token.logprob, [(other, p) for other, p in alternatives if other]))
    return inside


def _shares(total: int, parts: int) -> list[int]:
    return [total // parts + (part < total % parts) for part in range(parts)]
