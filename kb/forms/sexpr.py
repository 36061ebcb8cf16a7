"""Reading s-expressions: with ids, with names written inline, or in the bracketed spelling."""

import re
from collections.abc import Callable, Mapping

from ...errors import InputError, UnusableRow
from .ast import And, Class, Compare, Count, During, Edge, Extreme, Form, Join, Named, Node, Path, Value, parts

MAX_FORM_CHARACTERS = 20_000
MAX_DEPTH = 50
_LONGEST_CHAIN = 16

_SPELT_OUT = {"LESS THAN": "lt", "LESS EQUAL": "le", "GREATER THAN": "gt", "GREATER EQUAL": "ge"}
_OPERATOR = re.compile(rf"\( ?(AND|JOIN|COUNT|ARGMAX|ARGMIN|TC|R|[lg][te]|{'|'.join(_SPELT_OUT)})(?=[ (\[])", re.I)
_ATOM = re.compile(r"[^ ()\[\]]+")
_SCHEMA_BRACKET = re.compile(r"\[([^\[\]()]+)\]")
_NAME_BRACKET = re.compile(r"\[ ?(.+?) ?\](?= ?(\)|$))")
_QUOTED = re.compile(r'"(.*?)"(@[\w-]+|\^\^[^ ()]+)?(?= ?(\)|$))')
_ID = re.compile(r"[mg]\.[0-9][\w-]*|/[mg]/\w+|Q[1-9]\d+")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?|\d{4}-\d\d(-\d\d)?")
# A short last part is more likely a name such as amazon.com.
_CLASS = re.compile(r"([a-z][a-z0-9_]*\.)+[a-z0-9_]{4,}")


def parse(logical_form: str, names: Mapping[str, str] | None = None) -> Form:
    """Parse a form. Raises `InputError` if it is malformed, and `UnusableRow` if it is null or an id has no name."""
    if len(logical_form) > MAX_FORM_CHARACTERS:
        raise InputError(f"the form is longer than the limit of {MAX_FORM_CHARACTERS:,} characters")
    text = " ".join(logical_form.split())
    if text.lower() in ("", "null", "none"):
        raise UnusableRow("there is no logical form")
    form = Form(_Parser(text, names or {}).whole(), names or {})
    for mention in form.mentions:
        form.name(mention)
    return form


