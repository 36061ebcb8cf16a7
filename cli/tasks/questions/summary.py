"""What `compile` tells the user afterwards."""

import itertools
import json
from pathlib import Path

import dspy

from ....data.questions.lexicons import lexicon_text
from ....kb.forms import parse
from ....kb.verbalize.questions import template_question
from ....metrics import score_questions
from ....optimizers.questions.lexicon import used_entries
from ....paths import replacing
from ....programs import KQGCoT
from ...console import say, table

SHOWN = 4


def show_compiled(compiled: KQGCoT, rows: list[dspy.Example], predictions: list, is_unseen: bool) -> None:
    forms, state = [parse(row.logical_form, row.names) for row in rows], compiled.learned.state
    for form, prediction in list(zip(forms, predictions, strict=True))[:: max(1, len(rows) // SHOWN)]:
        print(f"{form.text}\n  {prediction.question}  [{prediction.status}]")
    model = next(iter(state.models), "no model")
    if is_unseen:
        print(f"\nOn {len(rows)} starter rows that it did not see (model-labelled), with {model}:")
        written = {
            state.method: [each.question for each in predictions],
            "template": [template_question(form, compiled.lexicon) for form in forms],
        }
        lexicons = [compiled.lexicon] * len(rows)
        scores = {
            name: score_questions(each, rows, with_meteor=False, lexicons=lexicons) for name, each in written.items()
        }
        lines = [(name, f"{s.bleu4:.1f}", f"{s.rouge_l:.1f}", f"{s.faithful:.0%}") for name, s in scores.items()]
        table(["method", "BLEU-4", "ROUGE-L", "faithful"], lines)
    elif state.report.bleu4:
        print(f"\nOn {state.report.held_out} held-out rows of the pool, with {model}:")
        chosen = str(state.writer)
        table(
            ["writer", "BLEU-4", ""],
            [(name, bleu, "chosen" * (name == chosen)) for name, bleu in state.report.bleu4.items()],
        )


def offer_lexicon(compiled: KQGCoT, rows: list[dspy.Example], out: Path) -> None:
    entries = used_entries((parse(row.logical_form, row.names) for row in rows), compiled.lexicon)
    if entries:
        path = _written_beside(out, "lexicon", "toml", lexicon_text(entries))
        unsure = sum(not entry.is_sure for entry in entries.values())
        say(f"{path} says how relations are worded; {unsure:,} of {len(entries):,} are unsure. Edit it for --lexicon")


def offer_demonstrations(compiled: KQGCoT, out: Path) -> None:
    """Write the demonstrations where the user can edit them, unless all came with their questions."""
    demos = compiled.learned.state.demonstrations
    if all(demo.source == "pool" for demo in demos):
        return
    rows = [{"subgraphs": demo.form.steps} | demo.model_dump(exclude={"source"}) for demo in demos]
    path = _written_beside(out, "demos", "json", json.dumps(rows, indent=2, ensure_ascii=False) + "\n")
    drafted = sum(demo.source == "draft" for demo in demos)
    say(f"{drafted} of {len(demos)} demonstrations have drafted questions. To improve them, edit {path}")
    say(f"and compile again with --demos {path}")


def _written_beside(out: Path, name: str, ending: str, text: str) -> Path:
    # An earlier file may hold the user's edits.
    paths = (out.with_suffix(f".{name}{number or ''}.{ending}") for number in itertools.count())
    path = next(path for path in paths if not path.exists() or path.read_bytes() == text.encode())
    with replacing(path) as draft:
        draft.write_bytes(text.encode())
    return path
