"""The loop that draws forms until there are enough, or the graph has no more to give."""

from collections import Counter
from collections.abc import Callable, Hashable
from random import Random

from ....errors import InputError, RunError
from ...graph.base import Graph, QueryTimeout
from ...graph.neighbours import TooMany
from ...graph.schema import Schema
from ..ast import Ask, Edge, Form
from ..sparql import to_sparql
from . import reasons
from .answers import Answerer
from .building import Builder
from .checks import Checker
from .evaluation import Evaluator
from .identity import answer_key, question_key
from .naming import check_for_giveaway, named_form
from .options import Mix, Sample, SampleResult
from .reasons import Rejected
from .schedule import Schedule
from .shapes import RECIPES
from .splits import with_splits
from .trees import relations_in

MOST_TIMEOUTS = 5
"""Queries that may time out with no new row between them. After that the endpoint is taken to be overloaded."""
REASONS_SHOWN = 5

Accept = Callable[[Form, list[str]], str | None]


def sample(
    graph: Graph,
    schema: Schema,
    count: int,
    seed: int = 0,
    mix: Mix | None = None,
    accept: Accept | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> SampleResult:
    """Draws forms with their answers. The same graph, seed and mix give the same rows.

    Args:
        count: How many rows are wanted.
        accept: Called last, with a form and its answers' labels. It returns None, and the form becomes a row, or a
            reason to set it aside, which completes "300 forms were set aside because ...".
        on_progress: Called after each row, with the number of rows so far.
    """
    if count < 1:
        raise InputError("the count must be 1 or more")
    mix = mix or Mix()
    rng = Random(seed)
    weights = {name: weight for name, weight in mix.shares.items() if RECIPES[name].hops <= mix.max_hops}
    edges = {name: RECIPES[name].edges(schema) for name in weights}
    schedule = Schedule(weights, edges, rng)
    drawer = _Drawer(graph, schema, mix, rng, accept)
    rows: list[Sample] = []
    rejected: Counter[str] = Counter()
    while len(rows) < count and (turn := schedule.next()):
        try:
            row = drawer.draw(*turn)
        except Rejected as rejection:
            rejected[rejection.reason] += 1
            schedule.failed(*turn)
            continue
        rows.append(row)
        schedule.succeeded(*turn, relations_in(row.form.root))
        if on_progress:
            on_progress(len(rows))

    shortfall = []
    if len(rows) < count:
        unfit = [name for name in mix.shares if not edges.get(name)]
        shortfall = _explain(len(rows), count, schema, unfit, rejected)
    return SampleResult(with_splits(rows, schema, Random(seed)), shortfall, dict(rejected.most_common()))


class _Drawer:
    def __init__(self, graph: Graph, schema: Schema, mix: Mix, rng: Random, accept: Accept | None) -> None:
        evaluator = Evaluator(schema)
        self._schema = schema
        self._builder = Builder(schema, graph.spellings, evaluator, mix, rng)
        self._checker = Checker(graph, evaluator, mix)
        self._answerer = Answerer(graph, schema, evaluator)
        self._accept = accept
        self._asked: set[Hashable] = set()
        self._refused: dict[Hashable, str] = {}
        self._timeouts = 0

    def draw(self, shape: str, edge: Edge) -> Sample:
        try:
            row = self._draw(shape, edge)
        except TooMany:
            raise Rejected(reasons.HUGE) from None
        except QueryTimeout as timeout:
            self._timeouts += 1
            if self._timeouts == MOST_TIMEOUTS:
                raise RunError(f"{timeout}, {MOST_TIMEOUTS} times with no new question between them") from None
            raise Rejected(reasons.TIMED_OUT) from None
        self._timeouts = 0
        return row

    def _draw(self, shape: str, edge: Edge) -> Sample:
        """The cheap tests come first."""
        root = RECIPES[shape].build(self._builder, edge)
        if root in self._refused:
            raise Rejected(self._refused[root])
        question = question_key(root, self._schema)
        if question in self._asked:
            raise Rejected(reasons.REPEATED)
        members = self._checker.members(root)
        outcome = answer_key(root, members, self._schema)
        if outcome in self._asked:
            raise Rejected(reasons.REPEATED)
        if isinstance(root, Ask) and bool(members) != self._builder.wants_yes:
            raise Rejected(reasons.NO_PATTERN)
        answer = self._answerer.answer(root, members)
        form = named_form(root, self._schema)
        check_for_giveaway(form, answer.labels)
        self._checker.check_constraints(root)
        query = to_sparql(root, form.names)
        self._answerer.confirm(root, query, members, answer)
        if self._accept and (reason := self._accept(form, answer.labels)):
            self._refused[root] = reason
            raise Rejected(reason)

        self._asked.update((question, outcome))
        if isinstance(root, Ask):
            self._builder.wants_yes = not members
        return Sample(form, query, answer.values, answer.labels, shape)


def _explain(found: int, count: int, schema: Schema, unfit: list[str], rejected: Counter[str]) -> list[str]:
    opening = f"The graph gave {found:,} of the {count:,} questions."
    if not schema.relations:
        return [opening, "It has no relation to ask about: only labels, ontology, blank nodes or nameless relations."]
    facts = sum(relation.count for relation in schema.relations.values())
    sentences = [opening, f"Relations to ask about: {len(schema.relations):,}, with {facts:,} facts in all."]
    if unfit:
        sentences.append(f"No relation fits these shapes within the hops allowed: {', '.join(unfit)}.")
    for reason, times in rejected.most_common(REASONS_SHOWN):
        sentences.append(f"{times:,} {'form was' if times == 1 else 'forms were'} set aside because {reason}.")
    return sentences
