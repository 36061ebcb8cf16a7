"""What a compiled question writer holds."""

from typing import Literal, NamedTuple

from ...kb.forms.ast import Form
from ...kb.forms.sexpr import parse
from ...signatures.questions import Rationale
from ..learned import ProgramState, Record
from .template_index import Labelled

Style = Literal["template", "rewrite"] | Rationale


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

    style: Style = "rewrite"
    rerank: bool = True
    """When rewriting, whether the model's faithful question must also score well against the form's other wordings."""
    neighbours: int = 0
    """How many labelled questions like the query join the demonstrations."""
    by_similarity: bool = False
    """Whether demonstrations are ordered anew for each query, the most similar first."""

    def __str__(self) -> str:
        if self.style != "rewrite":
            return self.style
        return f"{'reranked' if self.rerank else 'not reranked'}, {self.neighbours} neighbours"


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
    writer: WriterConfig = WriterConfig()
    demonstrations: list[Demonstration] = []
    report: CompileReport = CompileReport()
    labelled: list[Labelled] = []
