"""Nine recorded GPT runs as members. Each relation's val rows are halved: tune on one half, score the other."""

import numpy as np

from kbprompt.cli.console import table
from kbprompt.data import read_facts
from kbprompt.metrics import score_facts
from kbprompt.metrics.facts import calibration
from kbprompt.optimizers import EnsembleSearch
from kbprompt.programs import PromptEnsemble

from .common import as_rows, data, shuffled_by_relation

SETTINGS = {
    "prior": {"method": "prior"},
    "paper": {"method": "paper"},
    "default, budget 1": {"budget": 1},
    "default, budget 2": {"budget": 2},
    "default": {},
}

train, val = (read_facts(data(f"lmkbc/2023/{split}.jsonl")) for split in ("train", "val"))
runs = {path.stem: read_facts(path) for path in sorted(data("lmkbc/2023/recorded").iterdir())}
student = PromptEnsemble().bind(answers=runs)


def measure(settings, tuning, held):
    program = EnsembleSearch(**settings).compile(student, trainset=train, valset=tuning)
    predictions = list(program.stream(held))
    pairs = zip(held, predictions, strict=True)
    probabilities, right = np.array(
        [(f.confidence, f.id in row.object_ids) for row, p in pairs for f in p.facts if f.id]
    ).T
    error = sum(abs(stated - found) * count for stated, found, count in calibration(probabilities, right)) / len(right)
    f1, asked = score_facts(as_rows(held, predictions), held).f1, np.mean([each.asked for each in predictions])
    sure = right[probabilities >= 0.9]
    return (
        f1,
        program.learned.state.report.f1,
        asked,
        error,
        sure.mean() if len(sure) else np.nan,
        len(sure) / len(right),
    )


lines = []
for name, settings in SETTINGS.items():
    results = []
    for seed in range(3):
        groups = shuffled_by_relation(val, seed)
        first = [row for group in groups for row in group[: len(group) // 2]]
        second = [row for group in groups for row in group[len(group) // 2 :]]
        results += [measure(settings, first, second), measure(settings, second, first)]
    lines.append([name, *(f"{value:.3f}" for value in np.mean(results, axis=0))])
table(["method", "F1", "F1 it reported", "members asked", "calibration error", "precision at 0.9", "facts kept"], lines)
