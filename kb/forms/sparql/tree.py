"""Hanging a group's constraints from one term. Each is used once, and any that is left over is refused."""

from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from ..ast import Anything, Class, Edge, Named, Node, Path, Value, walk
from . import filters
from .constraints import Choice, Constraint, Context, Member, Test, constraints, ends
from .query import Pattern, Term, Triple, Variable, bound, unsupported
from .sets import conjuncts, intersection, inverse, union
from .terms import FREEBASE_TYPE

_MOST_NODES = 5000
_TYPES = [((Edge("rdf:type"),),), ((Edge(FREEBASE_TYPE),),)]


def read_group(context: Context, pattern: Pattern, root: Term, sets: Mapping[Term, Node] | None = None) -> Node:
    """The set of the root's values in a nested group. `sets` hold what is known outside it of other terms."""
    if isinstance(root, Variable) and root not in bound(pattern):
        raise unsupported(f"a nested pattern that does not bind {root}")
    known = [Member(term, node) for term, node in (sets or {}).items()]
    return rooted(context, constraints(context, pattern, [root, *(sets or ())]) + known, root)


def rooted(context: Context, items: Iterable[Constraint], root: Term) -> Node:
    """The set of the root's values."""
    tree = _Tree(context, items)
    node = tree.root(root)
    if tree.unused:
        raise unsupported("patterns that are not connected")
    return node


def component(items: Collection[Constraint], start: Term) -> list[Constraint]:
    """The constraints that variables connect to a term."""
    reached = [start]
    found: dict[Constraint, None] = {}
    for term in reached:
        for item in items if isinstance(term, Variable) else ():
            if term in ends(item) and item not in found:
                found[item] = None
                reached += ends(item)
    return list(found)


def leading_from(triple: Triple, term: Term) -> tuple[tuple[Path, ...], Term]:
    """A triple's paths as seen from one end, and its other end."""
    if triple.subject == term:
        return triple.paths, triple.object
    return tuple(map(inverse, triple.paths)), triple.subject


def note_one_value(context: Context, variable: Term) -> None:
    context.notes.append(f"The uses of {variable} are read one by one, which is exact where it has a single value.")


class _Tree:
    def __init__(self, context: Context, items: Iterable[Constraint]) -> None:
        self.unused = list(items)
        self._context = context
        self._visited: set[Term] = set()
        self._claimed: set[Constraint] = set()

    def root(self, term: Term) -> Node:
        tests, _ = self._take_tests(term)
        if tests:
            raise unsupported("a filter on the value of the answer itself")
        return self._set(term)

    def _set(self, term: Term) -> Node:
        if isinstance(term, Value):
            return term
        sets: list[Node] = []
        if isinstance(term, Named):
            sets.append(term)
        elif term in self._visited:
            raise unsupported("a cycle")
        else:
            self._visited.add(term)
            self._claimed.update(component(self.unused, term))

        for item in list(self.unused):
            # An entity takes on only what the variables in hand do not lead to.
            if term not in ends(item) or item not in self.unused or (isinstance(term, Named) and item in self._claimed):
                continue
            self.unused.remove(item)
            sets.append(self._constraint(item, term))
        node = intersection(sorted(sets, key=lambda each: not isinstance(each, Named | Class)))
        # Alternatives repeat what follows them, so a short query could make a huge tree.
        if next(islice(walk(node), _MOST_NODES, None), None):
            raise unsupported("too many alternatives")
        return node

    def _constraint(self, item: Constraint, term: Term) -> Node:
        match item:
            case Member():
                return item.of
            case Choice():
                sets = {end: self._far_end(end) for end in item.ends if end != term}
                branches = [conjuncts(read_group(self._context, branch, term, sets)) for branch in item.branches]
                # An entity is named once, beside the choice.
                return union([intersection([each for each in branch if each != term]) for branch in branches])
            case Triple():
                return self._triple(item, term)
        raise unsupported("a cycle")

    def _far_end(self, term: Term) -> Node:
        if any(isinstance(item, Test) and item.variable == term for item in self.unused):
            raise unsupported("a filter on a value that a UNION binds")
        return self._set(term)

    def _triple(self, triple: Triple, term: Term) -> Node:
        paths, other = leading_from(triple, term)
        # A Class with a Wikidata id stands for P31.
        if paths in _TYPES and isinstance(other, Named) and not other.id.startswith("wd:"):
            return Class(other.id)
        tests, tag = self._take_tests(other)
        target = self._set(other)
        choices = []
        for path in paths:
            sets = filters.conditions([each.test for each in tests], path, tag)
            if target != Anything() or not sets:
                sets.append(filters.joined(path, target))
            if len(sets) > 1 or any(filters.needs_one_value(each.test) for each in tests):
                note_one_value(self._context, other)
            choices.append(intersection(sets))
        return union(choices)

    def _take_tests(self, term: Term) -> tuple[list[Test], str]:
        """A variable's tests, and apart from them the language that it must be in."""
        taken = [item for item in self.unused if isinstance(item, Test) and item.variable == term]
        self.unused = [item for item in self.unused if item not in taken]
        tags = [filters.language(item.test) for item in taken]
        tests = [item for item, tag in zip(taken, tags, strict=True) if tag is None]
        if taken and not tests:
            self._context.notes.append(f"The language filter on {term} is not part of the question.")
        return tests, next(filter(None, tags), "")
