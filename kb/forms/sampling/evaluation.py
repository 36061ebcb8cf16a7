"""The members of a set, found by walking the graph.

Building and checking one form takes many sets that overlap. Walking remembers each step, where queries would not.
"""

import operator
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from ...graph.neighbours import TooMany, flipped
from ...graph.schema import Schema
from ...graph.terms import Term, is_iri, is_literal, ordered_value, read_literal
from ..ast import And, Anything, Compare, Edge, Extreme, Join, Named, Node, Not, Or, Path, Value, Year
from ..sparql.sets import conjuncts
from . import reasons
from .reasons import Rejected
from .trees import class_of, term_of

LARGEST_SET = 1_500
LARGEST_SET_ASKED_FOR = 200
"""Members of any set in a form. The second holds where the graph is not read whole, and each member has a cost."""
_MOST_REMEMBERED = 5_000
_TESTS = {"eq": operator.eq, "lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}

Members = frozenset[Term]


class Evaluator:
    """Raises `TooMany` for a set that is too large, and `Rejected` for one whose members are in doubt."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._entities = schema.entities
        self._largest = LARGEST_SET if schema.neighbours.is_whole else LARGEST_SET_ASKED_FOR
        self._members: dict[Node, Members] = {}
        self._values: dict[tuple[Members, Path], dict[Term, Term]] = {}

    def members(self, node: Node) -> Members:
        members = self._members.get(node)
        if members is None:
            members = self._find(node)
            if len(members) > self._largest:
                raise TooMany
            if not all(is_iri(term) or is_literal(term) for term in members):
                raise Rejected(reasons.BLANK)
            if len(self._members) > _MOST_REMEMBERED:
                self._members.clear()
                self._values.clear()
            self._members[node] = members
        return members

    def follow(self, nodes: Collection[Term], edge: Edge) -> Mapping[Term, Sequence[Term]]:
        ends = self._schema.neighbours.follow(nodes, edge)
        relation = self._schema.relations.get(edge.id)
        # A reader of "Who is married to Ann?" counts both directions, and the query only one.
        if relation and relation.symmetric and ends != self._schema.neighbours.follow(nodes, flipped(edge)):
            raise Rejected(reasons.ONE_SIDED)
        return ends

    def reach(self, nodes: Collection[Term], edge: Edge) -> Members:
        return frozenset().union(*self.follow(nodes, edge).values())

    def values(self, nodes: Members, path: Path) -> dict[Term, Term]:
        """The one number or date of each node that has any. All are of one kind, and so can be compared."""
        if (nodes, path) not in self._values:
            reached = {node: node for node in nodes}
            for edge in path:
                ends = self.follow(set(reached.values()), edge)
                if any(len(terms) > 1 for terms in ends.values()):
                    raise Rejected(reasons.UNFIT_VALUE)
                reached = {node: ends[at][0] for node, at in reached.items() if ends[at]}
            kinds = {_kind(term) for term in set(reached.values())}
            if len(kinds) > 1 or "" in kinds:
                raise Rejected(reasons.UNFIT_VALUE)
            self._values[nodes, path] = reached
        return self._values[nodes, path]

    def ranking(self, node: Extreme) -> list[tuple[Any, Term]]:
        """Each member that has a score, after that score, the best first."""
        members = self.members(node.of)
        if node.counted is None:
            scores = [(ordered_value(value), member) for member, value in self.values(members, node.path).items()]
        else:
            ends = self.follow(members, node.path[0])
            counted = self._among(frozenset().union(*ends.values()), node.counted)
            counts = ((len(counted.intersection(terms)), member) for member, terms in ends.items())
            scores = [score for score in counts if score[0]]
        return sorted(scores, reverse=node.operator == "ARGMAX")

    def _find(self, node: Node) -> Members:
        if id := class_of(node):
            return self._instances(id)
        match node:
            case Named() | Value():
                return frozenset((term_of(node),))
            case Join(path, target):
                return self.reach(self.members(target), flipped(path[0]))
            case Or(left, right):
                return self.members(left) | self.members(right)
            case And():
                return self._intersection(conjuncts(node))
            case Extreme():
                return frozenset(member for _, member in self.ranking(node)[: node.limit])
            case Compare(path=path) | Year(path=path):
                return self._among(frozenset(self._schema.neighbours.starts(path[0])), node)
        raise TooMany

    def _intersection(self, operands: list[Node]) -> Members:
        """Lists the first operand that is small enough, and tests its members against the others."""
        for start in sorted(operands, key=lambda operand: (not isinstance(operand, Named), bool(class_of(operand)))):
            try:
                members = self.members(start)
            except TooMany:
                continue
            for operand in operands:
                if operand is not start:
                    members = self._among(members, operand)
            return members
        raise TooMany

    def _among(self, nodes: Members, condition: Node) -> Members:
        if id := class_of(condition):
            return self._in_class(nodes, id)
        match condition:
            case Anything():
                return nodes
            case Not(of):
                return nodes - self._among(nodes, of)
            case Join(path, target):
                ends = self.follow(nodes, path[0])
                targets = self.members(target)
                return frozenset(node for node, terms in ends.items() if not targets.isdisjoint(terms))
            case Compare(name, path, Value(text=text)):
                values = self.values(nodes, path)
                passing = {term for term in set(values.values()) if _compare(name, term, Decimal(text))}
                return frozenset(node for node, value in values.items() if value in passing)
            case Year(name, path, year):
                values = self.values(nodes, path)
                return frozenset(node for node, value in values.items() if _TESTS[name](_year(value), int(year.text)))
        return nodes & self.members(condition)

    def _instances(self, id: Term) -> Members:
        edge = flipped(self._entities.type_edge)
        members = self.reach((id,), edge)
        if not self.reach(self._entities.subclasses(id), edge) <= members:
            raise Rejected(reasons.SUBCLASS)
        return members

    def _in_class(self, nodes: Members, id: Term) -> Members:
        types = self._schema.neighbours.follow(nodes, self._entities.type_edge)
        members = frozenset(node for node, ids in types.items() if id in ids)
        # A reader of "Which employees ...?" counts the managers too, and the query does not.
        others = {other for node in nodes - members for other in types[node]}
        if any(id in self._entities.superclasses(other) for other in sorted(others)):
            raise Rejected(reasons.SUBCLASS)
        return members


def _kind(term: Term) -> str:
    """The same for values that SPARQL can put in order, and nothing for the rest."""
    value = ordered_value(term)
    if isinstance(value, datetime):
        return f"{read_literal(term).datatype}, {'local' if value.tzinfo is None else 'zoned'}"
    return "" if value is None else "number"


def _compare(name: str, term: Term, bound: Decimal) -> bool:
    value = ordered_value(term)
    if not isinstance(value, Decimal):
        raise Rejected(reasons.UNFIT_VALUE)
    # The float 0.1 equals the bound 0.1 in some engines, and exceeds it in others.
    if value == bound and read_literal(term).datatype in ("float", "double") and Decimal(float(bound)) != bound:
        raise Rejected(reasons.INEXACT)
    return _TESTS[name](value, bound)


def _year(term: Term) -> int:
    value = ordered_value(term)
    if not isinstance(value, datetime):
        raise Rejected(reasons.UNFIT_VALUE)
    return value.year
