"""Starting vLLM for a preset or a LoRA adapter."""

import ipaddress
import json
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ...errors import InputError, unknown
from ..local.lora import is_lora_folder, read_lora
from ..presets import Preset, Serving, presets

_LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
"""What vLLM takes for --max-lora-rank."""


def serving_of(name: str) -> tuple[Preset, Serving]:
    """The named preset, which must say how it is served, or else one for the adapter in the folder of that name."""
    servable = {known: (preset, preset.serve) for known, preset in presets().items() if preset.serve}
    if name in servable:
        return servable[name]
    # The tuned model's own name will do as well.
    for folder in (name, name.removeprefix("local/")):
        if is_lora_folder(folder):
            return _serving_of_adapter(Path(folder).resolve())
    if "/" in name or Path(name).is_dir():
        raise InputError(f"{name} is neither a preset nor the folder of a LoRA adapter")
    raise unknown("preset to serve", name, servable)


def _serving_of_adapter(folder: Path) -> tuple[Preset, Serving]:
    """The base keeps its own name, so that the folder's name reaches only the adapter."""
    lora = read_lora(folder)
    if lora.rank > _LORA_RANKS[-1]:
        raise InputError(f"{folder} has rank {lora.rank}, and vLLM serves at most {_LORA_RANKS[-1]}")
    if lora.base.startswith("-"):
        raise InputError(f"{folder} names {lora.base!r} as its base, which vLLM would read as an option")
    max_rank = min(rank for rank in _LORA_RANKS if rank >= lora.rank)
    module = f"{folder.name}={folder}"
    if "," in module or module.count("=") > 1:
        # vLLM would split the short form at these characters.
        module = json.dumps({"name": folder.name, "path": str(folder)})
    arguments = ["--enable-lora", "--lora-modules", module, "--max-lora-rank", str(max_rank)]
    return Preset(model=f"hosted_vllm/{lora.base}"), Serving(weights=lora.base, arguments=arguments)


def vllm_command(preset: Preset, serving: Serving, host: str, port: int, extra: Sequence[str] = ()) -> list[str]:
    """The command, which listens on loopback only."""
    if not _is_loopback(host):
        raise InputError(
            f"serve will not listen on {host!r}: vLLM answers /invocations without a key, even with VLLM_API_KEY. "
            "Serve on loopback, and reach it through an SSH tunnel or a proxy that passes on only /v1"
        )
    # vLLM takes any unambiguous beginning of a flag.
    if any(argument.partition("=")[0] in ("--ho", "--hos", "--host") for argument in (*serving.arguments, *extra)):
        raise InputError("give --host to serve itself, not among the arguments for vLLM")
    served_name = preset.model.removeprefix("hosted_vllm/")
    return [
        *("vllm", "serve", serving.weights, "--served-model-name", served_name),
        *("--tensor-parallel-size", str(serving.gpus), *serving.arguments, "--host", host, "--port", str(port)),
        *extra,
    ]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def missing_requirements(serving: Serving) -> list[str]:
    """What this machine lacks, in words."""
    missing = []
    if not shutil.which("vllm"):
        missing.append('vLLM is not on the PATH (pip install ".[vllm]" in a checkout)')
    found = sum(gib >= serving.gpu_gib for gib in _gpu_memory_gib())
    # What asks for no GPU memory may also run on vLLM's build for CPUs.
    needs_gpus = serving.gpu_gib > 0 or serving.gpus > 1
    if needs_gpus and found < serving.gpus:
        missing.append(f"it needs {serving.gpus} NVIDIA GPUs of {serving.gpu_gib:g} GiB or more, and found {found}")
    return missing


def _gpu_memory_gib() -> list[float]:
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    listing = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    return [int(line) / 1024 for line in listing.splitlines() if line.strip().isdigit()]
