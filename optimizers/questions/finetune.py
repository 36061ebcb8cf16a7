"""Fine-tuning the embedded model to rewrite drafts, through DSPy's own interface."""

import contextvars
from collections.abc import Sequence
from typing import Any

import dspy
from dspy.clients.utils_finetune import TrainDataFormat

from ...errors import InputError
from ...kb.forms import parse
from ...programs.predictors import model_of
from ...programs.questions.demos import DemoCache, rewrite_demo
from ...programs.questions.program import KQGCoT
from ...programs.questions.repair import tidy
from ...signatures.questions import TunedAdapter
from ..progress import announce
from . import hyperparameters as hp


def check_finetunable(lm: Any) -> None:
    if lm is None or not lm.model.startswith("local/") or not lm.provider.finetunable:
        raise InputError("only a local/ model can be fine-tuned; pass the large one as --teacher")


def training_rows(program: KQGCoT, labelled: Sequence[dspy.Example]) -> list[dict[str, str]]:
    """Each right question, after the very prompt that the program will send."""
    cache = program.learned.derived(DemoCache)
    adapter = TunedAdapter()
    rows = []
    for row in labelled:
        query = cache.query(parse(row.logical_form, row.get("names")))
        question = tidy(row.question, query.asked)
        if query.verdict(question).is_faithful:
            fields = {name: row.get(name) for name in program.added_inputs()} | rewrite_demo(query, question)
            rows.append(adapter.format_finetune_data(program.rewrite.signature, [], fields, fields))
    return rows[: hp.MOST_TRAINING_ROWS]


def finetuned(program: KQGCoT, labelled: Sequence[dspy.Example], seed: int) -> dspy.LM:
    rows = training_rows(program, labelled)
    if len(rows) < hp.FEWEST_TRAINING_ROWS:
        raise InputError(
            f"fine-tuning needs {hp.FEWEST_TRAINING_ROWS} questions that pass the check, besides those held out, and "
            f"has {len(rows)}; give a larger pool, with questions or with --teacher"
        )
    lm: Any = model_of(program.rewrite)
    # Progress is reported from the training thread, which has no listener of its own.
    context = contextvars.copy_context()

    def on_progress(done: int, total: int) -> None:
        if done % max(1, total // hp.PROGRESS_REPORTS) == 0:
            context.run(announce, f"Fine-tuning on {len(rows):,} questions: {done / total:.0%}")

    job = lm.finetune(rows, TrainDataFormat.COMPLETION, {"seed": seed, "on_progress": on_progress})
    return job.result()
