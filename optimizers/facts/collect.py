"""Collecting the members' answers on the tuning rows. No member is asked the same row twice."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import dspy
import numpy as np

from ...errors import InputError, RunError, UnusableReplies
from ...kb.linking import Entity
from ...lm.batching import answered, streamed
from ...programs.base import given_fields
from ...programs.facts.candidates import CandidateMatrix
from ...programs.facts.evidence import Evidence
from ...programs.facts.program import PromptEnsemble
from ...signatures.adapter import MOST_UNREADABLE, UNREADABLE
from ..progress import announce
from . import hyperparameters as hp
from .scoring import LabelledCandidates

_log = logging.getLogger("kbprompt")


class TuningRows:
    """One relation's tuning rows, with what has been collected about them.

    Args:
        program: Its untuned configuration of the relation lists the members.
        relation: The relation's name.
        gold: The rows, in random order.
        by_id: Whether ids are scored.
    """

    def __init__(self, program: PromptEnsemble, relation: str, gold: Sequence[dspy.Example], *, by_id: bool) -> None:
        self.name = relation
        self.gold = gold
        self._by_id = by_id
        self._resources = program.resources(relation)
        self._collector = program.collector(self._resources)
        self.config = self._resources.config
        self.survivors = list(range(len(self.config.members)))
        self.judged_rows = 0
        """How many of the first rows had a part in pruning."""
        self.evidence = [
            Evidence(
                Entity(row.subject, row.get("subject_id") or ""),
                [None] * len(self.survivors),
                given_fields(row, program.added_inputs()),
            )
            for row in gold
        ]
        for row in self.evidence:
            self._collector.look_up(row)
        self._asked: dict[int, int] = defaultdict(int)

    def collect(self, members: Sequence[int], end: int) -> None:
        """Have these members answer the rows before `end` that they have not been asked yet."""
        due = [[member for member in members if self._asked[member] <= row] for row in range(end)]
        pairs = zip(self.evidence, due, strict=False)
        _run(partial(self._collector.collect, row, due) for row, due in pairs if due and not row.is_unmentioned)
        for member in members:
            self._asked[member] = max(self._asked[member], end)

    def one_of_each_kind(self) -> list[int]:
        """With documents, each model's cheapest way to read, and its memory. These err apart, so a weak one helps."""
        members = self.config.members
        reads = any(member.passages for member in members)
        return [at for at, member in enumerate(members) if reads and member.prompt == 0 and member.passages <= 1]

    def probe(self) -> None:
        """Let the model of the best prompt answer the probes and the gate, unless all members are recordings."""
        members = self.config.members
        prompted = [member for member in self.survivors if members[member].is_prompted]
        if not prompted:
            return
        best = prompted[self.labelled(prompted).member_f1.mean(0).argmax()]
        self.config = self.config.model_copy(update={"prober": members[best].model})
        # A pruned member's candidates need no probe.
        for row in self.evidence:
            row.answers = [answer if at in self.survivors else None for at, answer in enumerate(row.answers)]
        steps = [self._collector.probe, self._collector.gate] if self.config.relation.gate else [self._collector.probe]
        for step in steps:
            _run(partial(step, row, self.config.prober) for row in self.evidence)

    def labelled(self, members: Sequence[int], end: int | None = None) -> LabelledCandidates:
        """These members' answers on the rows before `end`."""
        config = self.config.model_copy(update={"members": [self.config.members[at] for at in members]})
        evidence = [replace(row, answers=[row.answers[at] for at in members]) for row in self.evidence[:end]]
        names = [member.name for member in config.members]
        matrix = CandidateMatrix(config.relation, self._resources.stats, names, evidence)
        return LabelledCandidates(config, matrix, self.gold[:end], by_id=self._by_id)


