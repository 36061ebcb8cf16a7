"""The objects that some rows of one relation might have, laid out as arrays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...data.facts.relations import Relation
from ...kb.labels import fold, label_key
from ...kb.linking import Entity
from .dossier import Occurrence
from .evidence import Answer, Evidence, Probing, uses_gate, uses_probes
from .merge import Mention, merged
from .priors import RelationStats
from .support import Support, occurrences_of


@dataclass(frozen=True, slots=True)
class Candidate:
    """An object that a member named, or that the training facts or the passages suggest."""

    row: int
    entity: Entity
    mentions: Sequence[Mention]
    is_suggested: bool
    """Whether it is a candidate whichever members are asked."""
    is_symmetric: bool
    """Whether a training fact holds the other way round."""
    occurrences: Sequence[Occurrence] = ()
    """Where the passages have it, the most telling place first."""


class CandidateMatrix:
    """Arrays by candidate (C), row (R) and member (M). A row's candidates are adjacent, commonest first.

    Args:
        relation: What was asked.
        stats: What the training facts say about it.
        members: The members' names.
        rows: The evidence about each subject.
    """

    def __init__(
        self, relation: Relation, stats: RelationStats, members: Sequence[str], rows: Sequence[Evidence]
    ) -> None:
        self.relation = relation
        self.stats = stats
        self.members = members
        self.rows = rows
        self.candidates = [candidate for row in range(len(rows)) for candidate in self._candidates_of(row)]
        self.row_of = np.array([candidate.row for candidate in self.candidates], dtype=int)
        self.starts = np.searchsorted(self.row_of, np.arange(len(rows) + 1))

    def span(self, row: int) -> slice:
        """Where a row's candidates are."""
        return slice(self.starts[row], self.starts[row + 1])

    def per_row(self, values: np.ndarray) -> np.ndarray:
        """R: sums of a value over each row's candidates."""
        return np.bincount(self.row_of, values, len(self.rows))

    @cached_property
    def rank(self) -> np.ndarray:
        """C by M: the place in the member's list, or NaN."""
        return self._by_mention(lambda mention: mention.rank)

    @cached_property
    def probability(self) -> np.ndarray:
        """C by M: the probability of the tokens, or NaN."""
        return self._by_mention(lambda mention: mention.probability)

    @cached_property
    def voted(self) -> np.ndarray:
        """C by M: whether the member named the candidate."""
        return ~np.isnan(self.rank)

    @cached_property
    def answered(self) -> np.ndarray:
        """C by M: whether the member spoke for or against the candidate. A cut-off list speaks against nothing."""
        return self.voted | self.whole[self.row_of]

    @cached_property
    def co_occurrence(self) -> np.ndarray:
        """C by M: how often the training facts have the candidate beside the rest of the member's list."""
        rates = [
            self.stats.co_occurrence(candidate.entity, answer.entities) if answer else 0.0
            for candidate in self.candidates
            for answer in self.rows[candidate.row].answers
        ]
        return np.array(rates).reshape(len(self.candidates), len(self.members))

    @cached_property
    def whole(self) -> np.ndarray:
        """R by M."""
        return self._by_answer(lambda answer: answer.status == "whole") == 1

    @cached_property
    def abstained(self) -> np.ndarray:
        """R by M."""
        return self._by_answer(lambda answer: answer.status == "abstained") == 1

    @cached_property
    def length(self) -> np.ndarray:
        """R by M: how many objects the member named."""
        return np.nan_to_num(self._by_answer(lambda answer: len(answer.entities)))

    @cached_property
    def empty_probability(self) -> np.ndarray:
        """R by M, or NaN."""
        return self._by_answer(lambda answer: answer.empty_probability)

    @cached_property
    def probes(self) -> np.ndarray:
        """C: the probability of "yes", or NaN."""
        return self._by_candidate(lambda candidate: self.rows[candidate.row].probes.get(candidate.entity.key, np.nan))

    @cached_property
    def gates(self) -> np.ndarray:
        """R: the probability that there is no object, or NaN."""
        return np.array([row.gate for row in self.rows], dtype=float)

    @cached_property
    def suggested(self) -> np.ndarray:
        """C."""
        return self._by_candidate(lambda candidate: candidate.is_suggested) == 1

    @cached_property
    def linked(self) -> np.ndarray:
        """C."""
        return self._by_candidate(lambda candidate: bool(candidate.entity.id)) == 1

    @cached_property
    def frequency(self) -> np.ndarray:
        """C: the share of the training subjects that have the object."""
        return self._by_candidate(lambda candidate: self.stats.share(candidate.entity))

    @cached_property
    def symmetric(self) -> np.ndarray:
        """C."""
        return self._by_candidate(lambda candidate: candidate.is_symmetric)

    @cached_property
    def is_subject(self) -> np.ndarray:
        """C: whether the label is the subject's."""
        return self._by_candidate(lambda each: fold(each.entity.label) == fold(self.rows[each.row].subject.label))

    @cached_property
    def words(self) -> np.ndarray:
        """C: how many the label has, and at least 1."""
        return self._by_candidate(lambda candidate: len(fold(candidate.entity.label).split()) or 1)

    @cached_property
    def outlier(self) -> np.ndarray:
        """C: how far a value lies outside the known ones, from 0 to 1."""
        is_ordered = self.relation.answer in ("number", "date")
        return self._by_candidate(lambda candidate: is_ordered and self.stats.outlier(candidate.entity))

    @cached_property
    def supported(self) -> np.ndarray:
        """C: whether a passage has it."""
        return self._by_candidate(lambda candidate: bool(candidate.occurrences)) == 1

    @cached_property
    def support(self) -> Support | None:
        """None without documents."""
        return Support(self.candidates, self.rows) if any(row.dossier for row in self.rows) else None

    def passing(self, probing: Probing) -> np.ndarray:
        """C: whether no probe or gate in use speaks against the candidate."""
        passing = np.ones(len(self.candidates), dtype=bool)
        if uses_probes(probing):
            passing &= ~(self.probes < 0.5)
        if uses_gate(probing):
            passing &= ~(self.gates[self.row_of] > 0.5)
        return passing

    def _candidates_of(self, row: int) -> Iterator[Candidate]:
        evidence = self.rows[row]
        named = merged(evidence.answers, self.relation)
        symmetric = self.stats.subjects_with(evidence.subject) if self.relation.symmetric else []
        usual = evidence.leads if evidence.dossier else self.stats.likely
        suggested = {label_key(entity.label): entity for entity in (*symmetric, *usual)}
        runners_up = {
            label_key(each.label): each for answer in evidence.answers if answer for each in answer.runners_up
        }
        named_keys = {key for entity in named for key in _keys(entity)}
        unnamed = [entity for entity in (runners_up | suggested).values() if named_keys.isdisjoint(_keys(entity))]
        for entity in sorted([*named, *unnamed], key=lambda entity: (-self.stats.share(entity), entity)):
            mentions = named.get(entity, ())
            occurrences = occurrences_of(entity, mentions, evidence)
            if evidence.dossier and not occurrences and not (mentions and evidence.dossier.allows_unsupported):
                continue
            yield Candidate(
                row,
                entity,
                mentions,
                is_suggested=label_key(entity.label) in suggested,
                is_symmetric=any(other.key in _keys(entity) for other in symmetric),
                occurrences=occurrences,
            )

    def _by_candidate(self, value: Callable[[Candidate], float]) -> np.ndarray:
        return np.array([value(candidate) for candidate in self.candidates], dtype=float)

    def _by_mention(self, value: Callable[[Mention], float | None]) -> np.ndarray:
        array = np.full((len(self.candidates), len(self.members)), np.nan)
        for at, candidate in enumerate(self.candidates):
            for mention in candidate.mentions:
                array[at, mention.member] = value(mention)
        return array

    def _by_answer(self, value: Callable[[Answer], float | None]) -> np.ndarray:
        return np.array([[answer and value(answer) for answer in row.answers] for row in self.rows], dtype=float)


def _keys(entity: Entity) -> tuple[str, str]:
    return entity.key, label_key(entity.label)
