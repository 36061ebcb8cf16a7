"""`export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ...errors import InputError
from ..console import say
from ..options import CatalogueFile, Encoding, check_output

Format = Literal["grailqa", "webqsp", "challenge", "csv", "turtle", "ntriples", "quickstatements"]
_BY_ENDING = {".csv": "csv", ".ttl": "turtle", ".nt": "ntriples", ".qs": "quickstatements", ".jsonl": "challenge"}


def export(
    predictions: Annotated[Path, Argument(help="What `predict` wrote.")],
    out: Annotated[Path, Option(help="The file to write.")],
    format: Annotated[
        Format | None, Option(help="[default: grailqa for questions; for facts, by --out's ending]")
    ] = None,
    catalogue: CatalogueFile = None,
    base: Annotated[
        str, Option(help="RDF: what goes before ids and relations that are not Wikidata's.")
    ] = "urn:kbprompt:",
    encoding: Encoding = "utf-8",
) -> None:
    """Write questions as training rows, or facts for the challenge, a spreadsheet, RDF or QuickStatements."""
    check_output(out, [predictions, catalogue])
    from ...data import read_catalogue, read_facts
    from ...data.facts import exports as fact_exports
    from ...data.questions import exports as question_exports
    from ...paths import replacing
    from ..inputs import holds_facts, usable_questions

    is_facts = holds_facts(predictions, encoding)
    formats = fact_exports.FORMATS if is_facts else question_exports.FORMATS
    chosen = format or (_BY_ENDING.get(out.suffix.lower()) if is_facts else "grailqa")
    if chosen is None or chosen not in formats:
        raise InputError(
            f"{predictions} holds {'facts' if is_facts else 'questions'}; --format must be one of {', '.join(formats)}"
        )
    if is_facts:
        relations = read_catalogue(catalogue, encoding=encoding)
        text, left_out = fact_exports.export_facts(read_facts(predictions, encoding=encoding), chosen, relations, base)
    else:
        text, left_out = question_exports.export_questions(usable_questions(predictions, encoding), chosen)
    with replacing(out) as draft:
        draft.write_text(text, "utf-8", newline="")
    for reason, count in left_out.items():
        say(f"Left out {count:,} {'facts' if is_facts else 'rows'}: {reason}")
    print(f"Wrote {out}")
