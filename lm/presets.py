"""How to reach a remote model, as data."""

import os
import tomllib
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, ValidationError, field_validator

from ..errors import InputError, describe
from .providers import Provider, provider_named
from .usage import Price

Parameter = Literal["stop", "logprobs", "temperature", "seed", "top_p", "structured_output", "max_tokens"]


class Serving(BaseModel):
    """What `serve` hands to vLLM."""

    model_config = ConfigDict(extra="forbid")

    weights: str
    gpus: PositiveInt = 1
    gpu_gib: float = 0
    arguments: list[str] = []


class Preset(BaseModel):
    """A litellm model and the way to call it."""

    model_config = ConfigDict(extra="forbid")

    model: str
    api: Literal["chat", "completions"] | None = None
    api_base: list[str] = []
    api_key_env: str | None = None
    price: Price | None = None
    unsupported: list[Parameter] = []
    reasoning_tokens: int | None = None
    concurrency: PositiveInt = 8
    prompts_per_request: PositiveInt = 64
    attempts: PositiveInt = 8
    timeout: PositiveFloat = 300
    serve: Serving | None = None
    when_missing: str | None = None
    """What to tell the user if the server does not have the model."""

    @field_validator("model")
    @classmethod
    def _through_the_better_provider(cls, model: str) -> str:
        name, slash, rest = model.partition("/")
        better = provider_named(name).replaced_by
        return f"{better}/{rest}" if slash and better else model

    @property
    def provider(self) -> Provider:
        return provider_named(self.model.partition("/")[0] if "/" in self.model else "")

    @property
    def completes_text(self) -> bool:
        return self.api == "completions" if self.api else self.provider.completes_text

    def addresses_from_environment(self) -> list[str]:
        """The variables by which litellm would redirect this model, such as OPENAI_BASE_URL."""
        names = sorted(name for name in os.environ if name.endswith(("_API_BASE", "_BASE_URL")))
        return [os.environ[name] for name in names if name.startswith(self.provider.variable_prefix)]


def presets() -> dict[str, Preset]:
    """The built-in presets, overlaid key by key with the user's."""
    tables = tomllib.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))
    named = os.environ.get("KBPROMPT_PRESETS")
    own = Path(named or platformdirs.user_config_path("kbprompt") / "presets.toml")
    try:
        if named or own.exists():
            for name, table in tomllib.loads(own.read_text("utf-8-sig")).items():
                tables[name] = {**tables.get(name, {}), **table} if isinstance(table, dict) else table
        return {name: Preset.model_validate(table) for name, table in tables.items()}
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError, ValidationError) as error:
        raise InputError(f"{own}: {describe(error)}") from None
