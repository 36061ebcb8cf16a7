"""Logical forms as trees, and what can be read off them: text, structure, hops and steps."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ...errors import UnusableRow
from .ids import PREFIXES, canonical, entity_name, is_iri, prefix_of

ATTRIBUTE = "attribute"
"""The datatype of a value in a subgraph, which does not say whether it is a number or a date."""


@dataclass(frozen=True, slots=True)
class Named:
    """An entity, written as an id or, if `inline`, as its name."""

    id: str
    inline: bool = False


@dataclass(frozen=True, slots=True)
class Value:
    """A literal. `id` is its spelling in the form, and `datatype` the last part of its datatype's name."""

    id: str
    text: str
    datatype: str = ""


@dataclass(frozen=True, slots=True)
class Class:
    id: str


@dataclass(frozen=True, slots=True)
class Anything:
    """Whatever there is. If it `is_column`, another column of the query asks for it."""

    is_column: bool = False


@dataclass(frozen=True, slots=True)
class Edge:
    """A relation. Reversed, it leads from a subject to its objects. `repeat` is `*`, `+` or `?`, as in SPARQL."""

    id: str
    reverse: bool = False
    repeat: str = ""


Path = tuple[Edge, ...]


@dataclass(frozen=True, slots=True)
class Join:
    path: Path
    target: Node


@dataclass(frozen=True, slots=True)
class And:
    left: Node
    right: Node


@dataclass(frozen=True, slots=True)
class Or:
    left: Node
    right: Node


@dataclass(frozen=True, slots=True)
class Not:
    """What is outside a set. It stands only in an `And` whose other side is not negated."""

    of: Node


@dataclass(frozen=True, slots=True)
class Count:
    of: Node


@dataclass(frozen=True, slots=True)
class Extreme:
    """ARGMAX or ARGMIN: the `limit` members with the largest or smallest value at the end of the path.

    With `counted`, they are ranked by how many members of that set the path leads to.
    """

    operator: str
    of: Node
    path: Path
    limit: int = 1
    counted: Node | None = None


@dataclass(frozen=True, slots=True)
class Compare:
    """lt, le, gt, ge or ne. With `counted`, what is compared is how many members of that set the path leads to.

    A count may also be compared with eq. Any other equality is a `Join`.
    """

    operator: str
    path: Path
    value: Node
    counted: Node | None = None


@dataclass(frozen=True, slots=True)
class Year:
    """The things whose date, at the end of the path, has a year that is eq, lt, le, gt or ge to this one."""

    operator: str
    path: Path
    year: Value


@dataclass(frozen=True, slots=True)
class Match:
    """The things whose text, at the end of the path, `contains`, `starts` with, `ends` with or `equals` this one."""

    operator: str
    path: Path
    text: Value
    ignore_case: bool = False
    language: str = ""


@dataclass(frozen=True, slots=True)
class During:
    """TC: the members of a set that held in a year, or now."""

    of: Node
    path: Path
    when: Value


@dataclass(frozen=True, slots=True)
class Ask:
    """Whether a set has any member. "Did Ozu direct Ran?" is `Ask(And(Ran, Join(director, Ozu)))`."""

    of: Node


@dataclass(frozen=True, slots=True)
class Aggregate:
    """SUM, AVG, MIN or MAX of the values that the path leads to from a set's members."""

    operator: str
    of: Node
    path: Path


@dataclass(frozen=True, slots=True)
class Limit:
    """Any `count` members of a set. That shortens a list, and is no part of its question."""

    of: Node
    count: int


@dataclass(frozen=True, slots=True)
class Columns:
    """A query that asks for several things. Each has all the query's conditions, and the first is the answer."""

    columns: tuple[Node, ...]


Leaf = Named | Value | Class | Edge
Set = Named | Value | Class | Anything | Join | And | Or | Not | Extreme | Compare | Year | Match | During
Node = Set | Count | Ask | Aggregate | Limit | Columns


def parts(node: Node) -> tuple[str, tuple[Node | Path, ...]]:
    """A node's operator and operands, in written order."""
    match node:
        case Join(path, target):
            return "JOIN", (path, target)
        case And(left, right):
            return "AND", (left, right)
        case Count(of):
            return "COUNT", (of,)
        case Or(left, right):
            return "OR", (left, right)
        case Not(of):
            return "NOT", (of,)
        case Extreme(operator, of, path, limit, counted):
            name = operator if limit == 1 else f"{operator}-{limit}"
            return (f"{name}-COUNT", (of, path, counted)) if counted else (name, (of, path))
        case Compare(operator, path, value, counted):
            return (f"{operator}-COUNT", (path, counted, value)) if counted else (operator, (path, value))
        case Year(operator, path, year):
            return f"{operator}-YEAR", (path, year)
        case Match(operator, path, text):
            return operator.upper(), (path, text)
        case Ask(of):
            return "ASK", (of,)
        case Aggregate(operator, of, path):
            return operator, (of, path)
        case Limit(of, count):
            return f"LIMIT-{count}", (of,)
        case Columns(columns):
            return "COLUMNS", columns
        case During(of, path, when):
            return "TC", (of, path, when)
    return "", ()


