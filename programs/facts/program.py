"""The program that draws facts from a model."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import dspy
from dspy.utils.exceptions import LMError

from ...data.facts.relations import Catalogue, Relation, read_catalogue
from ...errors import InputError
from ...kb.labels import label_key
from ...kb.linking import Entity, Search
from ...signatures.facts import ListLayout, YesOrNoLayout
from ..base import Learned, Program
from ..calls import CompactPredict, Plan
from ..drivers import run, run_async
from .candidates import Evidence
from .collect import EvidenceCollector, Predictors
from .decide import Fact, decide, is_settled, prior_facts
from .recorded import Recording, Sources
from .state import EnsembleState, Member, RelationConfig

_log = logging.getLogger("kbprompt")


class PromptEnsemble(Program):
    """Asks several wordings of a question and combines the answers. Until it is compiled, the majority decides.

    Args:
        relations: What it can be asked, by default every built-in relation.
    """

    def __init__(self, relations: Iterable[Relation] | None = None) -> None:
        super().__init__()
        self.list_objects = CompactPredict(ListLayout())
        self.yes_or_no = CompactPredict(YesOrNoLayout())
        self.has_own_relations = relations is not None
        policies = [
            RelationConfig.majority(relation, [Member("", prompt) for prompt in range(len(relation.prompts))])
            for relation in (read_catalogue() if relations is None else relations)
        ]
        self.learned = Learned("lmkbc", EnsembleState(policies=policies))
        self.sources = Sources()
        self._panel = _Panel(self.learned.state, self.sources)

    def bind(
        self,
        *,
        lms: Mapping[str, dspy.BaseLM] | None = None,
        answers: Mapping[str, Iterable[dspy.Example]] | None = None,
        search: Search | None = None,
    ) -> Self:
        """Set models by name, recorded answers by name, or a search such as `Wikidata` to link labels with."""
        recordings = {name: Recording(rows) for name, rows in (answers or {}).items()}
        old = self.sources
        self.sources = Sources(dict(lms or old.lms), recordings or old.recordings, search or old.search)
        return self

    def forward(self, subject: str, relation: str, subject_id: str = "", min_precision: float = 0) -> dspy.Prediction:
        """Predict `objects`, a list of labels, and `facts`, which adds each one's id, confidence and sources.

        `asked` counts the members that were asked, and `missing` the calls that failed.
        """
        return run(self.plan(subject, relation, subject_id, min_precision))

    async def aforward(
        self, subject: str, relation: str, subject_id: str = "", min_precision: float = 0
    ) -> dspy.Prediction:
        return await run_async(self.plan(subject, relation, subject_id, min_precision))

    def inputs_of(self, row: dspy.Example) -> dict[str, Any]:
        return {"subject": row["subject"], "relation": row["relation"], "subject_id": row.get("subject_id") or ""}

    @property
    def predictors_in_use(self) -> Predictors:
        return Predictors(self.list_objects, self.yes_or_no)

    @property
    def catalogue(self) -> Catalogue:
        return self._current_panel().catalogue

    def interviewer(self, relation: str) -> EvidenceCollector:
        panel = self._current_panel()
        return panel.interviewers[panel.catalogue[relation].name]

    def _current_panel(self) -> "_Panel":
        if self._panel.state is not self.learned.state or self._panel.sources is not self.sources:
            self._panel = _Panel(self.learned.state, self.sources)
        return self._panel

    def plan(
        self, subject: str, relation: str, subject_id: str = "", min_precision: float = 0
    ) -> Plan[dspy.Prediction]:
        if not str(subject).strip():
            raise InputError("the subject is empty")
        interviewer = self.interviewer(relation)
        policy = interviewer.policy
        if policy.rule == "prior":
            return _prediction(prior_facts(policy, interviewer.knowledge), min_precision, 0, 0)
        combiner = self.learned.state.combiner
        if min_precision and not (combiner and policy.tuned):
            raise InputError(f"{policy.relation.name} was not tuned on known facts, so its precision is unknown")
        self._notice_other_model(policy)
        evidence = Evidence(Entity(str(subject), subject_id), [None] * len(policy.members))
        asked, errors = yield from self._gather(interviewer, evidence)
        if asked and not any(evidence.answers):
            raise errors[0] if errors else LMError(f"no recorded answers hold {subject!r}, {policy.relation.name}")
        facts = decide(policy, interviewer.knowledge, combiner, evidence)
        return _prediction(facts, min_precision, asked, len(errors))

    def _gather(self, interviewer: EvidenceCollector, evidence: Evidence) -> Plan[tuple[int, list[LMError]]]:
        """Ask until more answers cannot change the result. Returns how many members were asked, and what failed."""
        policy, predictors, errors = interviewer.policy, self.predictors_in_use, []
        if policy.probing in ("gate", "both"):
            errors += yield from interviewer.gate(predictors, evidence)
            if policy.rule == "vote" and (evidence.gate or 0) > 0.5:
                return 0, errors
        size = len(policy.members)
        asked = min(
            size, max(policy.threshold, size - policy.threshold + 1) if policy.rule == "vote" else size // 2 + 1
        )
        errors += yield from interviewer.listen(predictors, evidence, range(asked))
        while asked < size and not (
            any(evidence.answers)
            and is_settled(policy, interviewer.knowledge, self.learned.state.combiner, evidence, asked)
        ):
            errors += yield from interviewer.listen(predictors, evidence, [asked])
            asked += 1
        if policy.probing in ("probe", "both"):
            errors += yield from interviewer.probe(predictors, evidence)
        return asked, errors

    def _notice_other_model(self, policy: RelationConfig) -> None:
        for member in policy.members:
            lm = self.list_objects.lm or self.sources.lms.get(member.model) or dspy.settings.lm
            pair = (member.model, getattr(lm, "model", member.model))
            if member.prompt is not None and member.model and pair[0] != pair[1] and pair not in self._panel.noticed:
                self._panel.noticed.add(pair)
                _log.warning("the program was tuned on %s and now runs on %s; its thresholds may not hold", *pair)


@dataclass
class _Panel:
    """What is worked out once from a state and its sources."""

    state: EnsembleState
    sources: Sources
    noticed: set[tuple[str, str]] = field(default_factory=set)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(policy.relation for policy in self.state.policies)

    @cached_property
    def interviewers(self) -> dict[str, EvidenceCollector]:
        policies = self.state.policies
        links = {label_key(label): id for label, id in self.state.links.items()}
        # Georgia the country is no answer for a state, so ids pass only between relations with one kind of object.
        by_kind: dict[tuple[str, ...], dict[str, Entity]] = {}
        for policy in policies:
            shared = by_kind.setdefault(tuple(policy.relation.object_types or [policy.relation.name]), {})
            subjects = [row.subject for row in policy.known if policy.relation.symmetric]
            for entity in (*subjects, *(entity for row in policy.known for entity in row.objects)):
                if entity.id:
                    shared[label_key(entity.label)] = entity
        return {
            policy.relation.name: EvidenceCollector(
                policy, self.sources, links, by_kind[tuple(policy.relation.object_types or [policy.relation.name])]
            )
            for policy in policies
        }

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self


def _prediction(facts: list[Fact], min_precision: float, asked: int, missing: int) -> dspy.Prediction:
    kept = [fact for fact in facts if fact.confidence >= min_precision]
    return dspy.Prediction(objects=[fact.label for fact in kept], facts=kept, asked=asked, missing=missing)
