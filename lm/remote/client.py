"""One attempt at a remote call, through litellm."""

import logging
import os
from collections.abc import Sequence
from functools import cache
from typing import Any

from dspy.utils.exceptions import LMServerError

from ..jobs import CHAT_ALLOWANCE, Completion, Job
from ..presets import Preset
from ..usage import Price

_REASONING_ALLOWANCE = 4096


@cache
def _litellm() -> Any:
    """litellm takes seconds to import, so it waits until a reply is missing from the cache."""
    import httpx
    import litellm

    litellm.suppress_debug_info = True
    for name in ("LiteLLM", "LiteLLM Router"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    # Without a shared client, each text completion opens a connection and reloads the certificates.
    litellm.client_session = litellm.client_session or httpx.Client(follow_redirects=True)
    return litellm


def _listed(model: str) -> dict[str, Any]:
    """The model's entry in the table that ships with litellm."""
    table = _litellm().model_cost
    return table.get(model) or table.get(model.partition("/")[2]) or {}


def price_of(preset: Preset) -> Price | None:
    """The preset's price; else nothing for a server of one's own; else the price that litellm lists."""
    if preset.price or preset.model.startswith("hosted_vllm/"):
        return preset.price or Price()
    listed = _listed(preset.model)
    if "input_cost_per_token" not in listed:
        return None
    return Price(listed["input_cost_per_token"] * 1e6, listed.get("output_cost_per_token", 0) * 1e6)


class LiteLLMClient:
    """Builds requests for a preset and reads the replies."""

    def __init__(self, preset: Preset) -> None:
        self._preset = preset
        self._litellm = _litellm()
        self.unsupported: set[str] = set(preset.unsupported)
        """Parameters to leave out. It grows as the server refuses them."""
        self.reasoning_tokens = preset.reasoning_tokens
        if self.reasoning_tokens is None and _listed(preset.model).get("supports_reasoning"):
            self.reasoning_tokens = _REASONING_ALLOWANCE
        connection = {"model": preset.model, "api_key": self._key(), "max_retries": 0, "timeout": preset.timeout}
        self._direct = {**connection, "api_base": next(iter(preset.api_base), None)}
        self._router = None
        if len(preset.api_base) > 1:
            replicas = [
                {
                    "model_name": preset.model,
                    "litellm_params": {**connection, "api_base": base},
                    "model_info": {"id": id},
                }
                for id, base in zip(self._replica_names(), preset.api_base, strict=True)
            ]
            self._router = self._litellm.Router(model_list=replicas, num_retries=0, disable_cooldowns=True)

    def _replica_names(self) -> list[str]:
        return [f"{self._preset.model}#{number}" for number in range(len(self._preset.api_base))]

    def _key(self) -> str | None:
        if self._preset.api_key_env:
            return os.environ.get(self._preset.api_key_env) or "none"
        # Left to itself, litellm would send the OpenAI key to a vLLM server.
        if self._preset.model.startswith("hosted_vllm/"):
            return os.environ.get("HOSTED_VLLM_API_KEY") or os.environ.get("VLLM_API_KEY") or "none"
        if self._preset.api_base and self._preset.model.startswith(("openai/", "text-completion-openai/")):
            return os.environ.get("OPENAI_API_KEY") or "none"
        return None

    def reply_limit(self, job: Job) -> int:
        extra = 0 if self._preset.completes_text else CHAT_ALLOWANCE
        return job.max_tokens + extra + (self.reasoning_tokens or 0)

    def send(self, jobs: Sequence[Job], retry: int) -> list[Completion]:
        """Send jobs of equal settings as one request. The Router picks a replica; retries visit each in turn."""
        job = jobs[0]
        options: dict[str, Any] = {"temperature": job.temperature, "top_p": job.top_p, "seed": job.seed}
        if self._preset.completes_text:
            prompts = [job.text for job in jobs]
            options |= {"prompt": prompts if len(jobs) > 1 else prompts[0], "logprobs": job.logprobs}
        else:
            options |= {"messages": job.chat, "logprobs": job.logprobs is not None or None}
            options["top_logprobs"] = None if "logprobs" in self.unsupported else job.logprobs or None
        # A chat model ends its own turn, and a line break in its preamble must not cut it short.
        if self._preset.completes_text or not job.continue_text:
            options["stop"] = list(job.stop) or None
        options = {name: value for name, value in options.items() if value is not None and name not in self.unsupported}
        options |= {"max_tokens": self.reply_limit(job), "drop_params": True}

        names = self._replica_names()
        target = {"model": names[retry % len(names)] if retry else self._preset.model} if self._router else self._direct
        client = self._router or self._litellm
        call = client.text_completion if self._preset.completes_text else client.completion
        return self._read(call(**target, **options), jobs)

    def _read(self, response: Any, jobs: Sequence[Job]) -> list[Completion]:
        choices = sorted(response.choices or (), key=lambda choice: choice.index)
        if [choice.index for choice in choices] != list(range(len(jobs))):
            raise LMServerError(f"the reply holds {len(choices)} answers for {len(jobs)} prompts")
        usage = getattr(response, "usage", None)
        inputs = _shares(getattr(usage, "prompt_tokens", 0) or sum(j.estimated_input_tokens for j in jobs), len(jobs))
        outputs = _shares(getattr(usage, "completion_tokens", 0) or 0, len(jobs))
        completions = []
        for job, choice, input_tokens, output_tokens in zip(jobs, choices, inputs, outputs, strict=True):
            text, tokens, alternatives = (_text_reply if self._preset.completes_text else _chat_reply)(choice)
            truncated = choice.finish_reason != "stop"
            if text is None and not truncated:
                raise LMServerError("the reply holds no text")
            # Some servers leave the stop string in, or run on past it.
            if self._preset.completes_text and (answer := job.finished(text or "")) is not None:
                text, truncated = answer, False
            completions.append(Completion(text or "", truncated, input_tokens, output_tokens, tokens, alternatives))
        return completions

    def allow_for_reasoning(self, completion: Completion) -> bool:
        """Raise the token limit if a model that was not known to reason used it all up on thinking."""
        thinking = not completion.text.strip() or ("<think>" in completion.text and "</think>" not in completion.text)
        if self._preset.completes_text or not (completion.truncated and thinking):
            return False
        self.reasoning_tokens = self.reasoning_tokens or _REASONING_ALLOWANCE
        return True


_Reply = tuple[str | None, list[tuple[str, float]], list[tuple[str, float]]]


def _text_reply(choice: Any) -> _Reply:
    logprobs = dict(getattr(choice, "logprobs", None) or {})
    tokens = zip(logprobs.get("tokens") or (), logprobs.get("token_logprobs") or (), strict=False)
    first = (logprobs.get("top_logprobs") or [None])[0] or {}
    return choice.text, [(token, p or 0.0) for token, p in tokens], list(first.items())


def _chat_reply(choice: Any) -> _Reply:
    content = getattr(getattr(choice, "logprobs", None), "content", None) or []
    alternatives = [(top.token, top.logprob) for top in content[0].top_logprobs or ()] if content else []
    return choice.message.content, [(item.token, item.logprob) for item in content], alternatives


def _shares(total: int, parts: int) -> list[int]:
    return [total // parts + (part < total % parts) for part in range(parts)]
