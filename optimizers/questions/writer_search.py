"""Choosing how the default method uses this model, by score on labelled rows that it is not shown."""

from collections.abc import Sequence

import dspy

from ...errors import RunError
from ...kb.forms.sexpr import parse
from ...kb.verbalize.questions import template_question
from ...lm.batching import answered
from ...metrics.overlap import bleu4, bleu_counts, bleu_gain, bleu_of
from ...programs.questions.program import KQGCoT
from ...programs.questions.state import QuestionState, WriterConfig
from ...programs.questions.template_index import Labelled
from ...signatures.adapter import MOST_UNREADABLE, UNREADABLE
from ..progress import announce
from . import hyperparameters as hp


def with_best_writer(program: KQGCoT) -> QuestionState:
    """The program's state with the cheapest and most guarded writer, unless another is clearly better."""
    state = program.learned.state
    if len(state.labelled) < hp.FEWEST_LABELS:
        return state
    writers = [WriterConfig(), WriterConfig(rerank=False)]
    if len(state.labelled) >= hp.LABELS_FOR_NEIGHBOURS:
        writers += [WriterConfig(neighbours=hp.NEIGHBOURS), WriterConfig(rerank=False, neighbours=hp.NEIGHBOURS)]
    folds = _folds(state)
    gold = [row.question for fold in folds for row in fold]
    templates = [template_question(parse(row.logical_form, row.names)) for fold in folds for row in fold]
    best = writers[0]
    counts = {}
    scores = {"template": round(bleu4(templates, gold), 1)}
    for writer in writers:
        announce(f"Trying a writer: {writer}")
        written = [prediction for fold in folds for prediction in _written(program, state, writer, fold)]
        check_replies(written)
        counts[writer] = bleu_counts([prediction.question for prediction in written], gold)
        scores[str(writer)] = round(float(bleu_of(counts[writer].sum(0))), 1)
        # A model that often fails the check also makes errors that no check sees, and BLEU would not show them.
        passed = sum(prediction.status == "model" for prediction in written) / len(written)
        is_trusted = writer.rerank or passed >= hp.TRUSTED_PASS_RATE
        if is_trusted and bleu_gain(counts[writer], counts[best], level=hp.GAIN_CONFIDENCE)[1] > 0:
            best = writer
    report = state.report.model_copy(update={"held_out": len(gold), "bleu4": scores})
    return state.model_copy(update={"writer": best, "report": report})


def check_replies(predictions: Sequence[dspy.Prediction]) -> None:
    """Refuse a model that mostly writes no question at all, which the drafts would otherwise hide."""
    blank = sum("" in prediction.rejected for prediction in predictions)
    if blank > MOST_UNREADABLE * len(predictions):
        raise RunError(f"nothing was compiled: {blank} of {len(predictions)} replies {UNREADABLE}")


def _folds(state: QuestionState) -> list[list[Labelled]]:
    """One held-out part of a large pool; with few labels, each of them in turn."""
    spare = state.labelled[len(state.demonstrations) :]
    if len(spare) >= 3 * hp.FOLDS * hp.FEWEST_LABELS:
        return [spare[: min(hp.MOST_HELD_OUT, len(spare) // 3)]]
    return [state.labelled[fold :: hp.FOLDS] for fold in range(hp.FOLDS)]


def _written(program: KQGCoT, state: QuestionState, writer: WriterConfig, held: Sequence[Labelled]) -> list:
    hidden = {(row.logical_form, *row.names.values()) for row in held}
    trial = program.deepcopy()
    trial.learned.state = QuestionState(
        writer=writer,
        demonstrations=[
            demo for demo in state.demonstrations if (demo.form.source, *demo.names.values()) not in hidden
        ],
        labelled=[row for row in state.labelled if (row.logical_form, *row.names.values()) not in hidden],
    )
    return answered(trial.stream(dspy.Example(row._asdict()) for row in held))
