"""The command line. Commands import what they need when they run, so that `--help` stays quick."""

import io
import os
import sys

import typer

from ..errors import InputError, KBPromptError, describe
from ..paths import keeping_pipes
from .commands import compare, compile, evaluate, export, fetch, generate, optimize, paraphrase, predict, report, serve

app = typer.Typer(
    help="Write questions from graphs, SPARQL and logical forms, and draw facts from language models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(generate.generate)
app.command("compile")(compile.compile_program)
app.command()(optimize.optimize)
app.command()(predict.predict)
app.command()(evaluate.evaluate)
app.add_typer(compare.app, name="compare")
app.command()(export.export)
app.command()(report.report)
app.command()(paraphrase.paraphrase)
app.command(context_settings={"allow_extra_args": True})(serve.serve)
app.command()(fetch.fetch)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. It exits with 2 for bad input, and with 1 for a run that failed in whole or in part."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with keeping_pipes():
            app(arguments, prog_name="kbprompt")
    except Exception as error:
        from dspy.utils.exceptions import LMError

        if not isinstance(error, KBPromptError | LMError | OSError):
            raise
        cause = error.message if isinstance(error, LMError) else describe(error)
        file = getattr(error, "filename", None)
        print(f"Error: {f'{file}: ' if file else ''}{cause}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
