"""Collecting the members' answers on the tuning rows."""

import logging
from collections.abc import Callable, Mapping, Sequence

import dspy
import numpy as np
from dspy.utils.exceptions import LMError

from ...errors import InputError, RunError
from ...kb.linking import Entity
from ...programs.calls import Plan
from ...programs.drivers import announce, run_all
from ...programs.facts.candidates import CandidateMatrix, Evidence
from ...programs.facts.collect import EvidenceCollector
from ...programs.facts.program import PromptEnsemble
from .scoring import LabelledCandidates

_log = logging.getLogger("kbprompt")
_FEWEST_KEPT = 4
_FEWEST_TRIAL_ROWS = 10
_MOST_FAILED = 0.1


class Hearing:
    """Each member is asked once per row; what it said is kept for the search."""

    def __init__(self, program: PromptEnsemble, tuning: Mapping[str, Sequence[dspy.Example]], *, by_id: bool) -> None:
        self._program, self._tuning, self._by_id = program, tuning, by_id
        self._evidence = {
            name: [
                Evidence(Entity(row.subject, row.get("subject_id") or ""), [None] * len(self._members(name)))
                for row in rows
            ]
            for name, rows in tuning.items()
        }

    def hear(self, *, drop_weak: bool, probing: bool) -> list[np.ndarray]:
        """Ask everything. Returns, for each relation, a mask of the rows that had no part in dropping members."""
        predictors = self._program.predictors_in_use
        trial = {name: self._trial_rows(name) if drop_weak else 0 for name in self._tuning}

        def listen(interviewer: EvidenceCollector, evidence: Evidence) -> Plan[list[LMError]]:
            return interviewer.listen(predictors, evidence, range(len(evidence.answers)))

        self._run("Trying every prompt", listen, {name: slice(rows) for name, rows in trial.items() if rows})
        for name in (name for name, rows in trial.items() if rows):
            self._keep_stronger_half(name, trial[name])
        self._run("Asking the prompts", listen, {name: slice(rows, None) for name, rows in trial.items()})
        if silent := [name for name, rows in self._evidence.items() if not any(any(row.answers) for row in rows)]:
            raise InputError(
                f"the recorded answers hold none of the tuning rows of {silent[0]}; pass those rows as --val"
            )
        if probing:
            asked = {name: slice(None) for name in self._tuning if self._appoint_prober(name)}
            self._run("Probing candidates", lambda interviewer, row: interviewer.probe(predictors, row), asked)
            gated = {name: rows for name, rows in asked.items() if self._program.catalogue[name].gate}
            self._run("Asking the gates", lambda interviewer, row: interviewer.gate(predictors, row), gated)
        return [np.arange(len(rows)) >= trial[name] for name, rows in self._tuning.items()]

    def graded(self) -> list[LabelledCandidates]:
        return [self._graded(name, len(rows)) for name, rows in self._tuning.items()]

    def _members(self, name: str) -> list:
        return self._program.interviewer(name).policy.members

    def _graded(self, name: str, rows: int) -> LabelledCandidates:
        interviewer = self._program.interviewer(name)
        tally = CandidateMatrix(interviewer.policy.relation, interviewer.knowledge, self._evidence[name][:rows])
        return LabelledCandidates(interviewer.policy, tally, self._tuning[name][:rows], by_id=self._by_id)

    def _trial_rows(self, name: str) -> int:
        """How many rows every member answers before the weaker half is dropped; 0 where that would save little."""
        paid, rows = sum(member.prompt is not None for member in self._members(name)), len(self._tuning[name])
        return max(_FEWEST_TRIAL_ROWS, rows // 4) if paid > _FEWEST_KEPT + 1 and rows >= 3 * _FEWEST_TRIAL_ROWS else 0

    def _keep_stronger_half(self, name: str, rows: int) -> None:
        members = self._members(name)
        ranked = np.argsort(-self._graded(name, rows).member_f1.mean(0), kind="stable")
        kept = sorted(ranked[: max(_FEWEST_KEPT, len(members) // 2)])
        for evidence in self._evidence[name]:
            evidence.answers = [evidence.answers[at] for at in kept]
        self._change(name, members=[members[at] for at in kept])

    def _appoint_prober(self, name: str) -> bool:
        """Let the model of the best prompt answer the probes. False if all members are recordings."""
        members = self._members(name)
        asked = [at for at, member in enumerate(members) if member.prompt is not None]
        if asked:
            f1 = self._graded(name, len(self._tuning[name])).member_f1.mean(0)
            self._change(name, prober=members[max(asked, key=f1.__getitem__)].model)
        return bool(asked)

    def _change(self, name: str, **changes: object) -> None:
        state = self._program.learned.state
        policies = [p.model_copy(update=changes) if p.relation.name == name else p for p in state.policies]
        self._program.learned.state = state.model_copy(update={"policies": policies})

    def _run(
        self, stage: str, step: Callable[[EvidenceCollector, Evidence], Plan[list[LMError]]], rows: Mapping[str, slice]
    ):
        failed, total = [], 0
        for number, (name, span) in enumerate(rows.items(), 1):
            announce(f"{stage}: {name} ({number} of {len(rows)})")
            interviewer = self._program.interviewer(name)
            errors = run_all(step(interviewer, evidence) for evidence in self._evidence[name][span])
            failed, total = failed + [row[0] for row in errors if row], total + len(errors)
        if len(failed) > _MOST_FAILED * total:
            raise RunError(f"calls failed on {len(failed)} of {total} tuning rows ({failed[0]}); run again to go on")
        if failed:
            _log.warning("calls failed on %d tuning rows, and count as missing votes (%s)", len(failed), failed[0])
