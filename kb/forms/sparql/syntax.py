"""From rdflib's syntax tree to a `Select`. Each kind of node is read here by name, and any other is refused."""

import threading
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

from pyparsing import ParseBaseException
from rdflib import RDF, BNode, Literal, URIRef
from rdflib import Variable as RdflibVariable
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue

from ....errors import MalformedQuery
from ..ast import Edge, Named, Path, Value
from . import query as q
from .query import Call, Element, Expression, Pattern, Term, Variable, unsupported
from .sets import inverse
from .shapes import Shape

_MOST_ALTERNATIVES = 64
_REFUSED = {"ConstructQuery": "CONSTRUCT", "DescribeQuery": "DESCRIBE", "GraphGraphPattern": "GRAPH"}
_CONNECTIVES = {"ConditionalOrExpression": "||", "ConditionalAndExpression": "&&"}
_ARITHMETIC = ("AdditiveExpression", "MultiplicativeExpression", "UnaryMinus", "UnaryPlus")
# pyparsing finds out how to call its actions on their first use, which is not safe in threads.
_PARSING = threading.Lock()


def read_select(shape: Shape) -> q.Select:
    try:
        tree = _syntax_tree(shape.text)
    except ParseBaseException as error:
        raise shape.error("this is not valid SPARQL", error.loc) from None
    if tree.name in _REFUSED:
        raise unsupported(_REFUSED[tree.name])
    select = _Syntax(shape).select(tree)
    if shape.is_virtuoso_count and isinstance(select.columns[0], Call):
        return replace(select, columns=(replace(select.columns[0], distinct=True), *select.columns[1:]))
    return select


@lru_cache(maxsize=1024)
def _syntax_tree(text: str) -> Any:
    with _PARSING:
        return parseQuery(text)[1]


