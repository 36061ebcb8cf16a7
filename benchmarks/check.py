"""The check of meaning on right and wrong questions, which a model that had not seen it wrote for new schemas."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from kbprompt.cli.console import table
from kbprompt.kb.forms import parse
from kbprompt.kb.verbalize.analysis import analyse
from kbprompt.metrics.faithfulness import LexicalVerifier

verdicts = defaultdict(list)
for line in Path(__file__).with_name("new_schemas.jsonl").read_text("utf-8").splitlines():
    row = json.loads(line)
    asked = analyse(parse(row["logical_form"], row["names"]))
    verdicts["right"].append(LexicalVerifier().verify(row["question"], asked))
    for kind in ("wrong", f"wrong: {row['kind']}"):
        verdicts[kind].append(LexicalVerifier().verify(row["wrong"], asked))
table(
    ["questions", "rows", "faithful", "verified"],
    [
        (
            kind,
            len(found),
            *(f"{fmean(getattr(each, name) for each in found):.1%}" for name in ("is_faithful", "is_verified")),
        )
        for kind, found in sorted(verdicts.items())
    ],
)
