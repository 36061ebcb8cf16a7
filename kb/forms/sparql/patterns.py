"""The graph patterns that say that a term is a member of a set."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count

from ..ast import And, Anything, Class, Compare, During, Join, Match, Named, Node, Not, Or, Path, Value, Year, parts
from .sets import conjuncts, disjuncts
from .terms import Terms, is_number, quoted

SIGNS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
TEXT_FUNCTIONS = {"contains": "CONTAINS", "starts": "STRSTARTS", "ends": "STRENDS"}

# TC names one end of a period, and implies the other.
_PERIODS = (("from", "to"), ("from_date", "to_date"), ("start_date", "end_date"), ("start", "end"), ("P580", "P582"))


@dataclass
class Group:
    """The lines between a pair of braces."""

    subqueries: list[str] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)
    filters: list[str] = field(default_factory=list)

    def block(self, opening: str = "") -> list[str]:
        return braced(opening, self.subqueries + self.patterns + self.filters)


def braced(opening: str, lines: list[str]) -> list[str]:
    return [f"{opening} {{".lstrip(), *(f"  {line}" for line in lines), "}"]


class Patterns:
    """Writes the patterns of one query. `select` writes the subquery for a set that is ranked or counted."""

    def __init__(self, terms: Terms, select: Callable[[Node, str], list[str]]) -> None:
        self.columns: list[str] = []
        self._terms = terms
        self._select = select
        self._numbers = count(1)

    def variable(self, stem: str = "x") -> str:
        return f"?{stem}{next(self._numbers)}"

    def group(self, node: Node, variable: str) -> Group:
        """A group that binds the variable to the members of a set."""
        group = Group()
        if all(isinstance(part, Anything | Not) for part in conjuncts(node)):
            predicate = self.variable("p")
            other = self.variable()
            group.patterns.append(f"{{ {variable} {predicate} {other} }} UNION {{ {other} {predicate} {variable} }}")
        self.add(group, node, variable)
        return group

    def member(self, group: Group, node: Node, is_bound: bool = False) -> str:
        """Add a set's patterns, and return the term for its members: the entity itself, if the set names one."""
        operands = conjuncts(node)
        constants = [part for part in operands if self._is_exact(part)]
        others = [part for part in operands if part not in constants]
        if len(constants) == 1 and isinstance(constants[0], Named | Value) and all(map(_is_triple, others)):
            term = self._terms.constant(constants[0])
            for part in others:
                self.add(group, part, term)
            return term
        variable = self.variable()
        self.add(group, node, variable, is_bound)
        return variable

    def follow(self, group: Group, term: str, path: Path, target: Node | None = None) -> str:
        """Add a path from a term to a set, and return the new variable at its end."""
        end = self.variable("x" if target else "value")
        group.patterns.append(self._terms.triple(term, path, end))
        if target:
            self.add(group, target, end, is_bound=True)
        return end

    def add(self, group: Group, node: Node, term: str, is_bound: bool = False) -> None:
        """Add that the term is in a set. It `is_bound` if another pattern of the group gives it its values."""
        match node:
            case And():
                operands = sorted(conjuncts(node), key=_breadth)
                for operand in operands:
                    self.add(group, operand, term, is_bound or any(map(_is_triple, operands)))
            case Anything(is_column):
                self.columns += [term] * is_column
            case Class():
                group.patterns.append(f"{term} {self._terms.instance_of(node)} .")
            case Named() if self._terms.is_name(node):
                label = self.variable("label")
                group.patterns.append(f"{term} {self._terms.iri('rdfs:label')} {label} .")
                group.filters.append(f"FILTER(STR({label}) = {quoted(node.id)})")
            case Named() | Value() | Or():
                self._add_choice(group, disjuncts(node), term, is_bound)
            case Join(path, target):
                start = len(group.patterns)
                triple = self._terms.triple(term, path, self.member(group, target, is_bound=True))
                group.patterns.insert(len(group.patterns) if _breadth(target) < _UNANCHORED else start, triple)
            case Not(of):
                self._add_negation(group, of, term)
            case Compare(operator, path, value, None) if value is _NOW:
                # As text, because a date or a year cannot be compared with a dateTime.
                group.filters.append(f"FILTER(STR({self.follow(group, term, path)}) {SIGNS[operator]} STR(NOW()))")
            case Compare(operator, path, value, None):
                end = self.follow(group, term, path)
                group.filters.append(f"FILTER({end} {SIGNS[operator]} {self.operand(group, value)})")
            case Year(operator, path, year):
                end = self.follow(group, term, path)
                number = int(year.text) if year.text.removeprefix("-").isdecimal() else quoted(year.text)
                group.filters.append(f"FILTER(YEAR({end}) {SIGNS[operator]} {number})")
            case Match():
                group.filters.append(f"FILTER({_text_test(node, self.follow(group, term, node.path))})")
            case During():
                self.add(group, _period(node), term)
            case _:
                group.subqueries += braced("", self._select(node, term))

    def operand(self, group: Group, node: Node) -> str:
        """The term for what something is compared with."""
        return self._terms.constant(node) if isinstance(node, Value) else self.member(group, node)

    def _add_choice(self, group: Group, choices: list[Node], term: str, is_bound: bool) -> None:
        constants = self._constants(choices)
        if constants and is_bound and not all(map(self._is_exact, choices)):
            group.filters.append(_membership(term, constants, "=", "IN"))
        elif constants:
            group.patterns.append(f"VALUES {term} {{ {' '.join(constants)} }}")
        else:
            lines = self.group(choices[0], term).block()
            for choice in choices[1:]:
                lines[-1:] = self.group(choice, term).block("} UNION")
            group.patterns += lines

    def _add_negation(self, group: Group, node: Node, term: str) -> None:
        constants = self._constants(disjuncts(node))
        if constants:
            group.filters.append(_membership(term, constants, "!=", "NOT IN"))
        else:
            # Engines disagree on what EXISTS does to subqueries and VALUES. They agree on MINUS.
            keyword = "FILTER NOT EXISTS" if self._is_plain(node) else "MINUS"
            group.filters += self.group(node, term).block(keyword)

    def _constants(self, nodes: list[Node]) -> list[str]:
        """The terms of the nodes, if each is a constant."""
        leaves = [node for node in nodes if isinstance(node, Named | Value)]
        if len(leaves) < len(nodes) or any(isinstance(leaf, Named) and self._terms.is_name(leaf) for leaf in leaves):
            return []
        return [self._terms.constant(leaf) for leaf in leaves]

    def _is_exact(self, node: Node) -> bool:
        """Whether a node is a constant with one spelling. 5 and 5.0 are equal, but are not the same term."""
        if isinstance(node, Value):
            return not is_number(node) and node.datatype != "dateTime"
        return isinstance(node, Named) and not self._terms.is_name(node)

    def _is_plain(self, node: Node) -> bool:
        if isinstance(node, Join):
            return isinstance(node.target, Named | Value | Anything) or self._is_plain(node.target)
        return all(map(self._is_plain, conjuncts(node))) if isinstance(node, And) else _is_triple(node)


