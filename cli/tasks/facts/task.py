"""Predicting, scoring, exporting and reporting facts."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import dspy

from ....data import read_catalogue, read_facts
from ....data.facts.exports import FORMATS, export_facts
from ....data.facts.readers import stream_subjects
from ....errors import InputError
from ....metrics import score_facts
from ....programs import PromptEnsemble
from ...console import say, table
from ...options import FileOptions, PredictOptions
from ...report.facts import fact_view
from ...session import Session
from . import records
from .inputs import bind_documents, only_relation, predictions_with_gold, read_reviews, recorded, wikidata_search

_FORMAT_BY_ENDING = {
    ".csv": "csv",
    ".ttl": "turtle",
    ".nt": "ntriples",
    ".qs": "quickstatements",
    ".jsonl": "challenge",
}


class FactTask:
    name = "facts"
    formats: tuple[str, ...] = FORMATS
    record = staticmethod(records.record)
    count = staticmethod(records.count)
    summary = staticmethod(records.summary)
    unreadable_share = staticmethod(records.unreadable_share)

    def rows(self, program: PromptEnsemble, options: PredictOptions, session: Session) -> Iterator[dspy.Example]:
        catalogue = program.catalogue
        wanted = {catalogue[name].name for name in options.relations}
        only = only_relation(catalogue, options.relations)
        seen: Counter[str] = Counter()
        for row in stream_subjects(options.input, relation=only, catalogue=catalogue, encoding=options.encoding):
            relation = catalogue.get(row["relation"])
            if wanted and (relation is None or relation.name not in wanted):
                continue
            try:
                name = (relation or catalogue[row["relation"]]).name
            except InputError as error:
                raise InputError(f"{row['place']}: {error} (--relations leaves other rows out)") from None
            seen[name] += 1
            if options.per_relation is None or seen[name] <= options.per_relation:
                yield row

    def row_options(self, options: PredictOptions) -> dict[str, Any]:
        for name, is_given in (("n", options.n > 1), ("lexicon", options.lexicon), ("graph", options.graph)):
            if is_given:
                raise InputError(f"--{name} is for questions, and this program predicts facts")
        return {"min_precision": options.min_precision}

    def bind(self, program: PromptEnsemble, options: PredictOptions, session: Session) -> None:
        state = program.learned.state
        lms = session.connect(session.model_names(state, state.models))
        # Models that the program was not tuned on take the places of the missing ones, in order.
        spare = [lm for name, lm in lms.items() if name not in state.models] or list(lms.values())
        missing = [name for name in (*state.models, "") if name not in lms]
        stand_ins = {name: spare[min(at, len(spare) - 1)] for at, name in enumerate(missing)}
        search = wikidata_search(options.wikidata, options.wikidata_api, options.models)
        program.bind(lms=lms | stand_ins, answers=_recordings(program, options), search=search)
        if state.reading and not options.documents:
            raise InputError("the program was tuned on documents; pass --documents")
        bind_documents(program, options.documents, session, options.encoding)

    def evaluate(self, predictions: Path, gold: Path, options: FileOptions, *, as_json: bool) -> None:
        catalogue = read_catalogue(options.catalogue)
        written, wanted = predictions_with_gold(predictions, gold, catalogue, options.encoding)
        scores = score_facts(written, wanted, match=options.match, edition=options.edition, catalogue=catalogue)
        labels = sum(len(row.objects) for row in written)
        linked = sum(bool(id) for row in written for id in row.object_ids)
        unlinked = max(0, 1 - linked / labels) if labels else 0.0
        if as_json:
            relations = {name: score._asdict() for name, score in scores.relations.items()}
            print(json.dumps(asdict(scores) | {"relations": relations, "unlinked": unlinked}))
            return
        lines = [*scores.relations.items(), ("all", (scores.precision, scores.recall, scores.f1))]
        table(
            ["relation", "precision", "recall", "F1"],
            [[name, *(f"{value:.4f}" for value in values)] for name, values in lines],
        )
        print(f"{scores.rows:,} of {scores.gold_rows:,} gold rows, by {scores.match} and the rules of {scores.edition}")
        if scores.known_rows:
            print(f"{scores.known_rows:,} rows are not scored, since their subjects were among the known facts")
        if scores.match == "id" and unlinked:
            print(f"{unlinked:.1%} of the predicted labels have no id; --match label scores those too")

    def default_format(self, out: Path) -> str | None:
        return _FORMAT_BY_ENDING.get(out.suffix.lower())

    def export(self, predictions: Path, format: str, options: FileOptions) -> tuple[str, list[str]]:
        catalogue = read_catalogue(options.catalogue)
        only = only_relation(catalogue, ())
        rows = read_facts(predictions, relation=only, catalogue=catalogue, encoding=options.encoding)
        review = read_reviews(options.review, catalogue, options.encoding)
        export = export_facts(
            rows, format, catalogue, options.base, options.min_precision, review=review, only_new=options.only_new
        )
        if export.judged_by_confidence:
            say(
                f"Note: {export.judged_by_confidence:,} facts in {predictions} have no precision, so they were judged "
                "by their confidence, which promises less; run `predict` again to get it"
            )
        return export.text, [f"{count:,} facts: {reason}" for reason, count in export.left_out.items()]

    def report_view(
        self, program: PromptEnsemble, predictions: Path | None, gold: Path | None, options: FileOptions
    ) -> dict[str, Any]:
        written = []
        wanted = []
        if predictions and gold:
            written, wanted = predictions_with_gold(predictions, gold, program.catalogue, options.encoding)
        elif predictions:
            written = read_facts(predictions, catalogue=program.catalogue, encoding=options.encoding)
        return fact_view(program, written, wanted, options.match)


def _recordings(program: PromptEnsemble, options: PredictOptions) -> dict[str, list[dspy.Example]]:
    state = program.learned.state
    given = recorded(options.answers, program.catalogue, options.encoding)
    wanted = state.recordings
    if given and not wanted:
        raise InputError("the program was tuned on a model, not on --answers")
    if given and given.keys().isdisjoint(wanted) and len(given) == len(wanted):
        say("Note: the --answers files have other names than in tuning, so they are taken in the same order")
        return dict(zip(wanted, given.values(), strict=True))
    used = {member.model for config in state.configs for member in config.members if member.prompt is None}
    if lacking := [name for name in wanted if name in used and name not in given]:
        raise InputError(f"the program was tuned on recorded answers; pass --answers for {', '.join(lacking)}")
    return given