class _Syntax:
    def __init__(self, shape: Shape) -> None:
        self._constants = shape.constants

    def select(self, tree: Any) -> q.Select:
        if tree.datasetClause:
            raise unsupported("FROM")
        where = self._pattern(tree.where)
        if tree.valuesClause is not None:
            if tree.groupby:
                raise unsupported("VALUES after GROUP BY")
            where += (self._values(tree.valuesClause),)

        named = {self._variable(each.var or each.evar): self._column(each) for each in tree.projection or ()}
        if not named and tree.name != "AskQuery":
            visible = q.variables(tuple(element for element in where if not isinstance(element, q.Filter)))
            named = {variable: variable for variable in visible if not variable.startswith(q.BLANK)}
            if not named:
                raise unsupported("SELECT * with no variable")

        limits = tree.limitoffset or {}
        if "offset" in limits and self._integer(limits["offset"]):
            raise unsupported("OFFSET")
        order = tree.orderby.condition if tree.orderby else ()
        return q.Select(
            columns=tuple(named.values()),
            where=where,
            names=tuple(named),
            distinct=tree.modifier == "DISTINCT",
            group_by=tuple(map(self._expression, tree.groupby.condition if tree.groupby else ())),
            having=tuple(map(self._expression, tree.having.condition if tree.having else ())),
            order=tuple((self._expression(key.expr), key.order == "DESC") for key in order),
            limit=self._integer(limits["limit"]) if "limit" in limits else None,
        )

    def _column(self, tree: Any) -> Expression:
        return self._variable(tree.var) if tree.var else self._expression(tree.expr)

    def _pattern(self, tree: Any) -> Pattern:
        if tree.name == "SubSelect":
            return (self.select(tree),)
        return tuple(element for part in tree.part or () for element in self._elements(part))

    def _elements(self, tree: Any) -> list[Element]:
        match tree.name:
            case "TriplesBlock":
                flat = [term for triples in tree.triples for term in triples]
                return [self._triple(*flat[start : start + 3]) for start in range(0, len(flat), 3)]
            case "Filter":
                return [q.Filter(test) for test in q.operands(self._expression(tree.expr), "&&")]
            case "GroupOrUnionGraphPattern":
                branches = tuple(map(self._pattern, tree.graph))
                if len(branches) == 1 and all(isinstance(each, q.Triple | q.Select | q.Union) for each in branches[0]):
                    return list(branches[0])
                return [q.Union(branches)]
            case "OptionalGraphPattern":
                return [q.Nested("OPTIONAL", self._pattern(tree.graph))]
            case "MinusGraphPattern":
                return [q.Nested("MINUS", self._pattern(tree.graph))]
            case "ServiceGraphPattern":
                if self._term(tree.term) != Named("wikibase:label", inline=True):
                    raise unsupported("SERVICE")
                return [q.Nested("SERVICE", self._pattern(tree.graph))]
            case "Bind":
                return [q.Bind(self._expression(tree.expr), self._variable(tree.var))]
            case "InlineData":
                return [self._values(tree)]
        raise unsupported(_REFUSED.get(tree.name) or tree.name)

    def _triple(self, subject: Any, predicate: Any, object: Any) -> q.Triple:
        return q.Triple(self._term(subject), tuple(self._paths(predicate)), self._term(object))

    def _values(self, tree: Any) -> q.Values:
        if len(tree.var or ()) != 1:
            raise unsupported("VALUES for several variables")
        cells = [cell for row in tree.value or () for cell in ([row] if isinstance(row, str | CompValue) else row)]
        if not cells or not all(isinstance(cell, URIRef | Literal | CompValue) for cell in cells):
            raise unsupported("VALUES that is empty or holds UNDEF")
        return q.Values(self._variable(tree.var[0]), tuple(map(self._constant, cells)))

    def _paths(self, tree: Any) -> list[Path]:
        if isinstance(tree, RdflibVariable):
            raise unsupported("a variable as a predicate")
        if isinstance(tree, URIRef):
            return [(Edge("rdf:type" if tree == RDF.type else self._constant(tree).id),)]
        match tree.name:
            case "PathAlternative":
                return [path for part in tree.part for path in self._paths(part)]
            case "PathSequence":
                paths: list[Path] = [()]
                for part in tree.part:
                    paths = [start + rest for start, rest in product(paths, self._paths(part))]
                    if len(paths) > _MOST_ALTERNATIVES:
                        raise unsupported(f"a path with more than {_MOST_ALTERNATIVES} alternatives")
                return paths
            case "PathEltOrInverse":
                return [inverse(path) for path in self._paths(tree.part)]
            case "PathElt":
                paths = self._paths(tree.part)
                if not tree.mod:
                    return paths
                edges = [edge for path in paths for edge in path]
                if len(edges) > 1 or edges[0].repeat:
                    raise unsupported("a repeated path of several relations")
                return [(replace(edges[0], repeat=tree.mod),)]
        raise unsupported("a negated path" if tree.name == "PathNegatedPropertySet" else tree.name)

    def _expression(self, tree: Any) -> Expression:
        if isinstance(tree, str) or tree.name == "literal":
            return self._term(tree)
        name = tree.name
        if name in ("UnaryMinus", "UnaryPlus") and isinstance(tree.expr, Literal):
            # The sign is a part of the number's own spelling, if it touches the digits.
            number = self._constant(tree.expr)
            if number.id[0] in "+-":
                return number
        if name.endswith("Expression") and tree.other is None:
            return self._expression(tree.expr)
        if name in _ARITHMETIC:
            raise unsupported("arithmetic")
        if name in _CONNECTIVES:
            return self._call(_CONNECTIVES[name], [tree.expr, *tree.other])
        if name == "RelationalExpression":
            if tree.op.endswith("IN") and isinstance(tree.other, URIRef) and tree.other == RDF.nil:
                raise unsupported("IN with an empty list")
            return self._call(tree.op, [tree.expr, tree.other])
        if name == "UnaryNot":
            return self._call("!", [tree.expr])
        if name in ("Builtin_EXISTS", "Builtin_NOTEXISTS"):
            return Call("NOT EXISTS" if "NOT" in name else "EXISTS", (self._pattern(tree.graph),))
        if name.startswith("Aggregate_"):
            call = self._call(name.partition("_")[2].upper(), [] if tree.vars == "*" else [tree.vars])
            return replace(call, distinct=tree.distinct == "DISTINCT")
        if name.startswith("Builtin_"):
            arguments = [each for each in tree.values() if not (isinstance(each, URIRef) and each == RDF.nil)]
            return self._call(name.partition("_")[2].upper(), arguments)
        if name == "Function":
            return self._call(self._constant(tree.iri).id, list(tree.expr or ()))
        if name == "GroupAs" and tree.var is None:
            return self._expression(tree.expr)
        raise unsupported("GROUP BY an expression" if name == "GroupAs" else name)

    def _call(self, name: str, arguments: list[Any]) -> Call:
        flat = [
            each for argument in arguments for each in ([argument] if isinstance(argument, str | dict) else argument)
        ]
        return Call(name, tuple(map(self._expression, flat)))

    def _term(self, term: Any) -> Term:
        if isinstance(term, BNode):
            return Variable(f"{q.BLANK}{term}")
        return self._variable(term) if isinstance(term, RdflibVariable) else self._constant(term)

    def _variable(self, term: Any) -> Variable:
        return Variable(f"?{term!s}")

    def _constant(self, term: Any) -> Named | Value:
        text = str(term.string if isinstance(term, CompValue) else term)
        if text in ("true", "false"):
            return Value(text, text, "boolean")
        if not text.lstrip("+-").isdecimal():
            raise unsupported("an RDF list")
        return self._constants[abs(int(text))]

    def _integer(self, term: Any) -> int:
        text = self._constant(term).id
        if not text.isdecimal() or len(text) > 18:
            raise MalformedQuery(f"malformed query: LIMIT and OFFSET take a whole number, not {text[:20]}")
        return int(text)
