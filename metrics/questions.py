"""All the scores of a set of questions."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import dspy

from ..errors import InputError, UnusableRow
from ..kb.forms import parse
from ..kb.forms.ast import Form
from ..kb.labels import find_phrase
from ..kb.verbalize.analysis import analyse
from ..kb.verbalize.lexicon import BUILT_IN, Lexicon
from . import meteor
from .faithfulness import LexicalVerifier, problems
from .faithfulness.reading import read
from .overlap import bleu4, rouge_l


@dataclass(frozen=True)
class QuestionScores:
    """The overlap scores run from 0 to 100, and the two shares from 0 to 1. METEOR is None where it was skipped."""

    bleu4: float
    meteor: float | None
    rouge_l: float
    faithful: float
    names_kept: float
    rows: int


class Checked(NamedTuple):
    question: str
    problems: tuple[str, ...] = ()
    keeps_names: bool = True


def score_questions(
    questions: Sequence[str],
    gold: Sequence[dspy.Example],
    *,
    with_meteor: bool = True,
    lexicons: Sequence[Lexicon] | None = None,
) -> QuestionScores:
    """Score each question against the gold row in the same place. `lexicons` has the one to check each by."""
    forms = (parse(row.logical_form, row.get("names")) for row in gold)
    checked = list(map(check_question, questions, forms, lexicons or [BUILT_IN] * len(gold), strict=True))
    return score_checked(checked, gold, with_meteor=with_meteor)


def score_checked(checked: Sequence[Checked], gold: Sequence[dspy.Example], *, with_meteor: bool) -> QuestionScores:
    """Checking is most of the work of scoring, so whoever scores rows in several groups checks them once."""
    references = [row.get("question") or "" for row in gold]
    if not references or not all(references):
        raise InputError("the gold needs a question in every row that is scored")
    questions = [each.question for each in checked]
    return QuestionScores(
        bleu4=bleu4(questions, references),
        meteor=meteor.meteor(questions, references) if with_meteor and not meteor.why_unavailable() else None,
        rouge_l=fmean(map(rouge_l, questions, references, strict=True)),
        faithful=fmean(not each.problems for each in checked),
        names_kept=fmean(each.keeps_names for each in checked),
        rows=len(references),
    )


def check_question(question: str, form: Form, lexicon: Lexicon) -> Checked:
    try:
        asked = analyse(form, lexicon)
    except UnusableRow as error:
        # Nothing says what a relation without a name means.
        keeps_names = all(find_phrase(question, form.name(mention)) for mention in form.mentions)
        return Checked(question, (str(error),), keeps_names)
    return Checked(question, LexicalVerifier().verify(question, asked).problems, not read(question, asked).missing)


def question_rouge(
    gold: dspy.Example,
    prediction: dspy.Prediction,
    trace: object = None,
    pred_name: str | None = None,
    pred_trace: object = None,
) -> float | dspy.Prediction:
    """One row's ROUGE-L from 0 to 1, or 0 if the question is unfaithful, as a DSPy metric.

    For bootstrapping, a row whose reply was rejected scores 0. GEPA also gets the check's findings as feedback.
    """
    form = parse(gold.logical_form, gold.get("names"))
    found = problems(prediction.question, form, Lexicon(prediction.get("entries")))
    score = 0.0 if found else rouge_l(prediction.question, gold.question) / 100
    rejected = prediction.get("rejected") or {}
    if pred_name is not None:
        failed = rejected | ({prediction.question: found} if found else {})
        lines = [f"The model wrote {text!r}, but {'; '.join(reasons)}." for text, reasons in failed.items()]
        return dspy.Prediction(score=score, feedback=" ".join([*lines, f"A person asked: {gold.question}"]))
    return 0.0 if trace is not None and rejected else score


def pair_questions(predictions: Sequence[dspy.Example], gold: Sequence[dspy.Example]) -> list[dspy.Example]:
    """The gold row of each prediction: the one with its id, or else the next with its form."""
    if not predictions:
        raise InputError("there are no predictions to score")
    waiting = defaultdict(deque)
    for row in gold:
        waiting[parse(row.logical_form, row.get("names")).text].append(row)
    paired = []
    for prediction in predictions:
        rows = waiting[parse(prediction.logical_form, prediction.get("names")).text]
        if not rows:
            raise InputError(f"the gold has no row left with the form of prediction {prediction.get('id')}")
        paired.append(rows[next((at for at, row in enumerate(rows) if row.get("id") == prediction.get("id")), 0)])
        rows.remove(paired[-1])
    return paired