class _Parser:
    def __init__(self, text: str, names: Mapping[str, str]) -> None:
        self._text, self._names, self._at, self._depth = text, names, 0, 0

    def whole(self) -> Node:
        if not self._text.startswith("("):
            raise self._error("expected a form such as (JOIN relation entity)")
        node = self._operation()
        if self._peek():
            raise self._error("text follows the end of the form")
        # An AND of many operands becomes several levels.
        self._check_depth(_height(node))
        return node

    def _operation(self) -> Node:
        operator = self._open()
        if operator == "JOIN":
            node = Join(self._path(), self._target())
        elif operator == "AND":
            operands = [self._set(), self._set() if self._peek() in "([" else self._target(Class)]
            while self._peek() == "(":
                operands.append(self._operation())
            node = And(operands[0], _conjunction(operands[1:]))
        elif operator == "COUNT":
            node = Count(self._set())
        elif operator in ("ARGMAX", "ARGMIN"):
            node = Extreme(operator, self._set(), self._path())
        elif operator == "TC":
            node = During(self._set(), self._path(), _literal(self._atom("a year or NOW")))
        elif operator == "R":
            raise self._error("(R relation) can only stand where a relation does")
        else:
            node = Compare(operator.lower(), self._path(), self._target(_literal))
        self._close(operator)
        return node

    def _set(self) -> Node:
        if self._peek() == "(":
            return self._operation()
        id = self._schema_id("a class or a form")
        return Named(id) if _ID.fullmatch(id) else Class(id)

    def _path(self) -> Path:
        if self._peek() != "(":
            return (Edge(self._schema_id("a relation")),)
        operator = self._open()
        if operator == "R":
            path = tuple(Edge(edge.id, not edge.reverse) for edge in reversed(self._path()))
        elif operator == "JOIN":
            path = self._path() + self._path()
            self._check_depth(len(path))
        else:
            raise self._error(f"expected a relation, found {operator}")
        self._close(operator)
        return path

    def _target(self, plain: Callable[[str], Node] | None = None) -> Node:
        """A last operand, which may be a name with spaces and brackets. `plain` reads a word of no other kind."""
        start = self._peek()
        if _OPERATOR.match(self._text, self._at) and not self._is_title():
            return self._operation()
        if start == '"' and (quoted := self._take(_QUOTED)):
            if not quoted[1].strip():
                raise self._error("a literal is empty")
            return Value(quoted[0], quoted[1], _datatype(quoted[0]))
        text = bracketed[1] if start == "[" and (bracketed := self._take(_NAME_BRACKET)) else self._up_to_close()
        if _ID.fullmatch(text):
            return Named(text)
        if "^^" in text or (_NUMBER.fullmatch(text) and text not in self._names):
            return _literal(text)
        if _CLASS.fullmatch(text):
            return Class(text)
        if plain and " " not in text:
            return plain(text)
        return Named(text, inline=text not in self._names)

    def _is_title(self) -> bool:
        """Whether a bracket that opens with an operator's word is the start of a name: (And Then) She Left."""
        word = re.match(r"\( ?(\w+)[^().]*\) \w", self._text[self._at : self._at + 80])
        return bool(word and word[1].istitle())

    def _up_to_close(self) -> str:
        start, depth = self._at, 0
        for bracket in re.compile("[()]").finditer(self._text, start):
            depth += 1 if bracket[0] == "(" else -1
            if depth < 0:
                text = self._text[start : bracket.start()].strip()
                if not text:
                    raise self._error("an operand is missing")
                if _OPERATOR.search(text.partition(" ")[2]) and re.search(r"\( ?[A-Z]{3,} ", text):
                    raise self._error("there are too many operands")
                if re.fullmatch(r"\( ?\w+ .*\w\.\w.*\)", text):
                    raise self._error(f"unknown operator {text.strip('( ').split()[0]!r}")
                if " " in text and any(map(_ID.fullmatch, (word for word in text.split() if "." in word))):
                    raise self._error("there are too many operands")
                self._at = bracket.start()
                return text
        self._at = len(self._text)
        raise self._error("a closing parenthesis is missing")

    def _schema_id(self, expected: str) -> str:
        if self._peek() == "[" and (bracketed := self._take(_SCHEMA_BRACKET)):
            return ".".join("_".join(part.split()) for part in bracketed[1].split(","))
        return self._atom(expected)

    def _atom(self, expected: str) -> str:
        self._peek()
        if atom := self._take(_ATOM):
            return atom[0]
        raise self._error(f"expected {expected}")

    def _open(self) -> str:
        self._peek()
        if not (operator := self._take(_OPERATOR)):
            word = re.match(r"\( ?([^ ()]*)", self._text[self._at :])
            raise self._error(f"unknown operator or no operands: {word[1] if word else ''!r}")
        self._depth += 1
        self._check_depth(0)
        return _SPELT_OUT.get(operator[1].upper(), operator[1]).upper()

    def _check_depth(self, implied: int) -> None:
        if self._depth + implied > MAX_DEPTH:
            raise InputError(f"the form is nested deeper than the limit of {MAX_DEPTH}")

    def _close(self, operator: str) -> None:
        if (found := self._peek()) != ")":
            raise self._error(f"{operator} has too many operands" if found else "a closing parenthesis is missing")
        self._at += 1
        self._depth -= 1

    def _peek(self) -> str:
        self._at += self._text.startswith(" ", self._at)
        return self._text[self._at : self._at + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _error(self, cause: str) -> InputError:
        near = self._text[max(0, self._at - 25) : self._at + 25]
        return InputError(f"malformed form: {cause}, at character {self._at + 1} (near {near!r})")


def _conjunction(operands: list[Node]) -> Node:
    """A chain of ANDs, as the data sets write them. A long one is halved, so that the tree stays shallow."""
    if len(operands) == 1:
        return operands[0]
    middle = 1 if len(operands) <= _LONGEST_CHAIN else len(operands) // 2
    return And(_conjunction(operands[:middle]), _conjunction(operands[middle:]))


def _height(root: Node) -> int:
    height = -1
    level = [root]
    while level:
        height += 1
        level = [operand for node in level for operand in parts(node)[1] if not isinstance(operand, tuple)]
    return height


def _literal(text: str) -> Value:
    return Value(text, text.partition("^^")[0].strip('"'), _datatype(text))


def _datatype(text: str) -> str:
    return re.split("[#:/]", text.partition("^^")[2].rstrip(">"))[-1]
