"""`evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..console import say, table
from ..options import AsJson, CatalogueFile, Encoding, MatchBy


def evaluate(
    predictions: Annotated[Path, Argument(help="What `predict` wrote, or any file of questions or facts.")],
    gold: Annotated[Path, Argument(help="The same rows with the right answers.")],
    match: MatchBy = None,
    edition: Annotated[str | None, Option(help="Whose rules to score facts by. [default: told from the gold]")] = None,
    catalogue: CatalogueFile = None,
    meteor: Annotated[bool, Option(help="Compute METEOR, which takes some seconds to start.")] = True,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predictions against the gold. Gold rows without a prediction are counted, and not scored."""
    from ..inputs import holds_facts

    if holds_facts(predictions, encoding):
        _facts(predictions, gold, match, edition, catalogue, as_json, encoding)
    else:
        _questions(predictions, gold, meteor, as_json, encoding)


def _questions(predictions: Path, gold: Path, with_meteor: bool, as_json: bool, encoding: str) -> None:
    from ...metrics.meteor import why_unavailable
    from ...metrics.questions import pair_questions, score_questions
    from ..inputs import usable_questions

    written, wanted = usable_questions(predictions, encoding), usable_questions(gold, encoding)
    if with_meteor and (reason := why_unavailable()):
        say(f"METEOR was skipped: {reason}")
    scores = score_questions(
        [row.get("question", "") for row in written], pair_questions(written, wanted), with_meteor=with_meteor
    )
    if as_json:
        print(json.dumps(asdict(scores) | {"gold_rows": len(wanted)}))
        return
    overlap = [value and f"{value:.2f}" for value in (scores.bleu4, scores.meteor, scores.rouge_l)]
    line = [f"{scores.rows:,} of {len(wanted):,}", *overlap, f"{scores.faithful:.1%}", f"{scores.names_kept:.1%}"]
    table(["rows", "BLEU-4", "METEOR", "ROUGE-L", "faithful", "names kept"], [line])


def _facts(
    predictions: Path,
    gold: Path,
    match: MatchBy,
    edition: str | None,
    catalogue: str | None,
    as_json: bool,
    encoding: str,
) -> None:
    from ...data import read_catalogue, read_facts
    from ...data.facts.readers import require_gold
    from ...metrics import score_facts

    written = read_facts(predictions, encoding=encoding)
    names = {row.relation for row in written}
    wanted = read_facts(gold, relation=names.pop() if len(names) == 1 else None, encoding=encoding)
    require_gold(wanted, gold)
    scores = score_facts(
        written, wanted, match=match, edition=edition, catalogue=read_catalogue(catalogue, encoding=encoding)
    )
    labels = sum(len(row.objects) for row in written)
    unlinked = max(0, 1 - sum(len(list(filter(None, row.object_ids))) for row in written) / labels) if labels else 0.0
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
    if scores.match == "id" and unlinked:
        print(f"{unlinked:.1%} of the predicted labels have no id; --match label scores those too")
