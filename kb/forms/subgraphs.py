"""Turning the subgraphs and paths of WebQuestions and PathQuestions into forms."""

import re
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from functools import reduce

from ...errors import UnusableRow
from .ast import ATTRIBUTE, And, Edge, Join, Named, Node, Value, write
from .sexpr import MAX_DEPTH

Triple = tuple[str, str, str]
Written = tuple[str, dict[str, str]]
"""A form, and the names of its ids."""

_LONGEST_WALK = 8


def path_form(start: str, relations: Sequence[str]) -> Written:
    """The form that follows relations from a named entity."""
    node: Node = Named("e1")
    for relation in relations[: MAX_DEPTH + 1]:
        node = Join((Edge(_relation_id(relation), reverse=True),), node)
    return write(node, lambda leaf: leaf.id), {"e1": start}


def walked_form(triples: Sequence[Triple], names: Mapping[str, str], answers: Sequence[str]) -> Written:
    """The path from the first node to an answer that uses each edge once."""

    def walk(at: str, unused: list[Triple]) -> list[str] | None:
        if not unused:
            return [] if names.get(at) in answers else None
        for position, (subject, relation, object) in enumerate(unused):
            if subject == at and (rest := walk(object, unused[:position] + unused[position + 1 :])) is not None:
                return [relation, *rest]
        return None

    for start in names if 0 < len(triples) <= _LONGEST_WALK else ():
        if relations := walk(start, list(triples)):
            return path_form(names[start], relations)
    raise UnusableRow("no path through the subgraph ends at an answer")


def tree_form(triples: Sequence[Triple], names: Mapping[str, str], answers: Sequence[str]) -> Written:
    """The breadth-first tree from the first answer, without branches that end at another answer or have no name."""
    neighbours: dict[str, list[tuple[Edge, str]]] = defaultdict(list)
    for subject, relation, object in triples:
        neighbours[subject].append((Edge(_relation_id(relation)), object))
        neighbours[object].append((Edge(_relation_id(relation), reverse=True), subject))
    present = [answer for answer in answers if answer in neighbours]
    if not present:
        raise UnusableRow("the subgraph holds no answer")
    for root in present:
        tree = _Tree(neighbours, names, root, set(answers))
        if node := tree.constraints(root, 0):
            text = write(node, lambda leaf: leaf.id)
            return text, {id: name for id, name in tree.used.items() if f" {id})" in text}
    raise UnusableRow("no named entity in the subgraph leads to an answer")


class _Tree:
    def __init__(
        self, neighbours: Mapping[str, list[tuple[Edge, str]]], names: Mapping[str, str], root: str, answers: set[str]
    ) -> None:
        self._names = names
        self.used: dict[str, str] = {}
        self._children: dict[str, list[tuple[Edge, str]]] = defaultdict(list)
        seen, queue = {root, *answers}, deque([root])
        while queue:
            node = queue.popleft()
            for edge, other in neighbours[node]:
                if other not in seen:
                    seen.add(other)
                    queue.append(other)
                    self._children[node].append((edge, other))

    def constraints(self, node: str, depth: int) -> Node | None:
        """What the branches below a node say about it. Of branches with one shape, the first two stand."""
        by_shape: dict[str, list[Node]] = defaultdict(list)
        for edge, child in self._children[node] if depth < _LONGEST_WALK else ():
            if target := self.constraints(child, depth + 1) or self._leaf(child):
                branch = Join((edge,), target)
                shape = write(branch, lambda leaf: leaf.id if isinstance(leaf, Edge) else "")
                if branch not in by_shape[shape] and len(by_shape[shape]) < (1 if ATTRIBUTE in repr(branch) else 2):
                    by_shape[shape].append(branch)
        branches = [branch for shape in sorted(by_shape) for branch in by_shape[shape]][:_LONGEST_WALK]
        return reduce(lambda rest, first: And(first, rest), reversed(branches)) if branches else None

    def _leaf(self, node: str) -> Node | None:
        name = self._names.get(node, "none")
        if name == "none":
            return None
        if re.fullmatch(r"/[mg]/\w+", node):
            id = node[1:].replace("/", ".")
            self.used[id] = name
            return Named(id)
        if re.fullmatch(r"[-\d .:T+e]*\d[-\d .:TZ+e]*", name):
            return Value(f"{'-'.join(name.split())}^^{ATTRIBUTE}", name)
        id = f"e{len(self.used) + 1}"
        self.used[id] = name
        return Named(id)


def _relation_id(relation: str) -> str:
    return re.sub(r"[\s()\[\]]+", "_", re.sub("/|__", ".", relation)).strip(".")
