"""Train, dev and test, at GrailQA's three levels of generalisation (Gu et al. 2021).

Rows leave train level by level, the hardest first. None leaves if train would lose something that a row which
has left needs, so each level holds by construction.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from ...graph.schema import Schema
from ..ast import Edge, parts
from .identity import composition, template
from .options import Sample
from .trees import class_of, relations_in

HELD_OUT = 0.2
"""The share of dev and test together."""
ZERO_SHOT = 0.1
COMPOSITIONAL = 0.05
"""Shares of all rows, in GrailQA's proportions. The i.i.d. rows make up the rest of dev and test."""
OVERSHOOT = 1.25
"""A relation or a composition leaves with all its rows, so a level may exceed its share by this factor."""
EXTRA_SHARES = (0.0, 0.02, 0.04, 0.06)
"""Added in turn to the harder levels while dev and test are short, as in a small set where few templates recur."""

Groups = list[list[int]]
"""Rows by their index. A group goes to dev or to test as a whole."""


def with_splits(rows: Sequence[Sample], schema: Schema, rng: Random) -> list[Sample]:
    placed = list(rows)
    sizes = {"dev": 0, "test": 0}
    for level, groups in _held_out(rows, schema, rng).items():
        for group in sorted(groups, key=len, reverse=True):
            split = min(("test", "dev"), key=sizes.__getitem__)
            sizes[split] += len(group)
            for index in group:
                placed[index] = replace(rows[index], split=split, level=level)
    return placed


def _held_out(rows: Sequence[Sample], schema: Schema, rng: Random) -> dict[str, Groups]:
    kept = round((1 - HELD_OUT) * len(rows))
    held: dict[str, Groups] = {}
    for extra in EXTRA_SHARES:
        train = set(range(len(rows)))
        held["zero-shot"] = _new_relations(rows, schema, train, (ZERO_SHOT + extra) * len(rows), rng)
        wanted = min((COMPOSITIONAL + extra) * len(rows), len(train) - kept)
        held["compositional"] = _new_compositions(rows, schema, train, wanted, rng)
        held["i.i.d."] = _seen_templates(rows, train, kept, rng)
        if len(train) <= kept:
            break
    return held


def _new_relations(rows: Sequence[Sample], schema: Schema, train: set[int], wanted: float, rng: Random) -> Groups:
    """Takes out every row of some relations, and of their inverses."""
    users: defaultdict[str, set[int]] = defaultdict(set)
    for index, row in enumerate(rows):
        for id in relations_in(row.form.root):
            users[schema.families[id]].add(index)
    taken: set[int] = set()
    for family in rng.sample(sorted(users), len(users)):
        if len(taken) < wanted and len(taken | users[family]) <= OVERSHOOT * wanted:
            taken |= users[family]
    train -= taken
    return [[index] for index in sorted(taken)]


def _new_compositions(rows: Sequence[Sample], schema: Schema, train: set[int], wanted: float, rng: Random) -> Groups:
    """Takes out every row of some compositions, each of whose parts stays behind in another row."""
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for index in sorted(train):
        groups[composition(rows[index].form.root, schema)].append(index)
    atoms = {index: _atoms(rows[index]) for index in train}
    in_train = Counter(atom for index in train for atom in atoms[index])
    taken = []
    size = 0
    for group in rng.sample(list(groups.values()), len(groups)):
        leaving = Counter(atom for index in group for atom in atoms[index])
        fits = size < wanted and size + len(group) <= OVERSHOOT * wanted
        if fits and all(in_train[atom] > count for atom, count in leaving.items()):
            in_train.subtract(leaving)
            train.difference_update(group)
            taken.append(group)
            size += len(group)
    return taken


def _seen_templates(rows: Sequence[Sample], train: set[int], kept: int, rng: Random) -> Groups:
    """Takes out rows that differ only in entities and values from one that stays. So train loses no part."""
    templates = {index: template(rows[index].form.root) for index in sorted(train)}
    in_train = Counter(templates.values())
    taken = []
    for index in rng.sample(sorted(train), len(train)):
        if len(train) > kept and in_train[templates[index]] > 1:
            in_train[templates[index]] -= 1
            train.remove(index)
            taken.append([index])
    return taken


def _atoms(row: Sample) -> set[str]:
    """Its relations, classes and operators."""
    return {item.id if isinstance(item, Edge) else class_of(item) or parts(item)[0] for item in row.form.items}
