"""Starting vLLM for a preset."""

import ipaddress
import shutil
import subprocess
from collections.abc import Sequence

from ...errors import InputError, unknown
from ..presets import Preset, Serving, presets


def serving_of(name: str) -> tuple[Preset, Serving]:
    """The named preset, which must say how it is served."""
    servable = {known: (preset, preset.serve) for known, preset in presets().items() if preset.serve}
    if name not in servable:
        raise unknown("preset to serve", name, servable)
    return servable[name]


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
    if found < serving.gpus:
        missing.append(f"it needs {serving.gpus} NVIDIA GPUs of {serving.gpu_gib:g} GiB or more, and found {found}")
    return missing


def _gpu_memory_gib() -> list[float]:
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    listing = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    return [int(line) / 1024 for line in listing.splitlines() if line.strip().isdigit()]
