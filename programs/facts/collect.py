"""Asking a relation's members, probes and gate about a subject."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import dspy
from dspy.utils.exceptions import LMError

from ...errors import InputError
from ...kb.linking import Entity
from ...lm.batching import concurrently
from ...signatures.adapter import Fields
from ...signatures.facts import REMINDER, ListAdapter, YesOrNoAdapter, list_inputs, read_labels
from ...signatures.replies import meaning
from ..predictors import inputs_for, model_of
from . import hyperparameters as hp
from .demos import READING_CONTEXT, READING_DEMOS, Demo, ExampleDemos, about_others, labelled_rows, traced_calls
from .dossier import Dossier
from .evidence import Answer, Evidence
from .excerpts import excerpt
from .retrieve import retrieve
from .sources import RelationResources
from .spans import Spans, labels_in, read_spans
from .state import Member

_LIST_ADAPTER = ListAdapter()
_YES_OR_NO_ADAPTER = YesOrNoAdapter()


class EvidenceCollector:
    """Fills in `Evidence` for one relation. A call that fails leaves its error there.

    Args:
        resources: The relation's configuration, sources, examples and linker.
        list_objects: Has the signature `ListObjects`.
        yes_or_no: Has the signature `YesOrNo`.
    """

    def __init__(self, resources: RelationResources, list_objects: dspy.Predict, yes_or_no: dspy.Predict) -> None:
        self._resources = resources
        self._relation = resources.config.relation
        self._list_objects = list_objects
        self._yes_or_no = yes_or_no

    def look_up(self, evidence: Evidence) -> None:
        """Retrieve the subject's passages, if there are documents."""
        resources = self._resources
        if resources.sources.documents is None:
            return
        passages = retrieve(resources.sources.documents, self._relation, evidence.subject.label)
        spellings = resources.config.spellings
        dossier = Dossier(passages, self._relation, spellings, allows_unsupported=resources.reading.unsupported)
        evidence.dossier = dossier
        if self._relation.is_literal:
            evidence.leads = self._linked([Entity(label) for label in dossier.objects.values()])
        elif passages:
            common = resources.stats.counts.most_common(hp.MOST_KNOWN_LEADS)
            evidence.leads = [entity for entity, _ in common if dossier.names(entity.label)]

    def collect(self, evidence: Evidence, positions: Sequence[int]) -> None:
        """Ask the members at these positions of the configuration."""
        members = self._resources.config.members
        demos = self._demos(self._list_objects, evidence.subject, lambda examples: examples.lists)

        def ask(position: int) -> None:
            evidence.answers[position] = self._answer(members[position], evidence, demos)

        evidence.asked += len(positions)
        _attempt(evidence, (partial(ask, position) for position in positions))

    def probe(self, evidence: Evidence, model: str) -> None:
        """Ask of the most-named candidates whether each is right."""
        demos = self._demos(self._yes_or_no, evidence.subject, lambda examples: examples.probes)
        named = Counter(entity for answer in evidence.answers if answer for entity in answer.entities)

        def ask(entity: Entity) -> None:
            question = self._relation.probe_question(evidence.subject.label, entity.label)
            probability = self._probability_of_yes(question, evidence, demos, model)
            if probability is not None:
                evidence.probes[entity.key] = probability

        _attempt(evidence, (partial(ask, entity) for entity, _ in named.most_common(hp.MOST_PROBES)))

    def gate(self, evidence: Evidence, model: str) -> None:
        """Ask the question whose "yes" means that there is no object."""
        demos = self._demos(self._yes_or_no, evidence.subject, lambda examples: examples.gates)

        def ask() -> None:
            question = self._relation.ask(self._relation.gate, evidence.subject.label)
            evidence.gate = self._probability_of_yes(question, evidence, demos, model)

        _attempt(evidence, [ask])

    def _answer(self, member: Member, evidence: Evidence, demos: list[Fields]) -> Answer | None:
        if member.prompt is None:
            return self._recorded_answer(member, evidence.subject)
        question = self._relation.ask(self._relation.prompts[member.prompt], evidence.subject.label)
        dossier = evidence.dossier
        if not (member.passages and dossier):
            return self._listed(list_inputs(self._relation) | {"question": question}, evidence, demos, member.model)
        passages = dossier.passages[: member.passages]
        if not passages:
            return Answer(status="abstained")
        if member.is_reader:
            return self._pointed_at(read_spans(self._resources.readers[member.model], question, passages), dossier)
        inputs = list_inputs(self._relation) | {
            "context": READING_CONTEXT,
            "passage": excerpt(passages, self._relation.question),
            "question": f"{question} {self._relation.guidance}".strip(),
        }
        demos = READING_DEMOS + traced_calls(self._list_objects.demos, evidence.subject)
        return self._listed(inputs, evidence, demos, member.model)

    def _pointed_at(self, spans: Spans, dossier: Dossier) -> Answer:
        possible = labels_in(spans, dossier)
        sure = [label for label in possible if possible[label] >= hp.LEAST_ANSWER_PROBABILITY]
        sure = sure[: self._relation.most_answers]
        considered = list(possible)[: len(sure) + hp.MOST_RUNNERS_UP]
        entities = self._linked([Entity(dossier.full_name(label)) for label in considered])
        return Answer(entities[: len(sure)], wordings=sure, spans=spans, runners_up=entities[len(sure) :])

    def _listed(self, inputs: Fields, evidence: Evidence, demos: list[Fields], model: str) -> Answer:
        reply = self._list(inputs, evidence, demos, model)
        if reply.status == "unparsed":
            reply = self._list({**inputs, "question": f"{inputs['question']} {REMINDER}"}, evidence, demos, model)
        labels = reply.objects[: self._relation.most_answers]
        names = map(evidence.dossier.full_name, labels) if evidence.dossier else labels
        entities = self._linked([Entity(name) for name in names])
        return Answer(entities, reply.status, reply.probabilities, reply.empty_probability, labels)

    def _list(self, inputs: Fields, evidence: Evidence, demos: list[Fields], model: str) -> dspy.Prediction:
        most = self._relation.most_answers
        with dspy.context(adapter=_LIST_ADAPTER):
            return self._list_objects(
                **inputs,
                **inputs_for(self._list_objects, evidence.added_inputs),
                demos=demos,
                lm=model_of(self._list_objects, self._resources.sources.lms.get(model)),
                config={
                    "max_tokens": 16 + hp.TOKENS_PER_OBJECT * most,
                    "logprobs": hp.TOP_LOGPROBS,
                    "list_limit": most,
                },
            )

    def _probability_of_yes(self, question: str, evidence: Evidence, demos: list[Fields], model: str) -> float | None:
        with dspy.context(adapter=_YES_OR_NO_ADAPTER):
            reply = self._yes_or_no(
                question=question,
                **inputs_for(self._yes_or_no, evidence.added_inputs),
                demos=demos,
                lm=model_of(self._yes_or_no, self._resources.sources.lms.get(model)),
                config={"max_tokens": 2, "logprobs": hp.TOP_LOGPROBS},
            )
        return reply.probability

    def _recorded_answer(self, member: Member, subject: Entity) -> Answer | None:
        recording = self._resources.sources.recordings.get(member.model)
        if recording is None:
            raise InputError(
                f"the program was tuned on the recorded answers {member.model!r}; pass them with --answers"
            )
        recorded = recording.find(subject, self._relation.name)
        if recorded is None or not recorded.entities:
            return recorded
        entities = recorded.entities
        listed = read_labels([entity.label for entity in entities], self._relation)
        ids = {entity.label: entity.id for entity in entities if meaning(entity.label) == "object"}
        linked = self._linked([Entity(label, ids.get(label, "")) for label in listed.labels])
        return Answer(linked, listed.status, wordings=listed.labels)

    def _linked(self, entities: list[Entity]) -> list[Entity]:
        if self._relation.is_literal:
            return [Entity(entity.label, entity.label) for entity in entities]
        return [self._resources.linker.link(*entity) for entity in entities]

    def _demos(
        self, predictor: dspy.Predict, subject: Entity, kind: Callable[[ExampleDemos], list[Demo]]
    ) -> list[Fields]:
        """The program's own examples, then what DSPy's optimizers left on the predictor."""
        demos = kind(self._resources.demos)
        if not predictor.demos:
            return about_others(demos, subject)
        labelled = kind(ExampleDemos(self._relation, labelled_rows(predictor.demos, self._relation)))
        return about_others(demos + labelled, subject) + traced_calls(predictor.demos, subject)


def _attempt(evidence: Evidence, calls: Iterable[Callable[[], None]]) -> None:
    evidence.errors += [outcome for outcome in concurrently(calls) if isinstance(outcome, LMError)]