def mentioned(relations: Sequence[TuningRows]) -> list[TuningRows]:
    """The relations that have enough subjects in the documents to be tuned. Without documents, all of them."""
    tunable = []
    for rows in relations:
        absent = [row.subject.label for row in rows.evidence if row.is_unmentioned]
        if absent:
            share = f"{len(absent)} of the {len(rows.evidence)} tuning subjects of {rows.name}"
            _log.warning("no document mentions %s, such as %r", share, absent[0])
        if len(rows.evidence) - len(absent) >= hp.FEWEST_TUNING_ROWS:
            tunable.append(rows)
    if not tunable:
        raise InputError("the documents mention too few of the known subjects to tune on; check their spelling")
    return tunable


def collect(relations: Sequence[TuningRows], *, prune: bool, probing: bool) -> None:
    """Ask everything that the search will need."""
    if prune:
        _prune(relations)
    for rows in _announced("Asking the prompts", relations):
        rows.collect(rows.survivors, len(rows.gold))
        _check_answers(rows)
    _check_replies(relations)
    for rows in _announced("Probing candidates", relations if probing else []):
        rows.probe()
    _check_failures([row for rows in relations for row in rows.evidence])


def _prune(relations: Sequence[TuningRows]) -> None:
    from .pruning import round_ends, survivors

    ends = {rows: round_ends(len(rows.gold), len(relations)) for rows in relations}
    contested = [rows for rows in relations if ends[rows] and len(rows.survivors) > hp.FEWEST_KEPT]
    first_rounds = {}
    for rows in _announced("Trying every prompt", contested):
        rows.collect(rows.survivors, ends[rows][0])
        first_rounds[rows] = rows.labelled(rows.survivors, ends[rows][0]).member_f1
    _check_replies(relations)
    pooled = _mean_by_member(first_rounds)
    for rows in _announced("Pruning the prompts", contested):
        everyone = rows.survivors
        elsewhere = np.array([pooled[member.name] for member in rows.config.members])
        for end in ends[rows]:
            if len(rows.survivors) > hp.FEWEST_KEPT:
                rows.collect(rows.survivors, end)
                f1 = rows.labelled(everyone, end).member_f1
                kept = survivors(f1, rows.survivors, elsewhere, is_last=end == ends[rows][-1])
                rows.survivors = sorted({*kept, *rows.one_of_each_kind()})
                rows.judged_rows = end


def _mean_by_member(f1: Mapping[TuningRows, np.ndarray]) -> dict[str, float]:
    scores = defaultdict(list)
    for rows, table in f1.items():
        for member, score in zip(rows.config.members, table.mean(0), strict=True):
            scores[member.name].append(score)
    return {name: fmean(values) for name, values in scores.items()}


def _announced(stage: str, relations: Sequence[TuningRows]) -> Iterable[TuningRows]:
    for number, rows in enumerate(relations, 1):
        announce(f"{stage}: {rows.name} ({number} of {len(relations)})")
        yield rows


def _run(steps: Iterable[Callable[[], None]]) -> None:
    answered(streamed(steps))


def _check_answers(rows: TuningRows) -> None:
    if not any(any(row.answers) or row.errors for row in rows.evidence):
        raise InputError(f"the recorded answers hold none of the tuning rows of {rows.name}; pass those rows as --val")


def _check_replies(relations: Sequence[TuningRows]) -> None:
    answers = [answer for rows in relations for row in rows.evidence for answer in row.answers if answer]
    unreadable = sum(answer.is_unreadable for answer in answers)
    unusable = sum(not answer.is_usable for answer in answers)
    if unreadable > MOST_UNREADABLE * len(answers):
        raise UnusableReplies(f"nothing was tuned: {unreadable} of {len(answers)} replies {UNREADABLE}")
    if unusable > hp.MOST_UNUSABLE * len(answers):
        raise UnusableReplies(f"{unusable} of {len(answers)} replies refuse or do not know, so nothing was tuned")


def _check_failures(evidence: Sequence[Evidence]) -> None:
    failed = [row.errors[0] for row in evidence if row.errors]
    if len(failed) > hp.MOST_FAILED_ROWS * len(evidence):
        raise RunError(
            f"calls failed on {len(failed)} of {len(evidence)} tuning rows ({failed[0]}); run again to go on"
        )
    if failed:
        _log.warning("calls failed on %d tuning rows, and count as missing votes (%s)", len(failed), failed[0])
