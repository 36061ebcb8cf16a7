"""Active-CoT's measure of how unsure a model is about a form."""

import itertools
from collections.abc import Sequence
from functools import partial
from statistics import fmean

import dspy

from ...kb.forms.ast import Form
from ...lm.batching import answered, streamed
from ...metrics.overlap import rouge_l
from ...programs.predictors import model_of
from ...programs.questions.program import KQGCoT
from ...signatures.questions import ADAPTERS
from ..progress import announce
from . import hyperparameters as hp


def uncertainty(program: KQGCoT, forms: Sequence[Form]) -> list[float]:
    """How far the model's sampled questions for each form disagree."""

    def sample(form: Form, seed: int) -> str:
        config = {"max_tokens": 48, "temperature": hp.UNCERTAINTY_TEMPERATURE, "seed": seed}
        return program.reason(logical_form=form.text, demos=[], lm=model_of(program.reason), config=config).question

    announce("Measuring the model's uncertainty")
    count = hp.UNCERTAINTY_SAMPLES
    with dspy.context(adapter=ADAPTERS["none"]):
        questions = answered(streamed(partial(sample, form, seed) for form in forms for seed in range(count)))
    groups = (questions[start : start + count] for start in range(0, len(questions), count))
    return [100 - fmean(itertools.starmap(rouge_l, itertools.combinations(group, 2))) for group in groups]
