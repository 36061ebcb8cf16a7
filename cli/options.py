"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from ..errors import InputError

Encoding = Annotated[str, Option(help="The encoding of your tables and plain text. JSON and TOML are UTF-8.")]
Seed = Annotated[int, Option(min=0, help="Seeds every random choice.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file, whatever it holds.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
CacheDir = Annotated[Path | None, Option(help="Where replies and downloads are kept. [default: the user's cache]")]
CatalogueFile = Annotated[str | None, Option("--catalogue", help="A TOML file of your own relations, or an edition.")]
LexiconFile = Annotated[Path | None, Option("--lexicon", help="Questions: a TOML file of how relations are said.")]
GraphSources = Annotated[
    list[str] | None, Option("--graph", help="Questions: an RDF file or an endpoint with the ids' names. Repeatable.")
]
Language = Annotated[str, Option(help="The language of the graph's labels to use.")]
Relations = Annotated[str | None, Option(help="Only these relations, separated by commas.")]
Answers = Annotated[list[Path] | None, Option(help="Predictions to use as a member, in place of a model. Repeatable.")]
Documents = Annotated[
    list[Path] | None,
    Option(help="Facts: a folder or a file of text, Markdown, HTML, PDF or JSON Lines to read them from. Repeatable."),
]
Review = Annotated[list[Path] | None, Option(help="Facts: an exported CSV with your verdicts. Repeatable.")]
MatchBy = Annotated[Literal["id", "label"] | None, Option(help="What counts as the right object.")]
Train = Annotated[Path | None, Option(help="Known facts, for examples and frequencies. [default: the starter data]")]
Val = Annotated[Path | None, Option(help="Known facts to tune on. [default: part of --train]")]
Prompts = Annotated[int | None, Option(min=1, help="How many of each relation's prompts to try. [default: all]")]
TuneRows = Annotated[int | None, Option(min=1, help="The most tuning rows for each relation.")]
WikidataContact = Annotated[
    str | None, Option("--wikidata", metavar="CONTACT", help="Send labels to Wikidata to link them. Give your e-mail.")
]
WikidataApi = Annotated[str | None, Option(help="The api.php of another Wikibase.")]


@dataclass(frozen=True)
class ModelOptions:
    lm: Annotated[list[str] | None, Option(help="local/<hub id or folder>, a preset, or any litellm name.")] = None
    api_base: Annotated[
        list[str] | None, Option(help="The server's address, or MODEL=ADDRESS. Repeat it for replicas.")
    ] = None
    cache_dir: CacheDir = None
    cache: Annotated[bool, Option(help="Keep replies on disk and reuse them.")] = True
    max_cost: Annotated[float | None, Option(min=0, help="Stop before spending more dollars than this.")] = None
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate calls, tokens and dollars, and call nothing.")] = False
    device: Annotated[str | None, Option(help="For embedded models: cpu, cuda, cuda:N or mps. [default: auto]")] = None
    dtype: Annotated[str | None, Option(help="For the embedded model: int8, bfloat16 or float32. [default: auto]")] = (
        None
    )


@dataclass(frozen=True)
class PredictOptions:
    """Everything that `predict` was told about its rows. A Ray worker gets a copy."""

    program: Path
    input: Path
    models: ModelOptions
    limit: int | None
    n: int
    lexicon: Path | None
    graph: tuple[str, ...]
    language: str
    relations: tuple[str, ...]
    per_relation: int | None
    min_precision: float
    answers: tuple[Path, ...]
    documents: tuple[Path, ...]
    wikidata: str | None
    wikidata_api: str | None
    seed: int
    encoding: str


@dataclass(frozen=True)
class GenerateOptions:
    """Everything that `generate` was told about its rows."""

    graph: tuple[str, ...]
    count: int
    models: ModelOptions
    program: Path | None
    method: str | None
    teacher: str | None
    lexicon: Path | None
    language: str
    mix: str | None
    max_hops: int
    max_answers: int
    seed: int


@dataclass(frozen=True)
class FileOptions:
    """How `evaluate`, `export` and `report` read and treat their files."""

    encoding: str
    catalogue: str | None = None
    match: Literal["id", "label"] | None = None
    edition: str | None = None
    meteor: bool = False
    base: str = ""
    min_precision: float | None = None
    lexicon: Path | None = None
    graph: tuple[str, ...] = ()
    language: str = "en"
    with_unsure: bool = False
    split: str | None = None
    review: tuple[Path, ...] = ()
    only_new: bool = False


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show each field of a command's `models` parameter as an option of its own."""
    shared = [
        inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=field.type)
        for field in fields(ModelOptions)
    ]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        command(models=ModelOptions(**{option.name: values.pop(option.name) for option in shared}), **values)

    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "models"]
    run.__signature__ = inspect.Signature([*own, *shared])  # pyright: ignore[reportAttributeAccessIssue]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    return run


def split(listed: str | None) -> list[str]:
    return [item.strip() for item in (listed or "").split(",") if item.strip()]


def whole_numbers(listed: str, option: str) -> list[int]:
    if not split(listed) or not all(item.isdecimal() for item in split(listed)):
        raise InputError(f"{option} takes whole numbers separated by commas, not {listed!r}")
    return list(map(int, split(listed)))
