"""Both papers' tables on the embedded model, and their main rows on a larger one. Arguments choose among the parts."""

import json
import sys
import tempfile
from contextlib import chdir, suppress
from pathlib import Path

from kbprompt.cli import main
from kbprompt.data import STARTER, read_catalogue

from .common import data

LARGER = "--lm local/HuggingFaceTB/SmolLM2-1.7B-Instruct --dtype int8"
EVERY_THIRD = ",".join(sorted(relation.name for relation in read_catalogue("2023"))[::3])
QUESTIONS = f"compare kqg_cot --pool {data('kbqg/grailqa/pool.json')} --test test.json --labels 12"
FACTS = (
    f"lmkbc --train {data('lmkbc/2023/train.jsonl')} --val {data('lmkbc/2023/val.jsonl')} "
    f"--relations {EVERY_THIRD} --prompts 5 --tune-rows 20"
)
PARTS = {
    "questions": [f"{QUESTIONS} --methods all --demos {STARTER / 'questions.jsonl'}"],
    "facts": [f"compare {FACTS} --shots 0,2,5,10,20"],
    "larger-questions": [f"{QUESTIONS} --methods default,paper {LARGER}"],
    "larger-facts": [f"optimize {FACTS} --method {method} {LARGER}" for method in ("paper", "default")],
}

unread = json.loads(data("kbqg/grailqa/test.json").read_text())[750:850]
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    Path("test.json").write_text(json.dumps(unread))
    for part in sys.argv[1:] or PARTS:
        for command in PARTS[part]:
            with suppress(SystemExit):
                main(command.split())
