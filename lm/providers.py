"""What is known of litellm's providers, as data."""

import tomllib
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict


class Provider(BaseModel):
    """An entry of `providers.toml`."""

    model_config = ConfigDict(extra="forbid")

    variable_prefix: str
    """How its environment variables begin; by default with its name."""
    completes_text: bool = False
    """Whether its models get raw completions rather than chat."""
    is_free: bool = False
    key_variables: list[str] = []
    """Where the key of a user's own server is found. It goes to whichever address the user names."""
    hosts: list[str] = []
    """The provider's own domains, to which its key may go."""
    replaced_by: str | None = None


@cache
def provider_named(name: str) -> Provider:
    tables = tomllib.loads(Path(__file__).with_name("providers.toml").read_text("utf-8"))
    return Provider.model_validate({"variable_prefix": name.upper(), **tables.get(name, {})})