def walk(node: Node) -> Iterator[Node | Edge]:
    """Everything in a tree, operands before their operator."""
    for operand in parts(node)[1]:
        yield from operand if isinstance(operand, tuple) else walk(operand)
    yield node


def write(item: Node | Path, leaf: Callable[[Leaf], str], known: Mapping[Node, str] | None = None) -> str:
    """An s-expression, with `leaf` spelling each leaf. Subtrees in `known` are replaced by their text there."""
    if isinstance(item, tuple):
        step = leaf(item[0]) + item[0].repeat
        first = f"(R {step})" if item[0].reverse else step
        return f"(JOIN {first} {write(item[1:], leaf)})" if item[1:] else first
    if isinstance(item, Named | Value | Class):
        return leaf(item)
    if isinstance(item, Anything):
        return "?"
    if known and item in known:
        return known[item]
    operator, operands = parts(item)
    return f"({operator} {' '.join(write(operand, leaf, known) for operand in operands)})"


@dataclass(frozen=True)
class Form:
    """A parsed form with the names of its ids. Classes, relations and literals may have names too.

    `notes` name the parts of a query that change how its answer is shown, and so are not in the tree.
    """

    root: Node
    names: Mapping[str, str]
    notes: tuple[str, ...] = ()

    @cached_property
    def items(self) -> list[Node | Edge]:
        return list(walk(self.root))

    @cached_property
    def text(self) -> str:
        """The form with its entities' names written in."""
        return write(self.root, self._spell)

    @cached_property
    def source(self) -> str:
        """The form with its ids, in the usual spacing."""
        return write(self.root, lambda leaf: leaf.id)

    @cached_property
    def structure(self) -> str:
        """The form without its meaning, such as `(AND r (JOIN r e))`."""
        return write(self.root, lambda leaf: "r" if isinstance(leaf, Class | Edge) else "e")

    @cached_property
    def schema(self) -> list[Class | Edge]:
        return [item for item in self.items if isinstance(item, Class | Edge)]

    @cached_property
    def mentions(self) -> list[Named | Value]:
        """The entities and literals, in written order."""
        return [item for item in self.items if isinstance(item, Named | Value)]

    @property
    def hops(self) -> int:
        return sum(isinstance(item, Edge) for item in self.items)

    @cached_property
    def subtrees(self) -> list[Node]:
        """The distinct operations, innermost first. The last is the whole form."""
        return list(dict.fromkeys(item for item in self.items if not isinstance(item, Leaf | Anything))) or [self.root]

    @property
    def steps(self) -> list[str]:
        """Each subtree's text, with the earlier ones written as `Subgraph1`, `Subgraph2` and so on."""
        known: dict[Node, str] = {}
        steps = []
        for number, subtree in enumerate(self.subtrees, 1):
            steps.append(write(subtree, self._spell, known))
            known[subtree] = f"Subgraph{number}"
        return steps

    def name(self, leaf: Named | Value) -> str:
        """What a question calls an entity or a literal."""
        if given := self.given_name(leaf.id):
            return given
        if isinstance(leaf, Value):
            return leaf.text
        if leaf.inline and not self._is_id(leaf.id):
            return leaf.id
        name = entity_name(leaf.id) if leaf.inline else ""
        if not name:
            raise UnusableRow(f"the id {leaf.id} has no name")
        return name

    def given_name(self, id: str) -> str:
        """The id's entry in `names`, however either spells it."""
        name = self.names.get(id) or self._names_by_canonical_id.get(canonical(id), "")
        return " ".join(name.split())

    @cached_property
    def _names_by_canonical_id(self) -> dict[str, str]:
        return {canonical(id): name for id, name in self.names.items()}

    def _is_id(self, text: str) -> bool:
        """Whether what stands in place of a name is an id. "re:Invent" and "Q5" are names, outside such schemas."""
        if re.fullmatch(r"Q\d", text):
            return any(re.fullmatch(r"P\d+", canonical(item.id)) for item in self.schema)
        prefix = prefix_of(text)
        if prefix is None:
            return is_iri(text)
        return prefix in PREFIXES or any(prefix_of(item.id) is not None for item in self.schema)

    def _spell(self, leaf: Leaf) -> str:
        return self.name(leaf) if isinstance(leaf, Named) else leaf.id
