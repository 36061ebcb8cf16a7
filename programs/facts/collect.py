"""Asking a relation's members, probes and gate about one subject."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from dspy.utils.exceptions import LMError

from ...errors import InputError
from ...kb.labels import label_key
from ...kb.linking import Entity, Linker
from ...signatures.facts import ListLayout, YesOrNoLayout
from ...signatures.replies import meaning, settle
from ..calls import Call, CompactPredict, Options, Plan, ask
from .candidates import Answer, Evidence
from .priors import Known, RelationStats
from .recorded import Sources
from .state import Member, RelationConfig

_TOKENS_PER_OBJECT = 10
_MOST_PROBES = 24
_YES_OR_NO = Options(max_tokens=2, logprobs=5)
_Demos = list[tuple[Entity, str]]


class Predictors(NamedTuple):
    list_objects: CompactPredict
    yes_or_no: CompactPredict


class EvidenceCollector:
    """Fills in one relation's `Evidence`. Each step returns the errors of the calls that failed."""

    def __init__(
        self, policy: RelationConfig, sources: Sources, links: Mapping[str, str], elsewhere: Mapping[str, Entity]
    ):
        self.policy, self._relation, self._sources = policy, policy.relation, sources
        self._links, self._elsewhere = links, elsewhere
        most = self._relation.most_answers
        self._options = Options(max_tokens=16 + _TOKENS_PER_OBJECT * most, logprobs=5, list_limit=most)

    @cached_property
    def knowledge(self) -> RelationStats:
        return RelationStats(self.policy.known)

    @cached_property
    def linker(self) -> Linker:
        relation = self._relation
        objects = [entity for entity, _ in self.knowledge.counts.most_common()]
        if relation.symmetric:
            objects += [row.subject for row in self.policy.known]
        return Linker(
            [(entity.label, entity) for entity in (*objects, *map(Entity, relation.choices))],
            own=self._links,
            elsewhere=self._elsewhere,
            closed=bool(relation.choices) or self.knowledge.is_closed,
            object_types=relation.object_types,
            search=self._sources.search,
        )

    def listen(self, predictors: Predictors, evidence: Evidence, positions: Sequence[int]) -> Plan[list[LMError]]:
        """Hear the members at these positions of the policy."""
        relation, subject = self._relation, evidence.subject
        demos = _about_others(self._list_demos, subject)
        calls: dict[int, Call] = {}
        for position in positions:
            member = self.policy.members[position]
            if member.prompt is None:
                evidence.answers[position] = self._recorded(member, subject)
                continue
            question = relation.ask(relation.prompts[member.prompt], subject.label)
            inputs = {"context": relation.context, "question": question, "numbers": relation.is_number}
            calls[position] = predictors.list_objects.call(inputs, demos, self._options, self._lm(member))
        replies = yield from ask(list(calls.values()))
        for position, reply in zip(calls, replies, strict=True):
            if not isinstance(reply, LMError):
                entities = self._linked([Entity(label) for label in reply.objects[: relation.most_answers]])
                evidence.answers[position] = Answer(entities, reply.status, reply.probabilities, reply.empty_chance)
        return [reply for reply in replies if isinstance(reply, LMError)]

    def probe(self, predictors: Predictors, evidence: Evidence) -> Plan[list[LMError]]:
        """Ask of the most-named candidates whether each is right."""
        named = Counter(entity for answer in evidence.answers if answer for entity in answer.entities)
        entities = [entity for entity, _ in named.most_common(_MOST_PROBES)]
        questions = [self._relation.probe_question(evidence.subject.label, entity.label) for entity in entities]
        replies = yield from self._yes_or_no(predictors, questions, _about_others(self._probe_demos, evidence.subject))
        for entity, reply in zip(entities, replies, strict=True):
            if not isinstance(reply, LMError) and reply.chance is not None:
                evidence.probes[entity.key] = reply.chance
        return [reply for reply in replies if isinstance(reply, LMError)]

    def gate(self, predictors: Predictors, evidence: Evidence) -> Plan[list[LMError]]:
        """Ask the question whose "yes" means that there is no object."""
        question = self._relation.ask(self._relation.gate, evidence.subject.label)
        [reply] = yield from self._yes_or_no(predictors, [question], _about_others(self._gate_demos, evidence.subject))
        if isinstance(reply, LMError):
            return [reply]
        evidence.gate = reply.chance
        return []

    def _yes_or_no(self, predictors: Predictors, questions: list[str], demos: list[str]) -> Plan[list]:
        lm = self._lm(Member(self.policy.prober))
        return ask([predictors.yes_or_no.call({"question": text}, demos, _YES_OR_NO, lm) for text in questions])

    def _lm(self, member: Member) -> object:
        return self._sources.lms.get(member.model)

    def _recorded(self, member: Member, subject: Entity) -> Answer | None:
        if member.model not in self._sources.recordings:
            raise InputError(
                f"the program was tuned on the recorded answers {member.model!r}; pass them with --answers"
            )
        entities = self._sources.recordings[member.model].find(subject, self._relation.name)
        if entities is None:
            return None
        listed = settle([entity.label for entity in entities], numbers=self._relation.is_number)
        ids = {entity.label: entity.id for entity in entities if meaning(entity.label) == "object"}
        return Answer(self._linked([Entity(label, ids.get(label, "")) for label in listed.labels]), listed.status)

    def _linked(self, entities: list[Entity]) -> list[Entity]:
        if self._relation.is_number:
            return [Entity(entity.label, entity.label) for entity in entities]
        return [self.linker.link(*entity) for entity in entities]

    @cached_property
    def _list_demos(self) -> _Demos:
        """Examples are asked with the base prompt, so that all paraphrases share one prefix."""
        relation, layout = self._relation, ListLayout()

        def shown(row: Known) -> str:
            labels = [entity.label for entity in row.objects[:25]]
            question = relation.ask(relation.question, row.subject.label)
            return layout.demonstration({"question": question, "objects": labels})

        return [(row.subject, shown(row)) for row in self.policy.examples]

    @cached_property
    def _probe_demos(self) -> _Demos:
        """True facts, alternating in no fixed rhythm with objects that belong to other examples."""
        rows, demos = self.policy.examples, []
        for at, row in enumerate(rows):
            wrong = [entity for other in rows[at:] + rows[:at] for entity in other.objects if entity not in row.objects]
            yes = bool(row.objects) and (at % 5 in (0, 2, 3) or not wrong)
            if objects := row.objects if yes else wrong:
                question = self._relation.probe_question(row.subject.label, objects[0].label)
                demos.append((row.subject, YesOrNoLayout().demonstration({"question": question, "yes": yes})))
        return demos

    @cached_property
    def _gate_demos(self) -> _Demos:
        asked = [(row, self._relation.ask(self._relation.gate, row.subject.label)) for row in self.policy.examples]
        layout = YesOrNoLayout()
        return [(row.subject, layout.demonstration({"question": text, "yes": not row.objects})) for row, text in asked]


def _about_others(demos: _Demos, subject: Entity) -> list[str]:
    """A row is never its own example."""
    key = label_key(subject.label)
    return [text for other, text in demos if label_key(other.label) != key and (not other.id or other.id != subject.id)]
