"""Writing a tree as a standard SPARQL query whose first column is the answer."""

from collections.abc import Mapping
from types import MappingProxyType

from ..ast import Aggregate, Anything, Ask, Columns, Compare, Count, Extreme, Limit, Named, Node, Not, Value, walk
from .patterns import SIGNS, Group, Patterns, braced
from .sets import conjuncts
from .terms import Terms

_ANSWER = "?answer"


class Query(str):
    """The text of a query, with the tree that it was written from, so that it need not be parsed again."""

    root: Node
    names: Mapping[str, str]


def to_sparql(root: Node, names: Mapping[str, str] = MappingProxyType({})) -> Query:
    """The query for a tree. `names` are not written, but `parse` finds them on the result."""
    query = Query("\n".join(_Writer(root).lines()))
    query.root = root
    query.names = dict(names)
    return query


class _Writer:
    def __init__(self, root: Node) -> None:
        self._root = root
        self._terms = Terms(root)
        self._patterns = Patterns(self._terms, self._select)

    def lines(self) -> list[str]:
        body = self._ask(self._root.of) if isinstance(self._root, Ask) else self._select(self._root, _ANSWER)
        return self._terms.declarations() + body

    def _ask(self, of: Node) -> list[str]:
        if all(isinstance(part, Anything | Not | Named | Value) for part in conjuncts(of)):
            return self._patterns.group(of, _ANSWER).block("ASK")
        group = Group()
        self._patterns.member(group, of)
        return group.block("ASK")

    def _select(self, node: Node, answer: str) -> list[str]:
        match node:
            case Count(of):
                member = self._patterns.variable()
                return self._patterns.group(of, member).block(f"SELECT (COUNT(DISTINCT {member}) AS {answer}) WHERE")
            case Aggregate():
                return self._aggregate(node, answer)
            case Extreme():
                return self._ranking(node, answer)
            case Compare(operator, path, value, counted) if counted:
                group = Group()
                end = self._patterns.follow(group, answer, path, counted)
                bound = self._patterns.operand(group, value)
                return [
                    *group.block(f"SELECT DISTINCT {answer} WHERE"),
                    f"GROUP BY {answer}" if isinstance(value, Value) else f"GROUP BY {answer} {bound}",
                    f"HAVING (COUNT(DISTINCT {end}) {SIGNS[operator]} {bound})",
                ]
            case Limit(of, count):
                lines = self._select(of, answer)
                if isinstance(of, Extreme | Limit):
                    lines = braced(f"SELECT DISTINCT {answer} WHERE", braced("", lines))
                return [*lines, f"LIMIT {count:d}"]
            case Columns(columns):
                return self._columns(columns, answer)
            case Ask(of):
                return [f"SELECT (EXISTS {' '.join(self._ask(of)).removeprefix('ASK ')} AS {answer}) WHERE {{ }}"]
        return self._patterns.group(node, answer).block(f"SELECT DISTINCT {answer} WHERE")

    def _aggregate(self, node: Aggregate, answer: str) -> list[str]:
        member = self._patterns.variable()
        group = Group()
        self._patterns.add(group, node.of, member, is_bound=True)
        value = self._patterns.follow(group, member, node.path)
        head = f"SELECT ({node.operator}({value}) AS {answer}) WHERE"
        if node.operator in ("MIN", "MAX"):
            return group.block(head)
        # A member that meets the conditions in two ways would otherwise be added twice.
        return braced(head, braced("", group.block(f"SELECT DISTINCT {member} {value} WHERE")))

    def _ranking(self, node: Extreme, answer: str) -> list[str]:
        group = Group()
        self._patterns.add(group, node.of, answer, is_bound=True)
        key = self._patterns.follow(group, answer, node.path, node.counted)
        lines = group.block(f"SELECT DISTINCT {answer} WHERE")
        if node.counted:
            key = f"COUNT(DISTINCT {key})"
            lines.append(f"GROUP BY {answer}")
            if node is not self._root:
                # Where there are no groups, rdflib gives one empty row, which would join with everything.
                lines.append(f"HAVING ({key} > 0)")
        direction = "DESC" if node.operator == "ARGMAX" else "ASC"
        # The second key makes every engine break a tie in the same way.
        return [*lines, f"ORDER BY {direction}({key}) {answer}", f"LIMIT {node.limit:d}"]

    def _columns(self, columns: tuple[Node, ...], answer: str) -> list[str]:
        """The first column holds every condition, and marks where the other columns are."""
        group = self._patterns.group(columns[0], answer)
        others = list(dict.fromkeys(self._patterns.columns))
        if Anything(is_column=True) not in walk(columns[0]):
            for column in columns[1:]:
                others.append(self._patterns.variable())
                self._patterns.add(group, column, others[-1])
        return group.block(f"SELECT DISTINCT {' '.join([answer, *others])} WHERE")
