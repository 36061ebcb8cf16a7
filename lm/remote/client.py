"""One attempt at a remote call, through litellm."""

import json
import logging
import string
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..jobs import CHAT_ALLOWANCE, Job
from ..presets import Preset
from ..usage import Price
from .keys import NO_KEY, key_for
from .negotiation import Terms
from .replies import Reply
from .structured import list_options

_TEMPLATE_TOKENS = 16
_SCHEMA_TOKENS = 1024
"""Providers charge for a schema as input, some of them with instructions of their own around it."""
_PROSE_BYTES = f"{string.ascii_letters} ".encode()


@cache
def _litellm() -> Any:
    """litellm takes seconds to import, so it waits until a reply is missing from the cache."""
    import httpx
    import litellm

    # Pydantic remarks on litellm's own types, a dozen times a run.
    warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier")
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
    if preset.price or preset.provider.is_free:
        return preset.price or Price()
    listed = _listed(preset.model)
    if "input_cost_per_token" not in listed:
        return None
    return Price(listed["input_cost_per_token"] * 1e6, listed.get("output_cost_per_token", 0) * 1e6)


def is_listed_as_reasoning(preset: Preset) -> bool:
    return bool(_listed(preset.model).get("supports_reasoning"))


@dataclass(frozen=True)
class Call:
    """A request for jobs of equal settings, ready to send."""

    jobs: Sequence[Job]
    options: dict[str, Any]
    """litellm's arguments."""
    sent: frozenset[str]
    dropped: frozenset[str]
    """The parameters that the jobs ask for and the request lacks."""
    reply_limit: int
    added_input_tokens: int

    def greatest_cost(self, price: Price) -> float:
        inputs = sum(_most_tokens(job.text) + self.added_input_tokens for job in self.jobs)
        return price.of(inputs, self.reply_limit * len(self.jobs))


class LiteLLMClient:
    """Builds and sends the requests of a preset."""

    def __init__(self, preset: Preset) -> None:
        self._preset = preset
        self._litellm = _litellm()
        self._passed_on: dict[str, bool] = {}
        self._connections = [self._connection(address) for address in preset.api_base or [None]]
        self._replica_names = [f"{preset.model}#{number}" for number in range(len(self._connections))]
        self._router = None
        if len(self._connections) > 1:
            replicas = [
                {"model_name": preset.model, "litellm_params": connection, "model_info": {"id": id}}
                for id, connection in zip(self._replica_names, self._connections, strict=True)
            ]
            self._router = self._litellm.Router(model_list=replicas, num_retries=0, disable_cooldowns=True)

    @property
    def withholds_key(self) -> bool:
        """Whether an address of the user's goes without the provider's key."""
        preset = self._preset
        if not preset.api_base or preset.api_key_env or preset.provider.key_variables:
            return False
        return any(connection["api_key"] == NO_KEY for connection in self._connections)

    def prepare(self, jobs: Sequence[Job], terms: Terms) -> Call:
        job = jobs[0]
        asked = self._parameters(job)
        sent = [name for name in asked if name not in terms.left_out and self._is_passed_on(asked[name])]
        options = {key: value for name in sent for key, value in asked[name].items()}
        dropped = frozenset(asked).difference(sent)
        reply_limit = job.max_tokens + (terms.reasoning_tokens or 0)
        if self._preset.completes_text:
            options["prompt"] = [job.text for job in jobs] if len(jobs) > 1 else job.text
        else:
            options["messages"] = job.chat
            reply_limit += CHAT_ALLOWANCE
        limit_name = "max_completion_tokens" if "max_tokens" in terms.left_out else "max_tokens"
        options[limit_name] = reply_limit
        added = _TEMPLATE_TOKENS * len(job.messages) + _SCHEMA_TOKENS * ("response_format" in options)
        return Call(jobs, options, frozenset([*sent, limit_name]), dropped, reply_limit, added)

    def send(self, call: Call, retry: int) -> Reply:
        """The Router picks a replica; retries visit each in turn."""
        if self._router is None:
            target = self._connections[0]
        elif retry:
            target = {"model": self._replica_names[retry % len(self._replica_names)]}
        else:
            target = {"model": self._preset.model}
        client = self._router or self._litellm
        options = {**target, **call.options, "drop_params": True}
        if not self._preset.completes_text:
            return Reply(call.jobs, client.completion(**options), {}, call.dropped)
        # For a text completion, only litellm's log still has the server's own finish reasons.
        log: dict[str, Any] = {}
        response = client.text_completion(**options, logger_fn=log.update)
        return Reply(call.jobs, response, _finish_reasons(log.get("original_response")), call.dropped)

    def _connection(self, address: str | None) -> dict[str, Any]:
        return {
            "model": self._preset.model,
            "api_base": address,
            "api_key": key_for(self._preset, address, self._litellm),
            "max_retries": 0,
            "timeout": self._preset.timeout,
        }

    def _parameters(self, job: Job) -> dict[str, dict[str, Any]]:
        """litellm's arguments for each parameter that the job asks for."""
        completes_text = self._preset.completes_text
        values = {"temperature": job.temperature, "top_p": job.top_p, "seed": job.seed, "logprobs": job.logprobs}
        asked: dict[str, dict[str, Any]] = {name: {name: value} for name, value in values.items() if value is not None}
        if job.logprobs is not None and not completes_text:
            asked["logprobs"] = {"logprobs": True, "top_logprobs": job.logprobs or None}
        # A chat model ends its own turn, and a line break in its preamble must not cut it short.
        if job.stop and (completes_text or not job.continue_text):
            asked["stop"] = {"stop": list(job.stop)}
        if job.list_limit is not None:
            asked["structured_output"] = list_options(completes_text)
        return asked

    def _is_passed_on(self, arguments: dict[str, Any]) -> bool:
        """Whether the arguments change the request. litellm silently drops what it believes that a model lacks."""
        if self._preset.completes_text:
            return True
        key = repr(arguments)
        if key not in self._passed_on:
            try:
                self._passed_on[key] = self._translated(arguments) != self._translated({})
            except Exception:
                # The request itself will meet this error, and report it.
                return True
        return self._passed_on[key]

    def _translated(self, arguments: dict[str, Any]) -> dict[str, Any]:
        model, provider, _, _ = self._litellm.get_llm_provider(self._preset.model)
        return self._litellm.get_optional_params(model, custom_llm_provider=provider, drop_params=True, **arguments)


def _most_tokens(text: str) -> int:
    """Words take at least two letters a token. Digits, signs and other scripts may take a token a byte."""
    encoded = text.encode()
    dense = len(encoded.translate(None, _PROSE_BYTES))
    return dense + (len(encoded) - dense) // 2


def _finish_reasons(logged: Any) -> dict[int, str]:
    try:
        return {choice["index"]: choice["finish_reason"] for choice in json.loads(logged)["choices"]}
    except KeyError, TypeError, ValueError:
        return {}
