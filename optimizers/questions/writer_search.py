"""Choosing how the default method uses this model, by score on labelled rows that it is not shown."""

from collections.abc import Sequence

from ...kb.forms.sexpr import parse
from ...kb.verbalize.questions import template_question
from ...metrics.overlap import bleu4, bleu_counts, bleu_gain, bleu_of
from ...programs.drivers import announce, run_all
from ...programs.questions.program import KQGCoT
from ...programs.questions.state import QuestionState, WriterConfig
from ...programs.questions.template_index import Labelled

_FEWEST_LABELS = 6
_MOST_HELD_OUT = 64
_FOLDS = 3
_NEIGHBOURS = 3
_LABELS_FOR_NEIGHBOURS = 200
_TRUSTED_PASS_RATE = 0.95


def with_best_recipe(program: KQGCoT) -> QuestionState:
    """The program's state with the cheapest and most guarded recipe, unless another is clearly better."""
    state = program.learned.state
    if len(state.labelled) < _FEWEST_LABELS:
        return state
    recipes = [WriterConfig(), WriterConfig(pick="model")]
    if len(state.labelled) >= _LABELS_FOR_NEIGHBOURS:
        recipes += [WriterConfig(neighbours=_NEIGHBOURS), WriterConfig(pick="model", neighbours=_NEIGHBOURS)]
    folds = _folds(state)
    gold = [row.question for fold in folds for row in fold]
    templates = [template_question(parse(row.logical_form, row.names)) for fold in folds for row in fold]
    best, counts, scores = recipes[0], {}, {"template": round(bleu4(templates, gold), 1)}
    for recipe in recipes:
        announce(f"Trying a recipe: {recipe}")
        written = [prediction for fold in folds for prediction in _written(program, state, recipe, fold)]
        counts[recipe] = bleu_counts([prediction.question for prediction in written], gold)
        scores[str(recipe)] = round(float(bleu_of(counts[recipe].sum(0))), 1)
        # A model that often fails the check also makes errors that no check sees, and BLEU would not show them.
        passed = sum(prediction.status == "model" for prediction in written) / len(written)
        is_trusted = recipe.pick == "consensus" or passed >= _TRUSTED_PASS_RATE
        if is_trusted and bleu_gain(counts[recipe], counts[best], level=80)[1] > 0:
            best = recipe
    report = state.report.model_copy(update={"held_out": len(gold), "bleu4": scores})
    return state.model_copy(update={"recipe": best, "report": report})


def _folds(state: QuestionState) -> list[list[Labelled]]:
    """One held-out part of a large pool; with few labels, each of them in turn."""
    spare = state.labelled[len(state.demonstrations) :]
    if len(spare) >= 3 * _FOLDS * _FEWEST_LABELS:
        return [spare[: min(_MOST_HELD_OUT, len(spare) // 3)]]
    return [state.labelled[fold::_FOLDS] for fold in range(_FOLDS)]


def _written(program: KQGCoT, state: QuestionState, recipe: WriterConfig, held: Sequence[Labelled]) -> list:
    hidden = {(row.logical_form, *row.names.values()) for row in held}
    trial = program.deepcopy()
    trial.learned.state = QuestionState(
        recipe=recipe,
        demonstrations=[
            demo for demo in state.demonstrations if (demo.form.source, *demo.names.values()) not in hidden
        ],
        labelled=[row for row in state.labelled if (row.logical_form, *row.names.values()) not in hidden],
    )
    return run_all(trial.plan(row.logical_form, row.names) for row in held)
