"""What a question needs to know of entities: their names, whether a name is theirs alone, and their classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from ..forms.ast import Edge
from ..forms.ids import entity_name, schema_words
from .base import Graph, Row
from .names import best_text, names_in, tidy
from .neighbours import Neighbours, flipped
from .terms import XSD, Term, is_in_language, is_iri, is_literal, read_literal, write_literal
from .vocabulary import (
    NAMES,
    PLACEHOLDERS,
    SUBCLASS,
    TYPE,
    WIKIDATA_SUBCLASS,
    WIKIDATA_TYPE,
    is_plumbing,
    is_schema_class,
)

_DEEPEST_HIERARCHY = 4
"""Steps up or down the class hierarchy. Wikidata's has no useful end."""
_MOST_NAMESPACES = 20
_LOCAL_NAME = re.compile(r"[^/#:]*>$")
_WEB_FILE = re.compile(r"\.(png|jpe?g|gif|svg|webp|tiff?|pdf|html?)(\?.*)?>$|^<\w+://[^/]*/?>$", re.IGNORECASE)


class Entities:
    """Answers from `triples` where those are the whole graph, and otherwise by asking it."""

    def __init__(self, graph: Graph, neighbours: Neighbours, triples: Sequence[Row], relations: Collection[Term]):
        is_wikidata = WIKIDATA_TYPE in relations
        self.type_edge = Edge(WIKIDATA_TYPE if is_wikidata else TYPE)
        self._subclass_edge = Edge(WIKIDATA_SUBCLASS if is_wikidata else SUBCLASS)
        self._graph = graph
        self._neighbours = neighbours
        self._relations = relations
        self._name_relations = [relation for relation in NAMES if relation in relations]
        self._nodes = {term for subject, _, value in triples for term in (subject, value) if is_iri(term)}
        self._labels: defaultdict[Term, list[tuple[Term, Term]]] = defaultdict(list)
        for subject, relation, value in triples:
            if relation in self._name_relations and is_literal(value) and self.is_readable(value):
                self._labels[subject].append((relation, value))
        self._best: dict[Term, str] = {}
        self._is_unique: dict[Term, bool] = {}
        self._related: dict[tuple[Term, Edge], frozenset[Term]] = {}

    def is_readable(self, literal: Term) -> bool:
        tag = read_literal(literal).language
        return not tag or is_in_language(tag, self._graph.language)

    def labels(self, nodes: Collection[Term]) -> dict[Term, str]:
        """Each node's label, which may be empty."""
        missing = [node for node in nodes if node not in self._best]
        if self._neighbours.is_whole:
            found = {node: best_text(self._labels.get(node, ()), NAMES, self._graph.language) for node in missing}
        else:
            found = names_in(self._graph, missing)
        self._best.update({node: found.get(node, "") for node in missing})
        return {node: self._best[node] for node in nodes}

    def names(self, nodes: Collection[Term]) -> dict[Term, str]:
        """Each entity's label, or else the name in its IRI, which may be empty too."""
        names = {node: label or _name_in_iri(node) for node, label in self.labels(nodes).items()}
        return {node: "" if name in PLACEHOLDERS else name for node, name in names.items()}

    def class_name(self, id: Term) -> str:
        label = self.labels((id,))[id]
        return label if self.type_edge.id == WIKIDATA_TYPE else as_common_words(label or schema_words(id))

    def is_unique(self, node: Term) -> bool:
        """Whether an entity has a name, and no other entity has it too."""
        if node not in self._is_unique:
            name = self.names((node,))[node]
            self._is_unique[node] = bool(name) and not set(self._called(name, node)) - {node}
        return self._is_unique[node]

    def classes(self, nodes: Collection[Term]) -> dict[Term, list[Term]]:
        """Each node's classes, without the plumbing."""
        types = self._neighbours.follow(nodes, self.type_edge)
        return {node: [id for id in ids if is_iri(id) and not is_plumbing(id)] for node, ids in types.items()}

    def plumbing(self, nodes: Collection[Term]) -> set[Term]:
        """Those that are only parts of an ontology. A species that is also a class is not."""
        types = self._neighbours.follow(nodes, Edge(TYPE)) if TYPE in self._relations else {}
        return {node for node, ids in types.items() if any(map(is_schema_class, ids)) and all(map(is_plumbing, ids))}

    def superclasses(self, id: Term) -> frozenset[Term]:
        return self._closure(id, self._subclass_edge)

    def subclasses(self, id: Term) -> frozenset[Term]:
        return self._closure(id, flipped(self._subclass_edge))

    def _closure(self, id: Term, edge: Edge) -> frozenset[Term]:
        if edge.id not in self._relations:
            return frozenset()
        if (id, edge) not in self._related:
            found: set[Term] = set()
            level = {id}
            for _ in range(_DEEPEST_HIERARCHY):
                level = set().union(*self._neighbours.follow(level, edge).values()) - found
                found |= level
            self._related[id, edge] = frozenset(found - {id})
        return self._related[id, edge]

    def _called(self, name: str, node: Term) -> Iterator[Term]:
        """Some of the entities with this name. Where the graph is not read whole, only likely spellings are tried."""
        if self._neighbours.is_whole:
            yield from self._by_name[name.casefold()]
            return
        texts = sorted({name, name.lower(), name.capitalize(), name.title(), name.upper()})
        literals = [write_literal(text, language=tag) for text in texts for tag in self._tags]
        # Some servers tell this from the plain string.
        literals.append(write_literal(name, XSD + "string"))
        patterns = [f"{{ ?s {relation} {literal} }}" for relation in self._name_relations for literal in literals]
        # Its own label may have spaces or escapes that its name has not.
        for relation in self._name_relations:
            own = (text for text in self._neighbours.of(node, Edge(relation)) if is_literal(text))
            patterns += [f"{{ ?s {relation} {text} }}" for text in own if tidy(read_literal(text).text) == name]
        if not self._best[node]:
            local = node.removeprefix(_LOCAL_NAME.sub("", node))
            for twin in (start + local for start in self._namespaces if start + local != node):
                patterns.append(f"{{ VALUES ?s {{ {twin} }} FILTER(EXISTS {{ ?s ?p ?o }} || EXISTS {{ ?o ?p ?s }}) }}")
        if patterns:
            yield from (row[0] for row in self._graph.select(f"SELECT DISTINCT ?s {{ {' UNION '.join(patterns)} }}", 2))

    @cached_property
    def _by_name(self) -> dict[str, list[Term]]:
        called = defaultdict(list)
        for node in (self._nodes | self._labels.keys()).difference(self._relations):
            texts = [tidy(read_literal(text).text) for _, text in self._labels.get(node, ())]
            for text in filter(None, texts) if any(texts) else [_name_in_iri(node)]:
                called[text.casefold()].append(node)
        return defaultdict(list, called)

    @cached_property
    def _tags(self) -> list[str]:
        seen = {read_literal(text).language for labels in self._labels.values() for _, text in labels}
        return sorted(seen | {"", self._graph.language})

    @cached_property
    def _namespaces(self) -> list[str]:
        counts = Counter(_LOCAL_NAME.sub("", node) for node in self._nodes)
        return sorted(counts, key=lambda start: (-counts[start], start))[:_MOST_NAMESPACES]


def as_common_words(name: str) -> str:
    """ "Product Category" as "product category". Acronyms keep their capitals."""
    return " ".join(word.lower() if word.istitle() else word for word in name.split())


def _name_in_iri(node: Term) -> str:
    return entity_name(node) if is_iri(node) and not _WEB_FILE.search(node) else ""
