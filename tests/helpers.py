"""Rows and short cuts that several test files use."""

import dspy

from kbprompt.data import Relation, starter_facts, starter_questions
from kbprompt.optimizers import StructureClusteredFewShot
from kbprompt.programs import KQGCoT, PromptEnsemble

POOL = starter_questions()
FORM = {"logical_form": "(AND music.genre (JOIN music.genre.albums m.01x))", "names": {"m.01x": "Blue Lines"}}
FACTS = starter_facts()
BORDERS = "CountryBordersCountry"
PARTS = Relation(name="Parts", question="What is in {subject}?")


def compiled(pool=POOL, **options):
    return StructureClusteredFewShot(**options).compile(KQGCoT(), trainset=pool)


def shown(program):
    return program.learned.state.demonstrations


def row(subject, objects, relation="Parts", **fields):
    return dspy.Example(subject=subject, relation=relation, objects=list(objects), **fields).with_inputs(
        "subject", "relation"
    )


class Quiz(dspy.Module):
    """Somebody else's module."""

    def __init__(self, ask=None, facts=None):
        super().__init__()
        self.ask, self.facts = ask or KQGCoT(), facts or PromptEnsemble()

    def forward(self, subject):
        question = self.ask(logical_form=f"(JOIN (R geo.country.neighbours) {subject})").question
        return dspy.Prediction(question=question, objects=self.facts(subject=subject, relation=BORDERS).objects)
