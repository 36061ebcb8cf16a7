"""The search over stored answers: against a plain loop over the paper's subsets and thresholds."""

import itertools
import random
from collections import Counter
from statistics import fmean

import dspy

from kbprompt.cli.console import table
from kbprompt.data import Relation
from kbprompt.metrics.facts import row_score
from kbprompt.optimizers import EnsembleSearch
from kbprompt.programs import PromptEnsemble

from .common import timed

OBJECTS = [f"object {letter}" for letter in "bcdefghjklmnpqrs"]


def synthetic(relations, prompts, seed):
    """100 gold rows a relation, and members of differing skill that name right and wrong objects at random."""
    rng = random.Random(seed)
    rows = itertools.product(range(relations), range(100))
    gold = [
        dspy.Example(subject=f"s{at}", relation=f"R{name}", objects=rng.sample(OBJECTS, rng.randrange(6)))
        for name, at in rows
    ]

    def member(skill):
        chance = {True: skill, False: (1 - skill) / 3}
        return [row.copy(objects=[x for x in OBJECTS if rng.random() < chance[x in row.objects]]) for row in gold]

    answers = {f"m{at}": member(rng.uniform(0.15, 0.7)) for at in range(prompts)}
    student = PromptEnsemble(Relation(name=f"R{name}", question="{subject}?") for name in range(relations))
    return gold, answers, student.bind(answers=answers)


def best_vote(subset, answers, gold):
    votes = [Counter(x for name in subset for x in answers[name][at].objects) for at in range(len(gold))]
    scores = []
    for threshold in range(1, len(subset) + 1):
        kept = [{x for x, count in each.items() if count >= threshold} for each in votes]
        scores.append(
            fmean(
                row_score(len(k & set(row.objects)), len(k), len(row.objects)).f1
                for k, row in zip(kept, gold, strict=True)
            )
        )
    return max(scores)


def search(student, gold, **options):
    return EnsembleSearch(**options).compile(student, trainset=[], valset=gold)


gold, answers, student = synthetic(21, 11, 0)
subsets = [subset for size in range(4, 12) for subset in itertools.combinations(answers, size)]
# The loop runs on one relation, and its time is multiplied by 21.
loop = 21 * timed(lambda: max(best_vote(subset, answers, gold[:100]) for subset in subsets))[0]
search(student, gold[:100], relations=["R0"])
times = {
    method: timed(lambda method=method: search(student, gold, method=method))[0] for method in ("paper", "default")
}
table(
    ["21 relations × 11 prompts × 100 rows", "seconds"],
    [("plain loop", f"{loop:.0f}"), *((name, f"{s:.1f} ({loop / s:.0f}×)") for name, s in times.items())],
)
