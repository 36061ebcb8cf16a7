"""Scores for questions and for facts."""

from pathlib import Path
from typing import Any, Literal

from .facts import FactScores, fact_f1, score_facts
from .faithfulness import problems
from .questions import QuestionScores, question_rouge, score_questions

__all__ = [
    "FactScores",
    "QuestionScores",
    "fact_f1",
    "load_metric",
    "problems",
    "question_rouge",
    "score_facts",
    "score_questions",
]


def load_metric(name: Literal["kbqg", "lmkbc"]) -> Any:
    """The scores as a Hugging Face `evaluate` module, loaded from this package with no network."""
    import evaluate

    return evaluate.load(str(Path(__file__).with_name("modules") / f"{name}.py"))
