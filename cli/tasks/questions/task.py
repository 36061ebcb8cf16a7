"""Predicting, scoring, exporting and reporting questions."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import dspy

from ....data.questions.exports import FORMATS, export_questions
from ....data.questions.lexicons import lexicon_of, read_lexicon, toml_value
from ....data.questions.readers import stream_questions
from ....errors import InputError, UnusableRow
from ....kb.verbalize.lexicon import Entry
from ....metrics.meteor import why_unavailable
from ....metrics.questions import pair_questions, score_questions
from ....programs import KQGCoT
from ....programs.questions.written import Status
from ...console import say, shares, table
from ...options import FileOptions, PredictOptions
from ...report.questions import question_view
from ...session import Session
from ..protocol import Record
from .inputs import usable_questions, wordable

_BLANK = "blank"
_GUESSED = "guessed "
_MOST_LISTED = 30


class QuestionTask:
    name = "questions"
    formats = tuple(FORMATS)

    def rows(self, program: KQGCoT, options: PredictOptions) -> Iterator[dspy.Example | UnusableRow]:
        return wordable(stream_questions(options.input, encoding=options.encoding), program.lexicon)

    def row_options(self, options: PredictOptions) -> dict[str, Any]:
        if options.min_precision or options.answers or options.wikidata:
            raise InputError(
                "--min-precision, --answers and --wikidata are for facts, and this program writes questions"
            )
        return {"n": options.n, "seed": options.seed}

    def bind(self, program: KQGCoT, options: PredictOptions, session: Session) -> None:
        session.one_model()
        if options.lexicon:
            program.use_lexicon(read_lexicon(options.lexicon))
        state = program.learned.state
        names = session.model_names(state, state.models)
        weights = state.writer.weights
        if weights and not session.options.lm:
            names = [f"local/{_weights_beside(options.program, weights)}"]
        [lm] = session.connect(names).values()
        program.set_lm(lm)
        if state.models and lm.model not in state.models and not weights:
            say(f"Note: the program was compiled for {state.models[0]} and now runs on {lm.model}")

    def record(self, row: dspy.Example, prediction: dspy.Prediction) -> Record:
        steps = prediction["steps"]
        optional = {name: prediction[name] for name in ("alternatives", "problems", "rejected")}
        entries: dict[str, Entry] = prediction["entries"]
        optional["guessed"] = {id: entry.sentence for id, entry in entries.items() if entry.source == "rule"}
        # With these, `evaluate` and `report` check the question as it was checked here.
        optional["lexicon"] = {
            id: entry.model_dump(mode="json", exclude_defaults=True)
            for id, entry in entries.items()
            if entry.source not in ("rule", "built-in")
        }
        optional["answer"] = row.get("answer")
        return {
            "id": row["id"],
            "logical_form": row["logical_form"],
            "names": row["names"],
            "question": prediction["question"],
            "status": prediction["status"],
            "subgraphs": [step.subgraph for step in steps],
            "steps": [step.subquestion for step in steps[:-1]],
        } | {name: value for name, value in optional.items() if value}

    def count(self, record: Record) -> dict[str, int]:
        guessed = {
            f"{_GUESSED}{toml_value(id)} = {toml_value(text)}": 1 for id, text in record.get("guessed", {}).items()
        }
        return {record["status"]: 1, _BLANK: "" in record.get("rejected", ()), **guessed}

    def summary(self, counts: Counter[str], rows: int) -> str:
        statuses = {status: count for status, count in counts.items() if status in get_args(Status)}
        lines = [f"Written by: {shares(statuses)}"]
        guessed = [key.removeprefix(_GUESSED) for key, _ in counts.most_common() if key.startswith(_GUESSED)]
        if guessed:
            lines.append(f"Relations worded from their names alone: {len(guessed):,}. Correct any in a --lexicon file:")
            lines += [f"  {line}" for line in guessed[:_MOST_LISTED]]
        if len(guessed) > _MOST_LISTED:
            lines.append(f"  and {len(guessed) - _MOST_LISTED:,} more, in the rows' `guessed`")
        return "\n".join(lines)

    def unreadable_share(self, counts: Counter[str], rows: int) -> float:
        return counts[_BLANK] / rows

    def evaluate(self, predictions: Path, gold: Path, options: FileOptions, *, as_json: bool) -> None:
        written = usable_questions(predictions, options.encoding)
        wanted = usable_questions(gold, options.encoding)
        if options.meteor and (reason := why_unavailable()):
            say(f"METEOR was skipped: {reason}")
        questions = [row.get("question", "") for row in written]
        own = read_lexicon(options.lexicon) if options.lexicon else {}
        lexicons = [lexicon_of(row, own) for row in written]
        scores = score_questions(
            questions, pair_questions(written, wanted), with_meteor=options.meteor, lexicons=lexicons
        )
        if as_json:
            print(json.dumps(asdict(scores) | {"gold_rows": len(wanted)}))
            return
        overlap = [value and f"{value:.2f}" for value in (scores.bleu4, scores.meteor, scores.rouge_l)]
        line = [f"{scores.rows:,} of {len(wanted):,}", *overlap, f"{scores.faithful:.1%}", f"{scores.names_kept:.1%}"]
        table(["rows", "BLEU-4", "METEOR", "ROUGE-L", "faithful", "names kept"], [line])

    def default_format(self, out: Path) -> str | None:
        return "grailqa"

    def export(self, predictions: Path, format: str, options: FileOptions) -> tuple[str, list[str]]:
        if options.min_precision is not None:
            raise InputError(f"--min-precision is for facts, and {predictions} holds questions")
        rows = usable_questions(predictions, options.encoding)
        text, left_out = export_questions(rows, format, with_unsure=options.with_unsure)
        return text, [f"{count:,} rows: {reason}" for reason, count in left_out.items()]

    def report_view(
        self, program: KQGCoT, predictions: Path | None, gold: Path | None, options: FileOptions
    ) -> dict[str, Any]:
        written, wanted = (usable_questions(path, options.encoding) if path else [] for path in (predictions, gold))
        return question_view(program.learned.state, written, wanted)


def _weights_beside(program: Path, weights: str) -> Path:
    folder = program.parent / weights
    if not folder.is_dir():
        raise InputError(
            f"{program} needs its fine-tuned weights in {folder}; copy them there, or name a model with --lm"
        )
    return folder.resolve()
