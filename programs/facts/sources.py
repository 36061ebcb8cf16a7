"""Where an ensemble's answers and ids come from, and what it works out once for each relation."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from ...data.documents.passages import Retriever
from ...data.facts.relations import Catalogue, Relation
from ...kb.labels import label_key
from ...kb.linking import Entity, Linker, Search, by_label
from ...lm.reader import SpanReader
from .combiner import Combiner
from .decide import Decider
from .demos import ExampleDemos
from .members import untuned_reading
from .priors import RelationStats
from .recorded import Recording
from .review import ReviewedRow
from .state import READER, EnsembleState, Reading, RelationConfig


@dataclass(frozen=True)
class Sources:
    """Models and recorded answers by name, a search to link labels with, and documents. None of this is saved."""

    lms: Mapping[str, Any] = field(default_factory=dict)
    recordings: Mapping[str, Recording] = field(default_factory=dict)
    search: Search | None = None
    documents: Retriever | None = None
    open_reader: Callable[[str], SpanReader] = SpanReader

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # A model or a search can hold a key.
        return Sources, ()


@dataclass(frozen=True)
class RelationResources:
    """One relation's configuration, with what follows from it."""

    config: RelationConfig
    sources: Sources
    own_links: Mapping[str, str]
    same_kind: Mapping[str, Entity]
    """The linked objects of all relations with this one's kind of object, by `label_key`."""
    reading: Reading
    readers: Mapping[str, SpanReader]
    """By the name that a member has for its model."""
    combiner: Combiner | None

    def review_of(self, subject: Entity) -> ReviewedRow | None:
        """A namesake with another id is not the subject."""
        namesakes = self._reviews.get(label_key(subject.label), [])
        return next((row for row in namesakes if len({row.subject.id, subject.id} - {""}) < 2), None)

    @cached_property
    def _reviews(self) -> dict[str, list[ReviewedRow]]:
        reviews = defaultdict(list)
        for row in self.config.reviewed:
            reviews[label_key(row.subject.label)].append(row)
        return reviews

    def known_objects(self, subject: Entity) -> list[Entity] | None:
        """None unless the subject is among the known facts. The user's own ids go first here too."""
        row = self.stats.known_row(subject)
        if row is None:
            return None
        return [Entity(label, self.own_links.get(label_key(label), id)) for label, id in row.objects]

    @cached_property
    def stats(self) -> RelationStats:
        return RelationStats(self.config.known)

    @cached_property
    def decider(self) -> Decider:
        return Decider(self.config, self.stats, self.combiner)

    @cached_property
    def demos(self) -> ExampleDemos:
        return ExampleDemos(self.config.relation, self.config.examples)

    @cached_property
    def linker(self) -> Linker:
        relation = self.config.relation
        objects = [entity for entity, _ in self.stats.counts.most_common()]
        if relation.symmetric:
            objects += [row.subject for row in self.config.known]
        return Linker(
            [*objects, *map(Entity, relation.choices)],
            own=self.own_links,
            elsewhere=self.same_kind,
            question=relation.question if relation.choices or self.stats.is_closed else "",
            object_types=relation.object_types,
            search=self.sources.search,
        )


class ResourceIndex:
    """Each relation's resources, by its name in any letter case."""

    def __init__(self, state: EnsembleState, sources: Sources) -> None:
        self.catalogue = Catalogue(config.relation for config in state.configs)
        own_links = {label_key(label): id for label, id in state.links.items()}
        # Georgia the country is no answer for a state, so ids pass only between relations with one kind of object.
        by_kind: dict[tuple[str, ...], list[Entity]] = defaultdict(list)
        for config in state.configs:
            by_kind[_kind_of_object(config.relation)] += _linked_objects(config)
        linked = {kind: by_label(entities) for kind, entities in by_kind.items()}
        reading = state.reading or Reading()
        readers = {READER + name: sources.open_reader(name) for name in reading.readers if sources.documents}
        configs = state.configs
        if sources.documents and not state.reading:
            configs = [untuned_reading(config, reading) for config in configs]
        self._resources = {
            config.relation.name: RelationResources(
                config, sources, own_links, linked[_kind_of_object(config.relation)], reading, readers, state.combiner
            )
            for config in configs
        }

    def __getitem__(self, relation: str) -> RelationResources:
        return self._resources[self.catalogue[relation].name]


def _kind_of_object(relation: Relation) -> tuple[str, ...]:
    return tuple(relation.object_types or [relation.name])


def _linked_objects(config: RelationConfig) -> list[Entity]:
    subjects = [row.subject for row in config.known if config.relation.symmetric]
    objects = [entity for row in config.known for entity in row.objects]
    return [entity for entity in (*subjects, *objects) if entity.id]
