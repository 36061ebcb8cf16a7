"""Demonstrations in the fields of the predictors that show them."""

import tomllib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...data.facts.relations import Relation
from ...kb.labels import label_key
from ...kb.linking import Entity
from ...signatures.adapter import Fields
from . import hyperparameters as hp
from .priors import KnownRow

# In no fixed rhythm, which a model would follow instead of the question.
_PROBE_ANSWERS = (True, False, True, True, False)
_READING = tomllib.loads(Path(__file__).with_name("reading_demos.toml").read_text("utf-8"))
READING_CONTEXT: str = _READING["context"]
READING_DEMOS: list[Fields] = [demo | {"context": READING_CONTEXT} for demo in _READING["demo"]]


class Demo(NamedTuple):
    subject: Entity
    fields: Fields


class ExampleDemos:
    """Known rows as demonstrations of the list, the probe and the gate.

    Args:
        relation: What the rows are about.
        rows: The examples, in the prompt's order.
    """

    def __init__(self, relation: Relation, rows: Sequence[KnownRow]) -> None:
        self._relation = relation
        self._rows = list(rows)

    @cached_property
    def lists(self) -> list[Demo]:
        """Examples are asked with the base prompt, so that all paraphrases share one prefix."""
        relation = self._relation
        demos = []
        for subject, objects in self._rows:
            question = relation.ask(relation.question, subject.label)
            labels = [entity.label for entity in objects[: hp.OBJECTS_PER_DEMO]]
            demos.append(Demo(subject, {"context": relation.guidance, "question": question, "objects": labels}))
        return demos

    @cached_property
    def probes(self) -> list[Demo]:
        """True facts, mixed with objects that belong to other examples."""
        demos = []
        for at, (subject, objects) in enumerate(self._rows):
            following = self._rows[at:] + self._rows[:at]
            wrong = [entity for other in following for entity in other.objects if entity not in objects]
            yes = bool(objects) and (_PROBE_ANSWERS[at % len(_PROBE_ANSWERS)] or not wrong)
            for entity in (objects if yes else wrong)[:1]:
                question = self._relation.probe_question(subject.label, entity.label)
                demos.append(Demo(subject, {"question": question, "yes": yes}))
        return demos

    @cached_property
    def gates(self) -> list[Demo]:
        return [
            Demo(subject, {"question": self._relation.ask(self._relation.gate, subject.label), "yes": not objects})
            for subject, objects in self._rows
        ]


def about_others(demos: Sequence[Demo], subject: Entity) -> list[Fields]:
    """A row is never its own example, and no example is shown twice."""
    key = label_key(subject.label)
    shown: dict[str, Fields] = {}
    for other, fields in demos:
        if label_key(other.label) != key and (not other.id or other.id != subject.id):
            shown.setdefault(fields["question"], fields)
    return list(shown.values())


def labelled_rows(demos: Sequence[Fields], relation: Relation) -> list[KnownRow]:
    """The relation's rows among the training rows that DSPy's optimizers left on a predictor."""
    return [
        KnownRow(Entity(demo["subject"], demo.get("subject_id") or ""), [Entity(str(each)) for each in demo["objects"]])
        for demo in demos
        if "subject" in demo and "objects" in demo and demo.get("relation", "").casefold() == relation.name.casefold()
    ]


def traced_calls(demos: Sequence[Fields], subject: Entity) -> list[Fields]:
    """The calls about other subjects among what DSPy's optimizers left on a predictor."""
    calls = (demo for demo in demos if "question" in demo and ("context" in demo or "yes" in demo))
    return [demo for demo in calls if subject.label not in demo["question"]]
