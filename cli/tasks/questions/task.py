"""Predicting, scoring, exporting and reporting questions."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import dspy

from ....data.questions.carried import rows_of_split
from ....data.questions.exports import FORMATS, default_question_format, export_questions
from ....data.questions.lexicons import lexicon_of, read_lexicon
from ....data.questions.readers import stream_questions
from ....errors import InputError, UnusableRow
from ....metrics.meteor import why_unavailable
from ....metrics.questions import pair_questions, score_questions
from ....programs import KQGCoT
from ...console import say, table
from ...graphs import opened_graph
from ...options import FileOptions, PredictOptions
from ...report.questions import question_view
from ...session import Session
from ..protocol import Record
from .binding import bind_model
from .inputs import usable_questions, wordable
from .records import BLANK, counts_of, predicted_record, summary_of


class QuestionTask:
    name = "questions"
    formats = tuple(FORMATS)

    def rows(self, program: KQGCoT, options: PredictOptions, session: Session) -> Iterator[dspy.Example | UnusableRow]:
        name_ids = session.graph and session.graph.name_ids
        return wordable(stream_questions(options.input, encoding=options.encoding, name_ids=name_ids), program.lexicon)

    def row_options(self, options: PredictOptions) -> dict[str, Any]:
        if options.min_precision or options.answers or options.wikidata or options.documents:
            raise InputError(
                "--min-precision, --answers, --documents and --wikidata are for facts, and this writes questions"
            )
        return {"n": options.n, "seed": options.seed}

    def bind(self, program: KQGCoT, options: PredictOptions, session: Session) -> None:
        if options.lexicon:
            program.use_lexicon(read_lexicon(options.lexicon))
        graph = session.open_graph(options.graph, options.language)
        if graph:
            program.use_schema(graph.entries())
        bind_model(program, options.program, session)

    def record(self, row: dspy.Example, prediction: dspy.Prediction) -> Record:
        return predicted_record(row, prediction)

    def count(self, record: Record) -> dict[str, int]:
        return counts_of(record)

    def summary(self, counts: Counter[str], rows: int) -> str:
        return summary_of(counts)

    def unreadable_share(self, counts: Counter[str], rows: int) -> float:
        return counts[BLANK] / rows

    def evaluate(self, predictions: Path, gold: Path, options: FileOptions, *, as_json: bool) -> None:
        with opened_graph(options.graph, options.language) as graph:
            written = usable_questions(predictions, options.encoding, graph=graph)
            wanted = usable_questions(gold, options.encoding, graph=graph)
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
        return default_question_format(out)

    def export(self, predictions: Path, format: str, options: FileOptions) -> tuple[str, list[str]]:
        if options.min_precision is not None:
            raise InputError(f"--min-precision is for facts, and {predictions} holds questions")
        rows = usable_questions(predictions, options.encoding)
        if options.split is not None:
            rows = rows_of_split(rows, options.split)
        text, left_out = export_questions(rows, format, with_unsure=options.with_unsure)
        return text, [f"{count:,} rows: {reason}" for reason, count in left_out.items()]

    def report_view(
        self, program: KQGCoT, predictions: Path | None, gold: Path | None, options: FileOptions
    ) -> dict[str, Any]:
        written, wanted = (usable_questions(path, options.encoding) if path else [] for path in (predictions, gold))
        return question_view(program.learned.state, written, wanted)
