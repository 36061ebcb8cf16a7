"""Choosing a relation's examples and its no-model answer from the training rows."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from ...data.facts.relations import Relation
from ...kb.linking import Entity
from ...kb.values import within
from ...metrics.facts import row_score
from ...programs.facts.priors import KnownRow
from . import hyperparameters as hp

ExampleChoice = Literal["random", "covering"]


def teachable(relation: Relation, rows: Sequence[KnownRow]) -> list[KnownRow]:
    """The rows whose answer a reply may imitate, which "the 1980s" and two dates are not."""
    if relation.answer != "date":
        return list(rows)
    return [row for row in rows if len(row.objects) <= 1 and all(relation.read(each.label) for each in row.objects)]


def choose_examples(rows: Sequence[KnownRow], shots: int, choice: ExampleChoice, rng: random.Random) -> list[KnownRow]:
    """Covering examples hold the largest, the smallest and an empty answer, then as many classes as they can."""
    shuffled = rng.sample(list(rows), len(rows))
    if choice == "random" or len(rows) <= shots:
        return shuffled[:shots]
    filled, empty = [row for row in shuffled if row.objects], [row for row in shuffled if not row.objects]
    by_size = sorted(filled, key=lambda row: len(row.objects))
    # Empty answers keep their share, since the examples teach the model how often to give one.
    empties = empty[: max(1, round(shots * len(empty) / len(rows)))]
    chosen = [*by_size[-1:], *empties, *by_size[:-1][:1]][:shots]
    rest = [row for row in filled if row not in chosen][:500] + empty[len(empties) :][:shots]
    while len(chosen) < shots and rest:
        seen = {entity for row in chosen for entity in row.objects}
        chosen.append(rest.pop(max(range(len(rest)), key=lambda at: not seen.issuperset(rest[at].objects))))
    return rng.sample(chosen, len(chosen))


def best_prior(relation: Relation, rows: Sequence[KnownRow]) -> list[Entity]:
    """The constant answer that scores best on the training rows: some of the commonest objects, or nothing."""
    counts = Counter(entity for row in teachable(relation, rows) for entity in row.objects)
    if relation.tolerance:
        values = {entity: float(entity.label) for entity, _ in counts.most_common(500)}

        def hits(entity: Entity) -> int:
            return sum(counts[other] for other in values if within(values[entity], values[other], relation.tolerance))

        return [max(values, key=hits)] if values else []
    common = [entity for entity, _ in counts.most_common(min(hp.PRIOR_OBJECTS, relation.most_answers))]

    def f1(size: int) -> float:
        answer = set(common[:size])
        return sum(row_score(len(answer.intersection(row.objects)), size, len(row.objects)).f1 for row in rows)

    return common[: max(range(len(common) + 1), key=f1)]
