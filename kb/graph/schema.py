"""A graph's classes and relations, as its data shows them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..forms.ast import Edge
from ..verbalize.lexicon.entries import VALUE_TYPES, Entry, Several
from .entities import Entities
from .neighbours import Neighbours
from .terms import Fact, Term, is_literal, read_literal

NEARLY_ALL = 0.95
"""The share of a relation's subjects or objects that must be of a class for the lexicon to say that they are."""
SEVERAL = 1.25
"""The mean number at one end, for one at the other, from which questions use the plural."""
MOSTLY = 0.5
"""The share of facts that must be mirrored for a relation to count as symmetric, or as another's inverse."""
KEY = 0.9
FEWEST_KEYS = 10
"""A relation is a key if it has this many distinct texts per fact, and more than so many facts to tell by."""


@dataclass(frozen=True)
class Relation:
    """A relation that questions may use.

    Args:
        name: Its label, or the words in its IRI.
        count: Its triples. An endpoint that cannot count them in time gives those that were seen.
        facts: All of them or a sample, sorted, without blank nodes.
        kind: What most objects are: entity, text, number, date, period or boolean.
        domain: For each class, the share of the subjects in it.
        range: The same for the objects.
        mirrors: For each relation, itself included, the share of these facts that it states backwards.
    """

    id: Term
    name: str
    description: str
    count: int
    facts: Sequence[Fact]
    kind: str
    domain: Mapping[Term, float]
    range: Mapping[Term, float]
    mirrors: Mapping[Term, float]

    @property
    def symmetric(self) -> bool:
        return self.mirrors.get(self.id, 0) >= MOSTLY

    @property
    def several(self) -> Several:
        """At which end there tend to be several for one at the other."""
        has_several_objects = len(self.facts) > SEVERAL * len({fact[0] for fact in self.facts})
        if len(self.facts) > SEVERAL * len({fact[1] for fact in self.facts}):
            return "both" if has_several_objects else "subjects"
        return "objects" if has_several_objects else "neither"

    @cached_property
    def is_key(self) -> bool:
        """Whether its objects are texts that nearly all belong to one subject each, as ids and addresses do."""
        return self.kind == "text" and len({value for _, value in self.facts}) > KEY * len(self.facts) > FEWEST_KEYS

    @cached_property
    def unclear_texts(self) -> frozenset[str]:
        """In lower case, the texts that a reader would find in other objects too: in another case, or in a list."""
        texts = {read_literal(value).text for _, value in self.facts if is_literal(value)}
        items = (item for text in texts for item in {text.casefold(), *text.casefold().split(", ")})
        return frozenset(item for item, count in Counter(items).items() if count > 1)


@dataclass(frozen=True)
class Schema:
    """`classes` holds how many members of each were seen. `neighbours` and `entities` need the graph to be open."""

    relations: Mapping[Term, Relation]
    classes: Mapping[Term, int]
    class_names: Mapping[Term, str]
    labelled_classes: frozenset[Term]
    triples: int
    neighbours: Neighbours
    entities: Entities

    def entries(self) -> dict[str, Entry]:
        """Hints for the lexicon, by IRI. None has a sentence."""
        entries = {id: Entry(noun=self.class_names[id], source="rule") for id in sorted(self.labelled_classes)}
        for id, relation in self.relations.items():
            value_type = "date" if relation.kind == "period" else relation.kind
            entries[id] = Entry(
                label=relation.name,
                description=relation.description,
                subject_type=self._noun(relation.domain),
                object_type=self._noun(relation.range) if relation.kind == "entity" else value_type,
                symmetric=relation.symmetric,
                several=relation.several,
                source="rule",
            )
        return entries

    @cached_property
    def families(self) -> dict[Term, Term]:
        """For each relation, the first of those that mirror it, that it mirrors, and so on."""
        members = {id: {id} for id in self.relations}
        for id, relation in self.relations.items():
            for other, share in relation.mirrors.items():
                if share >= MOSTLY and other in members:
                    joined = members[id] | members[other]
                    members.update(dict.fromkeys(joined, joined))
        return {id: min(family) for id, family in members.items()}

    def usual_edge(self, edge: Edge) -> Edge:
        """The same for edges that mean the same: a symmetric one both ways, or one and its inverse reversed."""
        relation = self.relations.get(edge.id)
        if relation is None:
            return edge
        if relation.symmetric:
            return Edge(edge.id)
        for other, share in sorted(relation.mirrors.items()):
            back = self.relations[other].mirrors.get(edge.id, 0) if other in self.relations else 0
            if other < edge.id and min(share, back) >= MOSTLY:
                return Edge(other, not edge.reverse)
        return edge

    def _noun(self, shares: Mapping[Term, float]) -> str:
        """The narrowest class that nearly all are in."""
        ids = [id for id, share in shares.items() if share >= NEARLY_ALL and self.class_names.get(id)]
        if not ids:
            return ""
        noun = self.class_names[min(ids, key=lambda id: (self.classes[id], id))]
        # A class called Text or Date would be taken for a type of literal.
        return "" if noun.lower() in VALUE_TYPES else noun
