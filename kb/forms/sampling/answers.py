"""Running a form's query, and spelling its answer as any engine would."""

import math
from dataclasses import dataclass
from decimal import Decimal

from ...graph.base import Graph
from ...graph.schema import Schema
from ...graph.terms import Term, is_iri, is_literal, ordered_value, read_literal
from ...graph.vocabulary import PLACEHOLDERS
from ..ast import Aggregate, Ask, Count, Extreme, Join, Node
from . import reasons
from .evaluation import Evaluator, Members
from .reasons import Rejected

LONGEST_TEXT = 100
"""Characters in an answer."""
AVERAGE_PLACES = 4
"""An average that does not end within so many decimal places has a different last digit in each engine."""
_FLOAT_STEP = 64
_FLOAT_RANGE = 2**24 // _FLOAT_STEP
"""Multiples of 1/64 that add up to less than this do so exactly in 32 bits, and so in any order."""


@dataclass(frozen=True)
class Answer:
    values: list[str]
    labels: list[str]


class Answerer:
    def __init__(self, graph: Graph, schema: Schema, evaluator: Evaluator) -> None:
        self._graph = graph
        self._entities = schema.entities
        self._evaluator = evaluator

    def answer(self, root: Node, members: Members) -> Answer:
        """From the facts already read. `members` are the answer, or the set that it is computed from."""
        match root:
            case Ask():
                return _single("true" if members else "false")
            case Count():
                return _single(str(len(members)))
            case Aggregate():
                return _single(self._aggregate(root, members))
        if all(map(is_iri, members)):
            return self._entities_in(root, members)
        if not isinstance(root, Join) or not all(map(is_literal, members)):
            raise Rejected(reasons.UNFIT_VALUE)
        texts = sorted(self._text(term, root.path[0].id) for term in members)
        if len({text.casefold() for text in texts}) < len(texts):
            raise Rejected(reasons.UNFIT_VALUE)
        return Answer(texts, list(texts))

    def confirm(self, root: Node, query: str, members: Members, answer: Answer) -> None:
        """Runs the query itself. Its result must be the answer."""
        if isinstance(root, Ask):
            agrees = self._graph.ask(query) == bool(members)
        elif isinstance(root, Count | Aggregate):
            rows = self._graph.select(query, 1)
            number = ordered_value(rows[0][0]) if rows and rows[0][0] else None
            agrees = isinstance(number, Decimal) and math.isclose(number, float(answer.values[0]), rel_tol=1e-6)
        else:
            agrees = {row[0] for row in self._graph.select(query, len(members) + 1)} == members
        if not agrees:
            raise Rejected(reasons.DISAGREED)

    def _entities_in(self, root: Node, members: Members) -> Answer:
        names = self._entities.names(members)
        if not all(names.values()):
            raise Rejected(reasons.NAMELESS)
        if self._entities.plumbing(members):
            raise Rejected(reasons.PLUMBING)
        if isinstance(root, Extreme):
            ordered = [member for _, member in self._evaluator.ranking(root)[: root.limit]]
        else:
            ordered = sorted(members, key=lambda member: (names[member], member))
        return Answer([member[1:-1] for member in ordered], [names[member] for member in ordered])

    def _text(self, term: Term, relation: Term) -> str:
        text = self._graph.spellings.lexical_form(term, relation)
        if text is None or len(text) > LONGEST_TEXT or text.strip().lower() in PLACEHOLDERS:
            raise Rejected(reasons.UNFIT_VALUE)
        if read_literal(term).kind == "other" or not self._entities.is_readable(term):
            raise Rejected(reasons.UNFIT_VALUE)
        return text

    def _aggregate(self, root: Aggregate, members: Members) -> str:
        terms = list(self._evaluator.values(members, root.path).values())
        # A total that leaves out the members without a value is not the total that was asked for.
        if len(terms) < len(members) or any(read_literal(term).kind != "number" for term in terms):
            raise Rejected(reasons.UNFIT_VALUE)
        if len(set(terms)) == 1:
            raise Rejected(reasons.NO_PATTERN)
        texts = {term: self._text(term, root.path[-1].id) for term in set(terms)}
        numbers = [Decimal(texts[term]) for term in terms]
        result = sum(numbers, Decimal(0))
        if root.operator == "AVG":
            result /= len(numbers)
            if result.scaleb(AVERAGE_PLACES) % 1:
                raise Rejected(reasons.INEXACT)
        if not any(read_literal(term).datatype in ("float", "double") for term in texts):
            return f"{result:f}"
        if sum(map(abs, numbers)) >= _FLOAT_RANGE or any(number * _FLOAT_STEP % 1 for number in [*numbers, result]):
            raise Rejected(reasons.INEXACT)
        return str(float(result))


def _single(text: str) -> Answer:
    return Answer([text], [text])
