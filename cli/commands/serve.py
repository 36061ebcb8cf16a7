"""`serve`."""

import os
import shlex
from typing import Annotated

from typer import Argument, Context, Option

from ...errors import RunError
from ..console import say


def serve(
    context: Context,
    model: Annotated[str, Argument(help="A preset such as llama2-70b, or the folder of a fine-tuned adapter.")],
    host: Annotated[str, Option(help="The loopback address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the command, and start nothing.")] = False,
) -> None:
    """Start vLLM for a preset, or for an adapter under its folder's name. Anything after `--` is passed on to it."""
    from ...lm.remote.vllm import missing_requirements, serving_of, vllm_command

    settings, serving = serving_of(model)
    command = vllm_command(settings, serving, host, port, context.args)
    missing = missing_requirements(serving)
    if dry_run:
        print(shlex.join(command))
        for lack in missing:
            say(f"Note: {lack}")
    elif missing:
        raise RunError(f"cannot serve {model}: {'; '.join(missing)}")
    else:
        # vLLM would otherwise report its use to its makers.
        os.execvpe(command[0], command, {"VLLM_NO_USAGE_STATS": "1", **os.environ})
