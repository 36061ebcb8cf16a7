"""The pieces that shapes are built from. Each is grown from a real fact, so it has at least one member."""

import re
from collections.abc import Collection, Sequence
from random import Random

from ...graph.neighbours import TooMany, flipped
from ...graph.schema import Schema
from ...graph.spellings import SHORT_TEXT, Spellings
from ...graph.terms import Term, is_iri, is_literal, read_literal
from ...graph.vocabulary import PLACEHOLDERS
from ..ast import And, Edge, Join, Named, Node, Value
from . import reasons
from .evaluation import Evaluator
from .options import Mix
from .reasons import Rejected
from .trees import class_node

TYPICAL = 0.8
"""The share of a relation's subjects or objects that makes a class the usual word for them."""
NARROWING_CLASS = 0.3
"""How often a set is narrowed to one entity's own class, where it could also keep a class that they all have."""
PEERS_SEEN = 6
"""Candidates among which the one most like a given entity is chosen."""

# Numbers kept as text, addresses, and what needs escaping: nobody would say these in a question.
_UNSAYABLE = re.compile(r'^[\W\d_]*$|://|["\\\x00-\x1f]|^\s|\s$|\s\s')


class Builder:
    """An edge is read from a set's member outwards: `Join((edge,), e)` is the things that it leads from to `e`."""

    def __init__(self, schema: Schema, spellings: Spellings, evaluator: Evaluator, mix: Mix, rng: Random) -> None:
        self.schema = schema
        self.evaluator = evaluator
        self.mix = mix
        self.rng = rng
        self.wants_yes = True
        self._spellings = spellings

    def pick[Item](self, items: Sequence[Item]) -> Item:
        """The order of a set differs between processes, so this takes only sequences."""
        if not items:
            raise Rejected(reasons.NO_PATTERN)
        return self.rng.choice(items)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def fact(self, edge: Edge) -> tuple[Term, Term]:
        """A random start and end of an edge."""
        subject, value = self.pick(self.schema.relations[edge.id].facts)
        return (value, subject) if edge.reverse else (subject, value)

    def join(self, edge: Edge, end: Term) -> Join:
        return Join((edge,), self.end(edge, end))

    def end(self, edge: Edge, term: Term) -> Named | Value:
        """A leaf for what an edge leads to."""
        leaf = self.leaf(term)
        if isinstance(leaf, Value) and leaf.text.casefold() in self.schema.relations[edge.id].unclear_texts:
            raise Rejected(reasons.UNCLEAR_TEXT)
        return leaf

    def leaf(self, term: Term) -> Named | Value:
        if is_iri(term):
            if not self.schema.entities.names((term,))[term]:
                raise Rejected(reasons.NAMELESS)
            if not self.schema.entities.is_unique(term):
                raise Rejected(reasons.NAMESAKE)
            return Named(term, inline=True)
        if not is_literal(term):
            raise Rejected(reasons.BLANK)
        literal = read_literal(term)
        spelt = self._spellings.in_query(term)
        is_short_text = literal.kind == "text" and len(literal.text) <= SHORT_TEXT
        is_sayable = literal.text.lower() not in PLACEHOLDERS and not _UNSAYABLE.search(literal.text)
        is_fit = literal.kind == "boolean" or (is_short_text and is_sayable)
        if not spelt or not is_fit or not self.schema.entities.is_readable(term):
            raise Rejected(reasons.UNFIT_VALUE)
        return Value(spelt, literal.text, "" if spelt.endswith('"') or literal.language else literal.datatype)

    def edges_at(self, node: Term, avoid: Collection[Edge] = (), kinds: Collection[str] = ("entity",)) -> list[Edge]:
        """The edges from a node to those kinds of thing, but for any that means the same as one to avoid."""
        usual = self.schema.usual_edge
        avoided = {usual(edge) for edge in avoid}
        edges = []
        for edge in self.schema.neighbours.edges_at(node):
            relation = self.schema.relations.get(edge.id)
            if relation is None or relation.kind not in kinds or usual(edge) in avoided:
                continue
            if not (relation.symmetric and edge.reverse):
                edges.append(edge)
        return edges

    def constraint(self, node: Term, avoid: Collection[Edge] = ()) -> Join:
        """One thing that is true of a node, and may be of others."""
        edges = self.edges_at(node, avoid, ("entity", "text", "boolean"))
        edge = self.pick([edge for edge in edges if not self.schema.relations[edge.id].is_key])
        return self.join(edge, self.pick(self.schema.neighbours.of(node, edge)))

    def and_more(self, node: Join, member: Term) -> And:
        """A set, and one more thing that is true of its member. Engines start from the first, so no hub comes first."""
        more = self.constraint(member)
        if more.target == node.target:
            raise Rejected(reasons.NO_PATTERN)
        try:
            self.evaluator.members(node)
        except TooMany:
            return And(more, node)
        return And(node, more)

    def typed(self, node: Node, edge: Edge, witness: Term, *, may_narrow: bool = False) -> Node:
        """The set with a class that its member `witness` is in, if there is one. `edge` leads from its members."""
        id = self.class_for(self.evaluator.members(node), edge, witness, may_narrow=may_narrow)
        return And(self.class_node(id), node) if id else node

    def class_for(self, members: Collection[Term], edge: Edge, witness: Term, *, may_narrow: bool = False) -> Term:
        """One of the witness's classes: if possible one that all members have, and the usual word for them."""
        if not is_iri(witness):
            return ""
        entities = self.schema.entities
        own = [id for id in entities.classes((witness,))[witness] if self.schema.class_names.get(id)]
        if not own:
            return ""
        types = self.schema.neighbours.follow(members, entities.type_edge).values()
        shared = [id for id in own if all(id in ids for ids in types)]
        others = {id for ids in types for id in ids}
        narrowing = [id for id in own if id not in shared and self._is_clear_cut(id, others)]
        if narrowing and may_narrow and self.chance(NARROWING_CLASS):
            return self.pick(narrowing)
        return min(shared or narrowing, key=lambda id: self._unusualness(id, edge), default="")

    def class_node(self, id: Term) -> Node:
        return class_node(id, self.schema.entities.type_edge)

    def peer(self, term: Term, edge: Edge, unlike: Collection[Term]) -> Term:
        """Another end of the edge that is the same sort of thing: in the same class, and with like relations."""
        drawn = [self.fact(edge)[1] for _ in range(PEERS_SEEN)]
        candidates = [other for other in drawn if other not in unlike and is_iri(other) == is_iri(term)]
        if not is_iri(term):
            return self.pick(candidates)
        classes = self.schema.entities.classes([term, *candidates])
        candidates = [other for other in candidates if not classes[term] or set(classes[term]) & set(classes[other])]
        own = set(self.schema.neighbours.edges_at(term))

        def difference(other: Term) -> float:
            edges = self.schema.neighbours.edges_at(other)
            return 1 - len(own.intersection(edges)) / len(own.union(edges))

        return self.pick(sorted(candidates, key=difference)[:1])

    def owner(self, node: Term) -> tuple[Term, Edge] | None:
        """For a node that only holds another's value, as a price holds its amount: that other, and its edge here."""
        edges = self.edges_at(node)
        if len(edges) != 1 or not edges[0].reverse:
            return None
        relation = self.schema.relations[edges[0].id]
        # Such a node has the relation's name for its class. A country that only one person lives in has not.
        classes = self.schema.entities.classes((node,))[node]
        is_part = any(self.schema.class_names.get(id, "?").lower() in relation.name.lower() for id in classes)
        owners = self.schema.neighbours.of(node, edges[0])
        if len(owners) != 1 or (self.schema.entities.names((node,))[node] and not is_part):
            return None
        return owners[0], flipped(edges[0])

    def _is_clear_cut(self, id: Term, others: Collection[Term]) -> bool:
        """Whether a class leaves out no member of its own subclasses."""
        return not any(id in self.schema.entities.superclasses(other) for other in sorted(others))

    def _unusualness(self, id: Term, edge: Edge) -> tuple[float, int, Term]:
        relation = self.schema.relations[edge.id]
        share = (relation.range if edge.reverse else relation.domain).get(id, 0)
        return -min(share, TYPICAL), self.schema.classes[id], id
