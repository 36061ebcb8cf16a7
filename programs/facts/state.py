"""What a compiled prompt ensemble holds."""

import re
from typing import Any, Literal, NamedTuple, Self

from pydantic import PositiveInt, model_validator

from ...data.facts.relations import Relation
from ...kb.linking import Entity
from ...lm.reader import DEFAULT_READERS
from ..learned import ProgramState, Record
from . import hyperparameters as hp
from .combiner import Combiner
from .evidence import Probing
from .precision import PrecisionProof
from .priors import KnownRow
from .review import ReviewedRow

Rule = Literal["combiner", "vote", "prior"]
READER = "reader/"
"""Goes before an extractive reader's name, where that is a member's model."""


class Member(NamedTuple):
    """One of a relation's prompts put to a model, or with no prompt, a file of recorded answers.

    A member with `passages` reads that many, and one without answers from memory.
    """

    model: str
    prompt: int | None = None
    passages: int = 0

    @property
    def name(self) -> str:
        if self.prompt is None:
            return self.model
        return f"{self.model}#{self.prompt}" + (f"+{self.passages}" if self.passages else "")

    @property
    def is_reader(self) -> bool:
        """Whether it is an extractive reader, and no language model."""
        return self.model.startswith(READER)

    @property
    def is_prompted(self) -> bool:
        return self.prompt is not None and not self.is_reader

    @property
    def cost(self) -> float:
        """Beside a list from memory."""
        return self.passages * hp.READER_COST if self.is_reader else 1 + self.passages * hp.PASSAGE_COST


class RelationConfig(Record):
    """How one relation is asked and decided. Members are asked in their order."""

    relation: Relation
    members: list[Member] = []
    rule: Rule = "vote"
    threshold: PositiveInt = 1
    probing: Probing = "none"
    prober: str = ""
    """The model that answers probes and the gate."""
    tuned: bool = False
    proof: PrecisionProof = PrecisionProof()
    prior: list[Entity] = []
    examples: list[KnownRow] = []
    known: list[KnownRow] = []
    spellings: dict[str, str] = {}
    """The known objects' labels, by the shorter names that the documents have for them."""
    reviewed: list[ReviewedRow] = []

    @classmethod
    def majority(cls, relation: Relation, members: list[Member], **fields: Any) -> Self:
        return cls(relation=relation, members=members, threshold=len(members) // 2 + 1, **fields)

    @model_validator(mode="after")
    def _check_members(self) -> Self:
        if self.rule != "prior" and not self.members:
            raise ValueError(f"{self.relation.name} has no members")
        if any((member.prompt or 0) >= len(self.relation.prompts) for member in self.members):
            raise ValueError(f"{self.relation.name} has a member without a prompt")
        return self


class RelationReport(Record):
    """One relation's search. `f1` values are on rows not tuned on; the curves are on the tuning rows."""

    rows: int
    f1: float
    baselines: dict[str, float] = {}
    members: dict[str, float] = {}
    by_threshold: list[float] = []
    by_cost: list[tuple[int, float]] = []


class SearchReport(Record):
    """Cross-validated scores, each a mean over relations."""

    method: str
    match: str
    rows: int
    f1: float
    members_per_row: float = 0
    baselines: dict[str, float] = {}
    relations: dict[str, RelationReport]
    by_cost: list[tuple[float, float]] = []
    calibration: list[tuple[float, float, int]] = []
    """Mean confidence, share that was right, and number of facts, for each tenth."""
    answers_asked: int = 0
    answers_possible: int = 0
    """What asking every member on every tuning row would have taken."""


class Reading(Record):
    """How documents are read."""

    readers: list[str] = list(DEFAULT_READERS)
    """Extractive readers, each by its hub id or folder."""
    unsupported: bool = False
    """Whether a fact that no passage supports may be stated."""


class EnsembleState(ProgramState):
    report: SearchReport | None = None
    dropped: dict[str, list[str]] = {}
    """By model, the parameters that its calls went without in tuning, such as `logprobs`."""
    recordings: list[str] = []
    links: dict[str, str] = {}
    reading: Reading | None = None
    """None unless it was tuned on documents."""
    combiner: Combiner | None = None
    configs: list[RelationConfig] = []

    def wording_of(self, config: RelationConfig, member: str) -> str:
        """The prompt behind a member's name, with its model where there are several."""
        parts = re.fullmatch(r"(?P<model>.*)#(?P<prompt>\d+)(\+(?P<passages>\d+))?", member)
        if member in self.recordings or not parts:
            return member
        who = f"{parts['model']}: " if len(self.models) > 1 or parts["model"].startswith(READER) else ""
        source = f" (passages: {parts['passages']})" if parts["passages"] else ""
        return who + config.relation.prompts[int(parts["prompt"])] + source

    @property
    def models(self) -> list[str]:
        """The names of the models that the members were tuned on."""
        members = (member for config in self.configs for member in config.members)
        return list(dict.fromkeys(member.model for member in members if member.is_prompted and member.model))
