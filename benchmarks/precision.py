"""Whether the precision floor holds with few known subjects: one relation at a time, on three recorded GPT-4 runs."""

import logging

from kbprompt.cli.console import table
from kbprompt.data import read_facts
from kbprompt.optimizers import EnsembleSearch
from kbprompt.programs import PromptEnsemble

from .common import data, shuffled_by_relation

FLOORS = (0.9, 0.8, 0.7)
SEEDS = range(3)

logging.getLogger("kbprompt").setLevel(logging.ERROR)
val = read_facts(data("lmkbc/2023/val.jsonl"))
runs = {path.stem: read_facts(path) for path in sorted(data("lmkbc/2023/recorded").glob("gpt4*"))}
student = PromptEnsemble().bind(answers=runs)


def marked_facts(known, others):
    """The precision that each linked fact was given, and whether it was right."""
    if not any(row.objects for row in known):
        return []
    program = EnsembleSearch(trials=0).compile(student, trainset=known)
    pairs = zip(others, program.stream(others), strict=True)
    predicted = ((fact, row) for row, each in pairs if not each.known for fact in each.facts)
    return [(fact.precision, fact.id in row.object_ids) for fact, row in predicted if fact.id]


lines = []
for subjects in (8, 16, 50, 80):
    groups = [group for seed in SEEDS for group in shuffled_by_relation(val, seed) if len(group) >= subjects + 10]
    facts = [fact for group in groups for fact in marked_facts(group[:subjects], group[subjects:])]
    passed = [[right for precision, right in facts if precision >= floor] for floor in FLOORS]
    cells = [f"{sum(each) / len(each):.1%} of {len(each):,}" if each else "none passes" for each in passed]
    lines.append([subjects, f"{len(facts):,}", f"{sum(right for _, right in facts) / len(facts):.1%}", *cells])
table(["known subjects", "facts", "right with no floor", *(f"right at {floor}" for floor in FLOORS)], lines)
