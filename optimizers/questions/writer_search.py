"""Choosing how the default method uses its model, by the score of the verified questions on labelled rows."""

from collections.abc import Sequence
from pathlib import Path

import dspy
import numpy as np

from ...errors import RunError
from ...lm.batching import answered
from ...metrics.overlap import bleu_counts, bleu_gain, bleu_of
from ...programs.questions.program import KQGCoT
from ...programs.questions.state import WriterConfig
from ...signatures.adapter import MOST_UNREADABLE, UNREADABLE
from ..progress import announce
from . import hyperparameters as hp


def choose_writer(
    program: KQGCoT, rows: Sequence[dspy.Example], *, with_chain: bool, tuned: dspy.LM | None
) -> dict[str, float]:
    """Give the program the plain rewriter, unless another writer is clearly better. Returns each one's BLEU-4."""
    gold = [row.question for row in rows]
    writers = [WriterConfig(prompt="template"), WriterConfig()]
    if with_chain:
        writers.append(WriterConfig(prompt="chain"))
    if tuned:
        writers.append(WriterConfig(weights=_folder(tuned).name))
    counts = {}
    best = WriterConfig()
    for writer in writers:
        announce(f"Trying a writer: {writer}")
        trial = program.deepcopy()
        _adopt(trial, writer, tuned)
        written = answered(trial.stream(rows))
        counts[writer] = bleu_counts([prediction.question for prediction in written], gold)
        if writer == WriterConfig():
            check_replies(written)
        elif writer != writers[0] and all(_wins(writer, counts[writer], counts[rival]) for rival in (writers[0], best)):
            # A writer whose questions all give way to the drafts must not win by those.
            best = writer
    _adopt(program, best, tuned)
    return {str(writer): round(float(bleu_of(each.sum(0))), 1) for writer, each in counts.items()}


def only_copies(program: KQGCoT, rows: Sequence[dspy.Example]) -> bool:
    """Whether the program's questions for these rows are nearly all the drafts."""
    announce("Trying whether the model does more than copy the drafts")
    written = answered(program.stream(rows))
    check_replies(written)
    template = program.deepcopy()
    _adopt(template, WriterConfig(prompt="template"), None)
    drafts = answered(template.stream(rows))
    changed = sum(ours.question != draft.question for ours, draft in zip(written, drafts, strict=True))
    return changed <= hp.MOST_CHANGED_BY_COPYING


def check_replies(predictions: Sequence[dspy.Prediction]) -> None:
    """Refuse a model that mostly writes no question at all, which the drafts would otherwise hide."""
    blank = sum("" in prediction.rejected for prediction in predictions)
    if blank > MOST_UNREADABLE * len(predictions):
        raise RunError(f"nothing was compiled: {blank} of {len(predictions)} replies {UNREADABLE}")


def _wins(writer: WriterConfig, counts: np.ndarray, rivals: np.ndarray) -> bool:
    """The chain costs more than a rewrite, so it must win clearly. The fine-tuned writer costs less."""
    gain, least_gain, _ = bleu_gain(counts, rivals, level=hp.GAIN_CONFIDENCE)
    return (gain if writer.weights else least_gain) > 0


def _adopt(program: KQGCoT, writer: WriterConfig, tuned: dspy.LM | None) -> None:
    program.learned.state = program.learned.state.model_copy(update={"writer": writer})
    if writer.weights and tuned:
        program.rewrite.lm = tuned
        program.weights_folder = _folder(tuned)


def _folder(tuned: dspy.LM) -> Path:
    return Path(tuned.model.removeprefix("local/"))
