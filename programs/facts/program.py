"""The program that draws facts from a model."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import dspy
from dspy.utils.exceptions import LMError

from ...data.facts.ids import plain_id
from ...data.facts.relations import Catalogue, Relation, read_catalogue
from ...errors import InputError
from ...kb.linking import Entity, Search
from ...lm.reader import SpanReader
from ...signatures.facts import ListObjects, YesOrNo
from ..base import Program
from ..learned import Learned
from ..predictors import PortablePredict, dropped_parameters, is_optimized
from . import trace
from .collect import EvidenceCollector
from .demos import labelled_rows
from .evidence import Evidence, uses_gate, uses_probes
from .outcome import RowOutcome
from .recorded import Recording
from .retrieve import Documents, as_retriever
from .review import reviewed
from .shortfall import shortfall
from .sources import RelationResources, ResourceIndex, Sources
from .state import EnsembleState, Member, RelationConfig


class PromptEnsemble(Program):
    """Asks several wordings of a question and combines the answers. Until it is compiled, the majority decides.

    Args:
        relations: What it can be asked, by default every built-in relation.
    """

    row_inputs = ("subject", "relation", "subject_id")
    predictor_inputs = frozenset([*ListObjects.input_fields, *YesOrNo.input_fields])

    def __init__(self, relations: Iterable[Relation] | None = None) -> None:
        super().__init__()
        self.list_objects: dspy.Predict = PortablePredict(ListObjects)
        self.yes_or_no: dspy.Predict = PortablePredict(YesOrNo)
        self.has_own_relations = relations is not None
        configs = [
            RelationConfig.majority(relation, [Member("", prompt) for prompt in range(len(relation.prompts))])
            for relation in (read_catalogue() if relations is None else relations)
        ]
        self.learned = Learned("lmkbc", EnsembleState(configs=configs))
        self.sources = Sources()

    def bind(
        self,
        *,
        lms: Mapping[str, dspy.BaseLM] | None = None,
        answers: Mapping[str, Iterable[dspy.Example]] | None = None,
        search: Search | None = None,
        documents: Documents | None = None,
        open_reader: Callable[[str], SpanReader] | None = None,
    ) -> Self:
        """Set what the program draws on. None of it is saved, and what is not given stays as it was.

        Args:
            lms: Models by name.
            answers: Recorded answers by name.
            search: Links labels, as `Wikidata` does.
            documents: Folders or files, a `Retriever`, or a DSPy retriever or another function of a query.
            open_reader: Makes an extractive reader from its name, should it need other settings than the usual.
        """
        recordings = {name: Recording(rows) for name, rows in (answers or {}).items()}
        old = self.sources
        self.sources = Sources(
            dict(lms or old.lms),
            recordings or old.recordings,
            search or old.search,
            old.documents if documents is None else as_retriever(documents),
            open_reader or old.open_reader,
        )
        return self

    def forward(
        self, subject: str, relation: str, subject_id: str = "", min_precision: float = 0, **added: Any
    ) -> dspy.Prediction:
        """Predict the subject's objects.

        Args:
            subject: Its name.
            relation: The name of one of the program's relations.
            subject_id: Tells namesakes apart.
            min_precision: Facts are withheld unless held-out facts prove this precision for their like.
            **added: Values for the input fields that you added to a predictor's signature.

        Returns:
            `objects`, a list of labels, and `facts`, which tell more about each. `status` is "found", "none", "unknown"
            or "withheld", and `withheld` has the facts under the floor. For a subject among the known facts, `known` is
            true, its objects are the known ones, and `conflicts` has whatever else the members named.
            `rejected` has what a reviewer turned down. `predicted` is the labels that the ensemble chose. `asked`
            counts the members, `missing` the calls that failed, and `unreadable` the replies.
        """
        if not str(subject).strip():
            raise InputError("the subject is empty")
        self.check_added_inputs(added)
        if self.learned.state.reading and not self.sources.documents:
            raise InputError("the program was tuned on documents; give them to `bind`")
        resources = self.resources(relation)
        config = resources.config
        self._note_mismatches(config)

        evidence = Evidence(Entity(str(subject), plain_id(subject_id or "")), [None] * len(config.members), added)
        with dspy.context(trace=(steps := [])):
            predicted = resources.decider.prior() if config.rule == "prior" else self._ask(resources, evidence)
        known = resources.known_objects(evidence.subject)
        outcome = predicted if known is None else predicted.beside_known(known, config.relation)
        if review := resources.review_of(evidence.subject):
            outcome = reviewed(outcome, review, config.relation, evidence.dossier)
        if outcome.status != "unknown":
            trace.record(steps, config.relation, str(subject), [fact.label for fact in outcome.facts])
        outcome = outcome.above(min_precision)
        if outcome.withheld and (reason := shortfall(config, min_precision)):
            self.note(reason)
        return dspy.Prediction(
            objects=[fact.label for fact in outcome.facts],
            facts=outcome.facts,
            status=outcome.status,
            known=known is not None,
            withheld=outcome.withheld,
            conflicts=outcome.conflicts,
            rejected=outcome.rejected,
            predicted=[fact.label for fact in predicted.above(min_precision).facts],
            tolerance=config.relation.tolerance if config.relation.is_number else None,
            asked=evidence.asked,
            missing=len(evidence.errors),
            unreadable=sum(answer.is_unreadable for answer in evidence.answers if answer),
        )

    @property
    def catalogue(self) -> Catalogue:
        return self.learned.derived(ResourceIndex, self.sources).catalogue

    def resources(self, relation: str) -> RelationResources:
        return self.learned.derived(ResourceIndex, self.sources)[relation]

    def collector(self, resources: RelationResources) -> EvidenceCollector:
        return EvidenceCollector(resources, self.list_objects, self.yes_or_no)

    def _ask(self, resources: RelationResources, evidence: Evidence) -> RowOutcome:
        """The gate, then members until more answers cannot change the result, then the probes."""
        config = resources.config
        decider = resources.decider
        collector = self.collector(resources)
        collector.look_up(evidence)
        if evidence.is_unmentioned:
            return RowOutcome()
        if uses_gate(config.probing):
            collector.gate(evidence, config.prober)
            if decider.is_gated(evidence):
                return RowOutcome(none_probability=evidence.gate)
        collector.collect(evidence, range(decider.fewest_members))
        while evidence.asked < len(config.members) and not decider.is_settled(evidence):
            collector.collect(evidence, [evidence.asked])
        if not any(evidence.answers):
            missing = LMError(f"no recorded answers hold {evidence.subject.label!r}, {config.relation.name}")
            raise next(iter(evidence.errors), missing)
        if uses_probes(config.probing):
            collector.probe(evidence, config.prober)
        return decider.decide(evidence)

    def _note_mismatches(self, config: RelationConfig) -> None:
        """Say what the caller has set that cannot have the effect they expect."""
        name = config.relation.name
        if self.sources.documents and self.learned.state.report and not self.learned.state.reading:
            self.note("the program was tuned without documents, so the majority decides; run `optimize` with them")
        prompted = {member.model for member in config.members if member.is_prompted}
        for model in filter(None, prompted):
            lm = self.list_objects.lm or self.sources.lms.get(model) or dspy.settings.lm
            if lm and lm.model != model:
                self.note(f"the program was tuned on {model} and now runs on {lm.model}; its thresholds may not hold")
            elif lm and "logprobs" in dropped_parameters(lm).difference(self.learned.state.dropped.get(model, ())):
                self.note(f"{model} gave token probabilities in tuning and gives none now; run `optimize` again")
        demos = self.list_objects.demos
        if is_optimized(self.list_objects, ListObjects) and (config.rule == "prior" or not prompted):
            self.note(f"{name} calls no model, so demonstrations and instructions change nothing")
        elif demos and not labelled_rows(demos, config.relation) and not any("context" in demo for demo in demos):
            self.note(f"no demonstration is shown for {name}: each needs that `relation`, a `subject` and `objects`")