_NOW = Value("NOW()", "now")
_UNANCHORED = 3


def _is_triple(node: Node) -> bool:
    """Whether a set's pattern is a triple about its member, in which a constant may stand."""
    return isinstance(node, Join | Class | Year | Match) or (isinstance(node, Compare) and not node.counted)


def _breadth(node: Node) -> int:
    """A guess at how many members a set has. Engines that keep the written order need the smallest first."""
    if isinstance(node, Named | Value):
        return 0
    if isinstance(node, Class):
        return 2
    if isinstance(node, Join | And | Or):
        return max(1, min(_breadth(operand) for operand in parts(node)[1] if not isinstance(operand, tuple)))
    return _UNANCHORED


def _membership(term: str, constants: list[str], sign: str, keyword: str) -> str:
    if len(constants) == 1:
        return f"FILTER({term} {sign} {constants[0]})"
    return f"FILTER({term} {keyword} ({', '.join(constants)}))"


def _text_test(node: Match, variable: str) -> str:
    subject = f"STR({variable})"
    text = quoted(node.text.text)
    if node.ignore_case:
        subject = f"LCASE({subject})"
        text = quoted(node.text.text.lower())
    test = f"{subject} = {text}"
    if node.operator != "equals":
        test = f"{TEXT_FUNCTIONS[node.operator]}({subject}, {text})"
    return f"{test} && LANG({variable}) = {quoted(node.language)}" if node.language else test


def _period(node: During) -> Node:
    """The members that neither began after the time nor ended before it."""
    last = node.path[-1]
    name = last.id.replace(":", ".").rpartition(".")[2]
    ends = next((period for period in _PERIODS if name in period), (name, name))
    start, end = ((*node.path[:-1], replace(last, id=last.id.removesuffix(name) + each)) for each in ends)
    if node.when.text.upper() == "NOW":
        return And(And(node.of, Not(Compare("gt", start, _NOW))), Not(Compare("lt", end, _NOW)))
    year = Value(node.when.text[:4], node.when.text[:4])
    if start == end:
        return And(node.of, Year("eq", start, year))
    return And(And(node.of, Not(Year("gt", start, year))), Not(Year("lt", end, year)))
