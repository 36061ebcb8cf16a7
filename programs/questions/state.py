"""What a compiled question writer holds."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, PlainSerializer

from ...kb.forms import parse
from ...kb.forms.ast import Form
from ...kb.verbalize.lexicon import Entry
from ...kb.verbalize.styles import Style
from ...signatures.questions import Rationale
from ..learned import ProgramState, Record

Prompt = Literal["template", "rewrite"] | Rationale


def _without_defaults(entries: dict[str, Entry]) -> dict[str, Any]:
    return {id: entry.model_dump(mode="json", exclude_defaults=True) for id, entry in entries.items()}


Entries = Annotated[dict[str, Entry], PlainSerializer(_without_defaults)]


class Demonstration(Record):
    """A form with its question, and a phrase for each step before the last."""

    id: str = ""
    logical_form: str
    names: dict[str, str] = {}
    steps: list[str] = []
    question: str
    source: Literal["pool", "file", "teacher", "draft"] = "pool"

    @property
    def form(self) -> Form:
        return parse(self.logical_form, self.names)


class WriterConfig(Record):
    """How a question is written: by the template, by rewriting a draft, or by one of the paper's prompts."""

    prompt: Prompt = "rewrite"
    verified: bool = True
    """Whether the draft stands in for a question that is not verified. The paper has no check."""
    by_similarity: bool = False
    """Whether demonstrations are ordered anew for each query, the most similar first."""
    weights: str = Field(default="", pattern=r"^[\w-]*$")
    """The folder, beside the program's file, of LoRA weights that rewrite without demonstrations."""

    def __str__(self) -> str:
        return "fine-tuned" if self.weights else self.prompt


class MapPoint(NamedTuple):
    """A structure on the plane of the first two principal components."""

    structure: str
    x: float
    y: float
    cluster: int
    forms: int


class CompileReport(Record):
    pool: int = 0
    labels_used: int = 0
    similarity: float | None = None
    """The mean cosine similarity between the demonstrations' forms."""
    held_out: int = 0
    bleu4: dict[str, float] = {}
    """By writer, on the held-out rows."""
    clusters: list[MapPoint] = []


class QuestionState(ProgramState):
    method: str = "default"
    models: list[str] = []
    capable: list[str] = []
    """The models that showed that they can describe a relation and judge a question."""
    copying: list[str] = []
    """The embedded models that hardly changed a draft on trial, and so are not asked."""
    writer: WriterConfig = WriterConfig()
    style: Style = Style()
    own_entries: Entries = {}
    learned_entries: Entries = {}
    demonstrations: list[Demonstration] = []
    report: CompileReport = CompileReport()
    labelled: list[tuple[str, dict[str, str], str]] = []
    """The forms, names and questions that a program of format 1 kept. Newer ones keep only what those teach."""
