"""The embedded model on LM-KBC 2023: four prompts, tuned on 30 train rows and scored on 30 val rows a relation."""

from statistics import fmean

import dspy

from kbprompt.cli.console import table
from kbprompt.data import read_facts
from kbprompt.lm import connect
from kbprompt.metrics import score_facts
from kbprompt.optimizers import EnsembleSearch
from kbprompt.programs import PromptEnsemble

from .common import as_rows, data, shuffled_by_relation

SETTINGS = {
    "prior": {"method": "prior"},
    "one prompt": {"method": "paper", "prompts": 1, "probing": False},
    "paper": {"method": "paper", "prompts": 4},
    "default": {"prompts": 4},
}

train = read_facts(data("lmkbc/2023/train.jsonl"))
val = [row for group in shuffled_by_relation(read_facts(data("lmkbc/2023/val.jsonl")), 0) for row in group[:30]]
dspy.configure(lm=connect())
lines, by_relation = [], {}
for name, settings in SETTINGS.items():
    program = EnsembleSearch(tune_rows=30, **settings).compile(PromptEnsemble(), trainset=train)
    predictions = list(program.stream(val))
    by_label, by_id = (score_facts(as_rows(val, predictions), val, match=match) for match in ("label", "id"))
    unlinked = fmean(not fact.id for prediction in predictions for fact in prediction.facts)
    asked = fmean(prediction.asked for prediction in predictions)
    lines.append([name, f"{by_label.f1:.4f}", f"{by_id.f1:.3f}", f"{unlinked:.0%}", f"{asked:.2f}"])
    by_relation[name] = {relation: f"{score.f1:.2f}" for relation, score in by_label.relations.items()}
table(["method", "F1 by label", "F1 by id", "unlinked", "prompts asked"], lines)
table(
    ["relation", *SETTINGS], [[name, *(each[name] for each in by_relation.values())] for name in by_relation["prior"]]
)
