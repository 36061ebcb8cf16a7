"""Whole questions, composed from the lexicon's entries."""

from collections.abc import Iterator
from dataclasses import replace

from ..forms.ast import Form
from .analysis import analyse
from .descriptions import Things
from .fact_questions import about_a_statement, yes_or_no
from .lexicon import BUILT_IN, Lexicon
from .phrases import Wording
from .set_questions import how_many, which
from .styles import Style
from .words import PREPOSITIONS

_PLAIN = Style()
_OPENINGS = (
    "what",
    "which",
    "who",
    "where",
    "when",
    "how",
    "is",
    "was",
    "does",
    "did",
    "has",
    "can",
    "are",
    "were",
    "do",
)


def template_question(form: Form, lexicon: Lexicon = BUILT_IN, style: Style = _PLAIN) -> str:
    """The question that needs no model."""
    return draft(analyse(form, lexicon), style)


def draft(asked: Things, style: Style = _PLAIN) -> str:
    return _punctuated(next(_questions(asked, Wording(style))))


def drafts(asked: Things, style: Style = _PLAIN) -> list[str]:
    """Distinct wordings, beginning with the draft. Each says all that the form does."""
    styles = [style, *(variation for _, variation in style.variations() if variation.owners != "terse")]
    questions = (question for each in styles for question in _questions(asked, Wording(each)))
    return list(map(_punctuated, dict.fromkeys(questions)))


def subquestions(form: Form, lexicon: Lexicon = BUILT_IN) -> list[str]:
    """A phrase for each step of the form but the last."""
    wording = Wording(Style(having="bare", owners="of"))
    return [wording.phrase(analyse(form, lexicon, subtree), definite=True) for subtree in form.subtrees[:-1]]


def _punctuated(question: str) -> str:
    """A question that begins with a name keeps that name's spelling."""
    if question.partition(" ")[0] in (*_OPENINGS, *PREPOSITIONS, "the", "given"):
        question = question[0].upper() + question[1:]
    return question + "?"


def _questions(asked: Things, wording: Wording) -> Iterator[str]:
    """Every question, best first."""
    if asked.columns:
        yield _for_columns(asked, wording)
    elif asked.is_ask:
        yield from yes_or_no(asked, wording)
    elif asked.is_count:
        yield from how_many(asked, wording)
    elif asked.aggregate:
        yield f"what is {wording.phrase(asked)}"
    else:
        yield from about_a_statement(asked, wording)
        yield from which(asked, wording)


def _for_columns(asked: Things, wording: Wording) -> str:
    """As in "which award did Ada receive, and what was the prize money"."""
    first = replace(asked, columns=())
    questions = [next(_questions(first, wording))]
    for column in asked.columns:
        short = about_a_statement(column, wording, after=first)
        questions.append(next(short, None) or next(_questions(column, wording)))
    return ", and ".join(questions)
