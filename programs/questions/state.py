"""What a compiled question writer holds."""

from functools import cached_property
from typing import Literal, NamedTuple

from ...kb.forms.ast import Form, Named
from ...kb.forms.sexpr import parse
from ...signatures.questions import Rationale
from ..base import ProgramState, Record
from .template_index import Labelled, TemplateIndex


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

    writer: Literal["template", "rewrite"] | Rationale = "rewrite"
    pick: Literal["model", "consensus"] = "consensus"
    """When rewriting, whether the model's faithful question stands, or must also win the consensus."""
    neighbours: int = 0
    """How many labelled questions like the query join the demonstrations."""
    by_similarity: bool = False
    """Whether demonstrations are ordered anew for each query, the most similar first."""

    def __str__(self) -> str:
        return f"{self.pick}'s pick, {self.neighbours} neighbours" if self.writer == "rewrite" else self.writer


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
    """By recipe, on the held-out rows."""
    clusters: list[MapPoint] = []


class QuestionState(ProgramState):
    method: str = "default"
    models: list[str] = []
    recipe: WriterConfig = WriterConfig()
    demonstrations: list[Demonstration] = []
    report: CompileReport = CompileReport()
    labelled: list[Labelled] = []


class DemoCache:
    """What is worked out once from a state."""

    def __init__(self, state: QuestionState) -> None:
        self.state = state
        self.forms = [demo.form for demo in state.demonstrations]
        self.shown: list[str] | None = None

    @cached_property
    def phrasebook(self) -> TemplateIndex:
        return TemplateIndex(self.state.labelled)

    @cached_property
    def names(self) -> list[str]:
        return [name for form in self.forms for name in entity_names(form)]

    def __deepcopy__(self, memo: dict[int, object]) -> "DemoCache":
        return self


def entity_names(form: Form) -> list[str]:
    return [form.name(mention) for mention in form.mentions if isinstance(mention, Named)]
