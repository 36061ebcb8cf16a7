"""Which key, if any, goes to an address."""

import os
from typing import Any
from urllib.parse import urlsplit

from ..presets import Preset
from ..providers import provider_named

NO_KEY = "none"
"""Sent in place of a key. Given nothing, litellm would look for one itself."""


def key_for(preset: Preset, address: str | None, litellm: Any) -> str | None:
    """The key to send, or None to let litellm find the provider's credentials.

    Args:
        address: Where the user said that the model is served, if anywhere.
    """
    if preset.api_key_env:
        return _first_set(preset.api_key_env)
    if preset.provider.key_variables:
        return _first_set(*preset.provider.key_variables)
    _, name, found_key, usual_address = litellm.get_llm_provider(preset.model)
    if address and not _is_providers_own(address, name, usual_address):
        return NO_KEY
    if name in litellm.openai_compatible_providers:
        # Where such a provider's key is missing, litellm falls back on OpenAI's.
        return found_key or _first_set(f"{provider_named(name).variable_prefix}_API_KEY")
    return None


def _first_set(*variables: str) -> str:
    return next(filter(None, map(os.environ.get, variables)), NO_KEY)


def _is_providers_own(address: str, name: str, usual_address: str | None) -> bool:
    """Whether the address is the provider's, or the one that the environment pairs with the provider's key."""
    provider = provider_named(name)
    paired = [os.environ.get(f"{provider.variable_prefix}_{ending}") for ending in ("API_BASE", "BASE_URL")]
    if address in [known.rstrip("/") for known in (usual_address, *paired) if known]:
        return True
    parts = urlsplit(address)
    return parts.scheme == "https" and any(f".{parts.hostname}".endswith(f".{host}") for host in provider.hosts)
