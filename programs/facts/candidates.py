"""Members' answers for some rows of one relation, merged into candidates and laid out as arrays."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...data.facts.relations import Relation
from ...kb.labels import fold, label_key, within
from ...kb.linking import Entity, other_spelling
from ...signatures.replies import Status
from .priors import RelationStats

Probing = Literal["none", "probe", "gate", "both"]
_RESEMBLING_CANDIDATES = 4


@dataclass(frozen=True, slots=True)
class Answer:
    """What one member said about one subject."""

    entities: Sequence[Entity] = ()
    status: Status = "whole"
    probabilities: Sequence[float | None] = ()
    empty_chance: float | None = None


@dataclass(slots=True)
class Evidence:
    """Everything heard about one subject. An answer is None where the member was not asked or its call failed."""

    subject: Entity
    answers: list[Answer | None]
    probes: dict[str, float] = field(default_factory=dict)
    """The chance of "yes", by the candidate's key."""
    gate: float | None = None


class CandidateMatrix:
    """Arrays by candidate (C), row (R) and member (M). A row's candidates are adjacent, commonest first."""

    def __init__(self, relation: Relation, knowledge: RelationStats, rows: Sequence[Evidence]) -> None:
        self.relation, self.knowledge, self.rows = relation, knowledge, rows
        self.candidates: list[Entity] = []
        members = len(rows[0].answers)
        row_of, mentions, traits, probes, company = [], [], [], [], []
        for at, row in enumerate(rows):
            named, resembling = _merged(row.answers, relation), knowledge.by_resemblance(row.subject)
            mirrored = knowledge.naming(row.subject) if relation.symmetric else []
            guesses = sorted(resembling, key=lambda entity: -resembling[entity])[:_RESEMBLING_CANDIDATES]
            unasked = {label_key(entity.label): entity for entity in (*guesses, *mirrored, *knowledge.likely)}
            keys = {key for entity in named for key in (entity.key, label_key(entity.label))}
            pool = [*named, *(entity for key, entity in unasked.items() if not keys & {key, entity.key})]
            subject_words = set(fold(row.subject.label).split())
            for entity in sorted(pool, key=lambda entity: (-knowledge.share(entity), entity)):
                for member, rank, chance in named.get(entity, ()):
                    mentions.append((len(row_of), member, rank, np.nan if chance is None else chance))
                words = set(fold(entity.label).split())
                is_mirrored = any(other.key in (entity.key, label_key(entity.label)) for other in mirrored)
                traits.append(
                    (
                        label_key(entity.label) in unasked,
                        knowledge.share(entity),
                        resembling.get(entity, 0.0),
                        is_mirrored,
                        relation.symmetric and not is_mirrored and knowledge.is_subject(entity),
                        bool(entity.id),
                        words == subject_words,
                        len(words & subject_words) / (len(words) or 1),
                        not words.isdisjoint(relation.object_types),
                        1 / (len(words) or 1),
                    )
                )
                company.append([knowledge.follows_from(entity, a.entities) if a else 0.0 for a in row.answers])
                probes.append(row.probes.get(entity.key, np.nan))
                row_of.append(at)
                self.candidates.append(entity)

        self.row_of = np.array(row_of, dtype=int)
        self.starts = np.searchsorted(self.row_of, np.arange(len(rows) + 1))
        """Row r has the candidates from starts[r] up to starts[r + 1]."""
        names = (
            "from_prior",
            "share",
            "resemblance",
            "mirrored",
            "denied",
            "linked",
            "is_subject",
            "overlap",
            "typed",
            "short",
        )
        self.traits = dict(zip(names, np.array(traits, dtype=float).reshape(-1, len(names)).T, strict=True))
        self.company = np.array(company).reshape(len(row_of), members)
        self.probes = np.array(probes, dtype=float)
        self.gates = np.array([np.nan if row.gate is None else row.gate for row in rows])

        self.rank, self.chance = np.full((2, len(row_of), members), np.nan)
        for candidate, member, rank, chance in mentions:
            self.rank[candidate, member], self.chance[candidate, member] = rank, chance
        self.voted = ~np.isnan(self.rank)

        answers = [answer for row in rows for answer in row.answers]
        shape = (len(rows), members)
        self.whole = np.array([bool(a and a.status == "whole") for a in answers], bool).reshape(shape)
        self.abstained = np.array([bool(a and a.status == "abstained") for a in answers], bool).reshape(shape)
        self.length = np.array([len(a.entities) if a else 0 for a in answers]).reshape(shape)
        self.empty_chance = np.array([a.empty_chance if a else None for a in answers], dtype=float).reshape(shape)
        self.heard = self.voted | self.whole[self.row_of]
        """C by M: whether the member spoke for or against the candidate."""

    def per_row(self, values: np.ndarray) -> np.ndarray:
        """Sums of a value over each row's candidates."""
        return np.bincount(self.row_of, values, len(self.rows))

    def passing(self, probing: Probing) -> np.ndarray:
        """The candidates that no probe or gate in use speaks against."""
        passing = np.ones(len(self.candidates), dtype=bool)
        if probing in ("probe", "both"):
            passing &= ~(self.probes < 0.5)
        if probing in ("gate", "both"):
            passing &= ~(self.gates[self.row_of] > 0.5)
        return passing


_Mention = tuple[int, int, float | None]


def _merged(answers: Sequence[Answer | None], relation: Relation) -> dict[Entity, list[_Mention]]:
    """Each distinct object, with the member, rank and token probability of its mentions."""
    mentions = [
        (entity, (member, rank, answer.probabilities[rank] if answer.probabilities else None))
        for member, answer in enumerate(answers)
        if answer
        for rank, entity in enumerate(answer.entities)
    ]
    if relation.is_number:
        return _clustered(mentions, relation.tolerance)
    # Linked spellings go first so that others can join them, and "Najaf Governorate" before the ambiguous "Najaf".
    types = relation.object_types
    standing: dict[str, Entity] = {}
    same = {}
    distinct = {entity for entity, _ in mentions}
    for entity in sorted(
        distinct, key=lambda e: (not e.id, set(fold(e.label).split()).isdisjoint(types), len(e.label), e)
    ):
        twin = other_spelling(entity.label, standing, types, shorten=not entity.id)
        namesake = twin and entity.id and label_key(twin.label) == label_key(entity.label)
        same[entity] = twin if twin and not namesake else entity
        standing.setdefault(label_key(entity.label), same[entity])
    groups: dict[str, tuple[Entity, dict[int, _Mention]]] = {}
    for entity, mention in mentions:
        groups.setdefault(same[entity].key, (same[entity], {}))[1].setdefault(mention[0], mention)
    return {entity: list(by_member.values()) for entity, by_member in groups.values()}


def _clustered(mentions: list[tuple[Entity, _Mention]], tolerance: float) -> dict[Entity, list[_Mention]]:
    """Numbers within the tolerance of one another, densest cluster first, each named by its median."""
    clusters = {}
    while mentions:
        values = [float(entity.label) for entity, _ in mentions]
        middle = statistics.median(values)
        centre = max(values, key=lambda v: (sum(within(other, v, tolerance) for other in values), -abs(v - middle)))
        near = [at for at, value in enumerate(values) if within(value, centre, tolerance)]
        median = sorted(near, key=values.__getitem__)[(len(near) - 1) // 2]
        clusters[mentions[median][0]] = [mentions[at][1] for at in near]
        mentions = [mention for at, mention in enumerate(mentions) if at not in near]
    return clusters
