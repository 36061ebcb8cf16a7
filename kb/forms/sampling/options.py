"""What `sample` is given, and what it gives back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from ....errors import InputError, unknown
from ..ast import Form

SHAPES = {
    "one_hop": "one relation, in either direction",
    "one_hop_class": "one relation, and the answer's class",
    "two_hops": "a chain of two relations",
    "three_hops": "a chain of three relations",
    "same": "what else has the same value as an entity",
    "and": "two constraints",
    "or": "either of two values",
    "not": "one constraint, and not another",
    "count": "how many",
    "comparison": "a number above or below a bound",
    "year": "a date in, before or after a year",
    "superlative": "the largest, smallest, earliest or latest",
    "top_k": "the few largest, smallest, earliest or latest",
    "most": "what has the most of something",
    "aggregate": "a sum or an average",
    "yes_no": "whether a fact holds",
}
"""Each shape's name, and what it asks."""
DEFAULT_WEIGHTS = dict.fromkeys(SHAPES, 1.0) | {"one_hop_class": 1.5, "two_hops": 2.0, "same": 0.5, "top_k": 0.5}
"""Equal, but for more of the short chains that people mostly ask."""


@dataclass(frozen=True)
class Mix:
    """Which forms are drawn.

    Args:
        weights: Each shape's share of the rows, relative to the others. One that is left out has its default weight,
            and 0 turns it off. What a graph cannot give of one shape goes to the others.
        max_hops: The most relations in a form. A class does not count.
        max_answers: The longest list of answers.
    """

    weights: Mapping[str, float] = field(default_factory=dict)
    max_hops: int = 3
    max_answers: int = 20

    def __post_init__(self) -> None:
        for name, weight in self.weights.items():
            if name not in SHAPES:
                raise unknown("shape", name, SHAPES)
            if not math.isfinite(weight) or weight < 0:
                raise InputError(f"the weight of {name} must be a number, 0 or more")
        if not self.shares:
            raise InputError("every shape has the weight 0")
        if self.max_hops < 1 or self.max_answers < 1:
            raise InputError("the most hops and the most answers must be 1 or more")

    @property
    def shares(self) -> dict[str, float]:
        """The weights of the shapes that are on."""
        return {name: weight for name, weight in (DEFAULT_WEIGHTS | dict(self.weights)).items() if weight}


@dataclass(frozen=True)
class Sample:
    """A form with its answer.

    Args:
        answers: IRIs without brackets, literals' lexical forms, or `true` or `false`. They are in the order of their
            labels, or of their rank in a top k.
        split: train, dev or test.
        level: Outside train, one of i.i.d., compositional and zero-shot.
    """

    form: Form
    sparql: str
    answers: list[str]
    answer_labels: list[str]
    shape: str
    split: str = "train"
    level: str = ""


@dataclass(frozen=True)
class SampleResult:
    """`shortfall` says why there are too few rows, if there are. `rejected` counts the forms set aside, by reason."""

    rows: list[Sample]
    shortfall: list[str]
    rejected: Mapping[str, int]
