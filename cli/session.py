"""One command's models, its progress display, and what it used."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dspy
from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TextColumn, TimeElapsedColumn
from rich.text import Text

from ..data import DocumentIndex
from ..errors import InputError
from ..lm import Meter, Used, connect, default_model
from ..lm.presets import presets
from ..optimizers.progress import listening
from ..programs.learned import ProgramState
from .console import say, say_some
from .graphs import UserGraph, opened_graph
from .options import ModelOptions


class Session:
    """Connects the models that the options name, all on one meter."""

    def __init__(self, options: ModelOptions) -> None:
        self.options = options
        self.meter = Meter(options.max_cost)
        self.graph: UserGraph | None = None
        self.documents: DocumentIndex | None = None
        self._resources = ExitStack()
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            _Counts(self.meter),
            TimeElapsedColumn(),
        )
        self.progress = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self.task = self.progress.add_task("Starting", total=None)

    def connect(self, names: Sequence[str]) -> dict[str, dspy.LM]:
        options, addresses = self.options, _addresses(names, self.options.api_base or ())
        shared = {
            "cache": options.cache,
            "cache_dir": options.cache_dir,
            "meter": self.meter,
            "dry_run": options.dry_run,
            "device": options.device,
            "dtype": options.dtype,
        }
        return {name: connect(name, api_base=addresses[name], **shared) for name in dict.fromkeys(names)}

    def open_graph(self, sources: Sequence[str], language: str) -> UserGraph | None:
        """The graph, which stays open until the session ends."""
        self.graph = self._resources.enter_context(opened_graph(sources, language))
        return self.graph

    def open_documents(self, paths: Sequence[Path], encoding: str) -> DocumentIndex:
        self.stage("Indexing the documents")
        index = DocumentIndex(paths, cache=self.options.cache, cache_dir=self.options.cache_dir, encoding=encoding)
        say(f"Documents: {index.documents:,}, of which {index.changed:,} were new or changed")
        say_some("Not read", index.problems)
        self.documents = index
        return index

    def close(self) -> None:
        self._resources.close()

    def one_model(self) -> str:
        if len(self.options.lm or ()) > 1:
            raise InputError("this command uses one model, but --lm was given more than once")
        return (self.options.lm or [default_model()])[0]

    def model_names(self, state: ProgramState, tuned_on: Sequence[str]) -> list[str]:
        """The models that the user named, or else those that a program was tuned on."""
        if self.options.lm:
            return self.options.lm
        unreachable = [name for name in state.self_hosted if name in tuned_on and not self.options.api_base]
        if unreachable:
            raise InputError(
                f"the program was tuned on {unreachable[0]} at an address of your own; pass --api-base, or --lm"
            )
        return list(tuned_on) or [default_model()]

    def stage(self, description: str) -> None:
        self.progress.update(self.task, description=description)
        if not sys.stderr.isatty():
            say(description)


@contextmanager
def session(options: ModelOptions) -> Iterator[Session]:
    """Show progress while the block runs. However it ends, say what it used."""
    current, handler, log = Session(options), _EachOnce(), logging.getLogger("kbprompt")
    # The bars for loading weights would fight with ours.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    current.progress.disable = not sys.stderr.isatty()
    log.addHandler(handler)
    try:
        with listening(current.stage), current.progress:
            yield current
    finally:
        current.close()
        log.removeHandler(handler)
        if current.meter.used != Used() and not options.dry_run:
            say(f"Used {usage(current.meter.used)}.")
    if options.dry_run:
        print(f"Dry run, nothing was called or saved. Estimate: {usage(current.meter.used)}.")


def usage(used: Used) -> str:
    dollars = "at an unknown price" if used.unpriced_calls else f"${used.dollars:,.2f}"
    tokens = f"{used.input_tokens:,} input and {used.output_tokens:,} output tokens"
    return f"{used.calls:,} calls, {tokens}, {dollars}; {used.cache_hits:,} more answers came from the cache"


def _addresses(names: Sequence[str], given: Sequence[str]) -> dict[str, list[str]]:
    """Each model's addresses. One provider's key must never go to another's server, so a bare address fits one."""
    addresses: dict[str, list[str]] = {name: [] for name in names}
    providers = {
        name: getattr(presets().get(name), "model", name).rpartition("/")[0].partition("/")[0] for name in names
    }
    remote = [name for name in names if providers[name] != "local"] or list(names)
    takers = [name for name in remote if providers[name] == "hosted_vllm"] or remote
    for entry in given:
        if name := next((name for name in names if entry.startswith(f"{name}=")), None):
            addresses[name].append(entry.removeprefix(f"{name}="))
        elif len({providers[name] for name in takers}) > 1:
            raise InputError("with models of several providers, write --api-base MODEL=ADDRESS")
        else:
            for name in takers:
                addresses[name] += entry.split(",")
    return addresses


class _Counts(ProgressColumn):
    def __init__(self, meter: Meter) -> None:
        super().__init__()
        self._meter = meter

    def render(self, task: Task) -> Text:
        rows = f"{task.completed:,.0f}/{task.total:,.0f} rows, " if task.total else ""
        return Text(f"{rows}{self._meter.used.calls:,} calls, {self._meter.used.cache_hits:,} cached")


class _EachOnce(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._seen:
            self._seen.add(message)
            say(f"Note: {message}")
