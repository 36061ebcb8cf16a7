"""Whether a form is worth asking: its answer is a short list, nothing in it is idle, and there is no tie."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ...graph.base import Graph
from ...graph.neighbours import TooMany
from ..ast import Aggregate, And, Ask, Count, Extreme, Join, Node, Not, Or
from ..sparql import to_sparql
from ..sparql.sets import conjuncts
from . import reasons
from .evaluation import Evaluator, Members
from .options import Mix
from .reasons import Rejected
from .trees import all_of, class_of, relations_in
from .value_shapes import FEWEST_RANKED


class Checker:
    def __init__(self, graph: Graph, evaluator: Evaluator, mix: Mix) -> None:
        self._graph = graph
        self._evaluator = evaluator
        self._mix = mix

    def members(self, root: Node) -> Members:
        """The answer, or the set that it is computed from. Raises `Rejected` if there is no such set to ask about."""
        if sum(1 for _ in relations_in(root)) > self._mix.max_hops:
            raise Rejected(reasons.TOO_LONG)
        if isinstance(root, Extreme):
            self._check_ranking(root)
        is_computed = isinstance(root, Ask | Count | Aggregate)
        members = self._evaluator.members(root.of if isinstance(root, Ask | Count | Aggregate) else root)
        if not members and not isinstance(root, Ask):
            raise Rejected(reasons.EMPTY)
        if len(members) > self._mix.max_answers and not is_computed:
            raise Rejected(reasons.HUGE)
        return members

    def check_constraints(self, root: Node) -> None:
        """Leaving out any constraint, or either branch of an OR, must change the answer. A class may be idle."""
        if isinstance(root, Ask):
            return
        node = root.of if isinstance(root, Count | Aggregate | Extreme) else root
        members = self._evaluator.members(node)
        for variant in _variants(node):
            if self._has_only(variant, members):
                raise Rejected(reasons.IDLE_CONSTRAINT)
            if isinstance(root, Extreme) and self._wins_anyway(root, variant):
                raise Rejected(reasons.IDLE_CONSTRAINT)

    def _check_ranking(self, node: Extreme) -> None:
        scores = [score for score, _ in self._evaluator.ranking(node)]
        if len(scores) < max(FEWEST_RANKED, node.limit + 1):
            raise Rejected(reasons.NO_PATTERN)
        if any(first == second for first, second in pairwise(scores[: node.limit + 1])):
            raise Rejected(reasons.TIE)

    def _has_only(self, variant: Node, members: Members) -> bool:
        try:
            return self._evaluator.members(variant) == members
        except TooMany, Rejected:
            # One row more than the answer has is enough to tell.
            return len(self._graph.select(to_sparql(variant), len(members) + 1)) == len(members)

    def _wins_anyway(self, node: Extreme, wider: Node) -> bool:
        """Among more than can be listed, the same winners are taken to be too unlikely to pay for the query."""
        try:
            return self._evaluator.members(replace(node, of=wider)) == self._evaluator.members(node)
        except TooMany, Rejected:
            return False


def _variants(node: Node) -> Iterator[Node]:
    """The set without one of its constraints, or with one branch of its OR."""
    operands = conjuncts(node)
    for index, operand in enumerate(operands):
        before = operands[:index]
        after = operands[index + 1 :]
        if isinstance(operand, Join) and isinstance(operand.target, Or):
            for branch in (operand.target.left, operand.target.right):
                yield all_of([*before, Join(operand.path, branch), *after])
        if isinstance(node, And) and not class_of(operand):
            rest = before + after
            if not isinstance(rest[0], Not):
                yield all_of(rest)
