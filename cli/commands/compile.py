"""`compile kqg_cot`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from ..console import say, table
from ..options import Encoding, ModelOptions, Seed, check_output, with_model_options

if TYPE_CHECKING:
    import dspy

    from ...programs import KQGCoT

_STARTER_TEST_EVERY = 6
_SHOWN = 4


@with_model_options
def compile_program(
    models: ModelOptions,
    program: Annotated[Literal["kqg_cot"], Argument()],
    pool: Annotated[Path | None, Option(help="Forms, with or without questions. [default: the starter data]")] = None,
    method: Annotated[
        str, Option(help="default, paper, template, or a baseline or ablation of the paper.")
    ] = "default",
    k: Annotated[int, Option("--k", min=0, help="How many demonstrations.")] = 12,
    labels: Annotated[int | None, Option(min=0, help="Read at most this many of the pool's questions.")] = None,
    demos: Annotated[Path | None, Option(help="Demonstrations to use instead of picking any.")] = None,
    teacher: Annotated[str | None, Option(help="A model that writes the questions that the pool lacks.")] = None,
    out: Annotated[Path, Option(help="Where the program is saved.")] = Path("compiled/kqg_cot.json"),
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Compile the program that turns logical forms into questions."""
    check_output(out, [pool, demos])
    import dspy

    from ...data import starter_questions
    from ...optimizers import StructureClusteredFewShot
    from ...programs import KQGCoT
    from ..inputs import usable_questions
    from ..session import session

    given = usable_questions(demos, encoding) if demos else None
    rows, unseen = usable_questions(pool, encoding) if pool else [], []
    if not pool and not demos:
        rows = starter_questions()
        unseen = rows[::_STARTER_TEST_EVERY]
        del rows[::_STARTER_TEST_EVERY]
    with session(models) as current:
        name = current.one_model()
        lms = current.connect([name, *filter(None, [teacher])])
        optimizer = StructureClusteredFewShot(k, method, labels, given, lms.get(teacher or ""), seed)
        with dspy.context(lm=lms[name]):
            compiled = optimizer.compile(KQGCoT(), trainset=rows)
            if models.dry_run:
                return
            compiled.save(out)
            current.stage("Trying the program")
            tried = unseen or rows[:_SHOWN] or (given or [])[:_SHOWN]
            predictions = current.all_of(compiled.stream(tried))
    _show(compiled, tried, predictions, bool(unseen))
    print(f"Saved {out}")
    if not demos:
        _offer_for_editing(compiled, out)


def _show(compiled: "KQGCoT", rows: list["dspy.Example"], predictions: list, is_unseen: bool) -> None:
    from ...kb.forms.sexpr import parse
    from ...kb.verbalize.questions import template_question
    from ...metrics import score_questions

    forms, state = [parse(row.logical_form, row.names) for row in rows], compiled.learned.state
    for form, prediction in list(zip(forms, predictions, strict=True))[:: max(1, len(rows) // _SHOWN)]:
        print(f"{form.text}\n  {prediction.question}  [{prediction.status}]")
    model = next(iter(state.models), "no model")
    if is_unseen:
        print(f"\nOn {len(rows)} starter rows that it did not see (model-labelled), with {model}:")
        written = {
            state.method: [each.question for each in predictions],
            "template": list(map(template_question, forms)),
        }
        scores = {name: score_questions(questions, rows, with_meteor=False) for name, questions in written.items()}
        lines = [(name, f"{s.bleu4:.1f}", f"{s.rouge_l:.1f}", f"{s.faithful:.0%}") for name, s in scores.items()]
        table(["method", "BLEU-4", "ROUGE-L", "faithful"], lines)
    elif state.report.bleu4:
        print(f"\nOn {state.report.held_out} held-out rows of the pool, with {model}:")
        chosen = str(state.recipe)
        table(
            ["recipe", "BLEU-4", ""],
            [(name, bleu, "chosen" * (name == chosen)) for name, bleu in state.report.bleu4.items()],
        )


def _offer_for_editing(compiled: "KQGCoT", out: Path) -> None:
    """Write the demonstrations where the user can edit them, unless all came with their questions."""
    import itertools
    import json

    from ...paths import replacing

    demos = compiled.learned.state.demonstrations
    if all(demo.source == "pool" for demo in demos):
        return
    rows = [{"subgraphs": demo.form.steps} | demo.model_dump(exclude={"source"}) for demo in demos]
    text = json.dumps(rows, indent=2, ensure_ascii=False) + "\n"
    # An earlier file may hold the user's edits.
    paths = (out.with_suffix(f".demos{number or ''}.json") for number in itertools.count())
    path = next(path for path in paths if not path.exists() or path.read_bytes() == text.encode())
    with replacing(path) as draft:
        draft.write_bytes(text.encode())
    drafted = sum(demo.source == "draft" for demo in demos)
    say(f"{drafted} of {len(demos)} demonstrations have drafted questions. To improve them, edit {path}")
    say(f"and compile again with --demos {path}")
