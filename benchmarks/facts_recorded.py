"""Nine recorded GPT runs as members. Each relation's val rows are halved: tune on one half, score the other.

Arguments choose settings by name, and `seeds=10,11` other shuffles.
"""

import sys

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
    "default": {},
    "no sampler": {"trials": 0},
    "no pruner": {"prune": False},
    "neither": {"trials": 0, "prune": False},
    "budget 1": {"budget": 1},
    "budget 2": {"budget": 2},
    "budget 2, no sampler": {"budget": 2, "trials": 0},
}

train, val = (read_facts(data(f"lmkbc/2023/{split}.jsonl")) for split in ("train", "val"))
runs = {path.stem: read_facts(path) for path in sorted(data("lmkbc/2023/recorded").iterdir())}
student = PromptEnsemble().bind(answers=runs)


def halves(seeds):
    for seed in seeds:
        groups = shuffled_by_relation(val, seed)
        first = [row for group in groups for row in group[: len(group) // 2]]
        second = [row for group in groups for row in group[len(group) // 2 :]]
        yield from ((first, second), (second, first))


def measure(settings, tuning, held):
    program = EnsembleSearch(**settings).compile(student, trainset=train, valset=tuning)
    report = program.learned.state.report
    predictions = list(program.stream(held))
    pairs = zip(held, predictions, strict=True)
    marks = [(f.confidence, f.precision, f.id in row.object_ids) for row, each in pairs for f in each.facts if f.id]
    confidence, precision, right = np.array(marks).T
    sure = right[precision >= 0.9]
    return {
        "F1": score_facts(as_rows(held, predictions), held).f1,
        "F1 it reported": report.f1,
        "tuning calls saved": 1 - report.answers_asked / report.answers_possible if report.answers_possible else np.nan,
        "members asked": np.mean([each.asked for each in predictions]),
        "calibration error": sum(abs(said - found) * n for said, found, n in calibration(confidence, right))
        / len(right),
        "precision at 0.9": sure.mean() if len(sure) else np.nan,
        "facts kept": len(sure) / len(right),
    }


def main(*arguments):
    seeds = next((each.removeprefix("seeds=") for each in arguments if each.startswith("seeds=")), "0,1,2")
    lines = []
    for name in [name for name in SETTINGS if name in arguments] or SETTINGS:
        results = [measure(SETTINGS[name], *split) for split in halves(map(int, seeds.split(",")))]
        means = {column: np.mean([result[column] for result in results]) for column in results[0]}
        lines.append([name, *(f"{value:.4f}" for value in means.values())])
    table(["method", *means], lines)


if __name__ == "__main__":
    main(*sys.argv[1:])
