"""What a writer returns."""

from typing import Literal, NamedTuple

Status = Literal["model", "repaired", "fallback", "template", "unchecked", "unsure"]


class Step(NamedTuple):
    subgraph: str
    subquestion: str


class Written(NamedTuple):
    """A question, and who wrote it. Where the model's own question was set aside, also that one and the reasons."""

    question: str
    status: Status
    rejected: str = ""
    problems: tuple[str, ...] = ()
