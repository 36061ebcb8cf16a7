"""Models behind `dspy.LM`: one embedded in this process, or any that litellm reaches."""

import os
from collections.abc import Sequence
from pathlib import Path

import dspy

from ..errors import InputError
from ..paths import default_cache_dir
from .dry_run import DryRunBackend
from .engine import AsyncEngine, Engine
from .finetune.provider import LoraProvider
from .finetune.store import finetuned_dir
from .local.backend import LocalBackend
from .local.hardware import Hardware
from .presets import Preset, presets
from .remote.backend import RemoteBackend
from .remote.errors import redact
from .usage import Meter, Used

__all__ = ["DEFAULT_MODEL", "Meter", "Used", "connect", "default_model", "finetuned_dir"]

DEFAULT_MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"


def default_model() -> str:
    """KBPROMPT_LM, or else the embedded model."""
    return os.environ.get("KBPROMPT_LM") or DEFAULT_MODEL


def connect(
    name: str | None = None,
    *,
    api_base: str | Sequence[str] | None = None,
    cache: bool = True,
    cache_dir: str | Path | None = None,
    meter: Meter | None = None,
    dry_run: bool = False,
    device: str | None = None,
    dtype: str | None = None,
) -> dspy.LM:
    """A `dspy.LM` for `local/<hub id or folder>`, a preset, or any litellm name.

    A local folder may hold a LoRA adapter, and a local model's `finetune` makes one.

    Args:
        name: By default `default_model()`. Nothing is loaded or contacted until a reply is missing from the cache.
        api_base: The server's address, or those of several replicas.
        cache: Whether replies are kept on disk and reused.
        cache_dir: Where they are kept; by default in the user's cache folder.
        meter: Counts calls, tokens and dollars, and may set a limit. Several models can share one.
        dry_run: Only count. Replies that are not cached are stand-ins, and are never stored.
        device: Where an embedded model runs: `cpu`, `cuda`, `cuda:N` or `mps`. By default on CUDA if there is a GPU.
        dtype: Its arithmetic: `int8`, `bfloat16` or `float32`. By default that depends on the model and the device.
    """
    # Otherwise litellm and DSPy fetch lists of prices and headers from a host that the user did not choose.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
    # Otherwise litellm reads a .env file from the working folder or above, which could redirect calls.
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    name = name or default_model()
    meter = meter or Meter()
    addresses = [api_base] if isinstance(api_base, str) else list(api_base or ())
    provider = None
    if not name.startswith("local/"):
        backend = RemoteBackend(_preset(name, addresses), meter)
    elif addresses:
        raise InputError(f"{name} runs in this process and takes no address; name the server's model with --lm")
    else:
        hardware = Hardware.chosen(device, dtype)
        backend = LocalBackend(name.removeprefix("local/"), meter, hardware)
        provider = LoraProvider(cache, cache_dir, meter, dry_run, hardware)
    folder = Path(cache_dir or default_cache_dir()) if cache else None
    if dry_run:
        backend = DryRunBackend(backend, meter)
    engine = Engine(name, backend, meter, folder, store=not dry_run, has_address=bool(addresses))
    # The engine has its own cache and retries: DSPy's cache cannot tell two servers apart.
    return dspy.LM(
        name, "chat", engine=engine, async_engine=AsyncEngine(engine), provider=provider, cache=False, num_retries=0
    )


def _preset(name: str, addresses: list[str]) -> Preset:
    known = presets()
    notes = {preset.model: preset.when_missing for preset in known.values() if preset.when_missing}
    preset = known.get(name) or Preset(model=name, when_missing=notes.get(name))
    for address in addresses:
        if not address.startswith(("http://", "https://")):
            raise InputError(f"the address {redact(address)!r} must begin with http:// or https://")
    if not addresses and not preset.api_base and preset.model.startswith("hosted_vllm/"):
        # Without an address, litellm would send the prompts to OpenAI.
        addresses = preset.addresses_from_environment()
        if not addresses:
            raise InputError(f"{name} needs the server's address: pass --api-base")
    return preset.model_copy(update={"api_base": [address.rstrip("/") for address in addresses or preset.api_base]})
