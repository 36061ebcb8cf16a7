"""Reading a FILTER on one variable."""

import re
from dataclasses import replace

from ..ast import And, Anything, Compare, Join, Match, Named, Node, Not, Path, Value, Year
from .patterns import SIGNS, TEXT_FUNCTIONS
from .query import Call, Expression, Pattern, Variable, operands, unsupported
from .sets import intersection, union
from .terms import quoted

_OPERATORS = {sign: operator for operator, sign in SIGNS.items()}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_TEXT_OPERATORS = {function: operator for operator, function in TEXT_FUNCTIONS.items()}
_ANCHORS = {("", ""): "contains", ("^", ""): "starts", ("", "$"): "ends", ("^", "$"): "equals"}
_PLAIN_REGEX = re.compile(r"(\^?)((?:[^\\.^$*+?()\[\]{}|]|\\\W)+)(\$?)")
_NEW_YEAR = re.compile(r"(\d{4})-01-01(T00:00:00Z?)?")


def comparison(test: Expression) -> tuple[str, Expression | Pattern, Named | Value] | None:
    """The operator of a comparison with a constant, what is compared, and the constant."""
    if not isinstance(test, Call) or test.name not in _OPERATORS:
        return None
    left, right = test.arguments
    if isinstance(right, Named | Value):
        return _OPERATORS[test.name], left, right
    if isinstance(left, Named | Value):
        return _OPERATORS[_MIRRORED.get(test.name, test.name)], right, left
    return None


def language(test: Expression) -> str | None:
    """The language that a test asks for. It is empty if the test allows several, and None if it is another test."""
    choices = operands(test, "||")
    if len(choices) > 1:
        return None if None in map(language, choices) else ""
    match comparison(test) or test:
        case ("eq", Call("LANG", (Variable(),)), Value(text=tag)):
            return tag
        case Call("LANGMATCHES", (Call("LANG", (Variable(),)), Value(text=tag))):
            return tag.strip("*")
        case Call("IN", (Call("LANG", (Variable(),)), *_)):
            return ""
    return None


def listed(test: Expression) -> Node | None:
    """The set that a test allows, if it only lists constants to allow or to exclude."""
    match comparison(test) or test:
        case ("eq", Variable(), constant) | Call("SAMETERM", (Variable(), Named() as constant)):
            return constant
        case ("ne", Variable(), constant):
            return Not(constant)
        case Call("IN" | "NOT IN" as name, (Variable(), *items)):
            constants = [item for item in items if isinstance(item, Named | Value)]
            if len(constants) == len(items):
                return union(constants) if name == "IN" else Not(union(constants))
        case Call("||"):
            choices = [listed(choice) for choice in operands(test, "||")]
            allowed = [choice for choice in choices if choice and not isinstance(choice, Not)]
            if len(allowed) == len(choices):
                return union(allowed)
        case Call("!", (Call() as inner,)):
            excluded = listed(inner)
            if excluded:
                return excluded.of if isinstance(excluded, Not) else Not(excluded)
    return None


def joined(path: Path, target: Node) -> Node:
    target = intersection([target])
    match target:
        case And(Anything(is_column=False), Not(Named() | Value() as excluded)):
            return Compare("ne", path, excluded)
    return Join(path, target)


def conditions(tests: list[Expression], path: Path, tag: str) -> list[Node]:
    """For each test, the things whose value at the end of the path passes it. `tag` is that value's language."""
    nodes = [_condition(test, path, tag) for test in tests]
    years = {node.operator: _year_starting(node.value) for node in nodes if isinstance(node, Compare)}
    start = years.get("ge")
    if len(nodes) == 2 and start and years.get("lt") == start + 1:
        return [Year("eq", path, Value(str(start), str(start)))]
    return nodes


def needs_one_value(test: Expression) -> bool:
    """Whether a test's tree says the same only of things that have a single value."""
    return any(isinstance(choice, Call) and choice.name in ("&&", "!") for choice in operands(test, "||"))


def _condition(test: Expression, path: Path, tag: str) -> Node:
    allowed = listed(test)
    if allowed:
        return joined(path, allowed)
    match comparison(test) or test:
        case Call("||"):
            return union([_condition(choice, path, tag) for choice in operands(test, "||")])
        case Call("&&"):
            return intersection(conditions(operands(test, "&&"), path, tag))
        case Call("!", (Call() as inner,)):
            return intersection([Join(path, Anything()), Not(_condition(inner, path, tag))])
        case (operator, Variable(), Value() as value):
            return Compare(operator, path, value)
        case (operator, Call("YEAR", (Variable(),)), Value() as year) if operator != "ne" and _is_year(year):
            return Year(operator, path, year)
        case Call("CONTAINS", (Call("YEAR", (Variable(),)), Value() as year)) if _is_year(year):
            # LC-QuAD 2.0's spelling of "in this year".
            return Year("eq", path, Value(year.text, year.text))
        case ("eq", subject, Value() as text):
            return _match("equals", subject, text, path, tag)
        case Call(name, (subject, Value() as text)) if name in _TEXT_OPERATORS:
            return _match(_TEXT_OPERATORS[name], subject, text, path, tag)
        case Call("REGEX", (subject, Value() as pattern, *flags)):
            return _regex(subject, pattern.text, flags, path, tag)
    raise unsupported(f"a filter with {_function(test)}")


def _match(operator: str, subject: Expression | Pattern, text: Value, path: Path, tag: str) -> Match:
    ignore_case = False
    while isinstance(subject, Call) and subject.name in ("STR", "LCASE", "UCASE"):
        if subject.name != "STR" and not ignore_case:
            if text.text != (text.text.lower() if subject.name == "LCASE" else text.text.upper()):
                raise unsupported(f"{subject.name} compared with text in another case")
            ignore_case = True
        subject = subject.arguments[0]
    if not isinstance(subject, Variable):
        raise unsupported(f"a filter with {_function(subject)}")
    return Match(operator, path, text, ignore_case, tag)


def _regex(
    subject: Expression | Pattern, pattern: str, flags: list[Expression | Pattern], path: Path, tag: str
) -> Match:
    plain = _PLAIN_REGEX.fullmatch(pattern)
    letters = "".join(flag.text if isinstance(flag, Value) else "?" for flag in flags)
    if not plain or letters not in ("", "i"):
        raise unsupported("a REGEX that is more than plain text")
    text = re.sub(r"\\(.)", r"\1", plain[2])
    node = _match(_ANCHORS[plain[1], plain[3]], subject, Value(quoted(text), text), path, tag)
    return replace(node, ignore_case=True) if letters else node


def _is_year(value: Value) -> bool:
    return bool(re.fullmatch(r"-?[0-9]{1,6}", value.text))


def _year_starting(date: Node) -> int | None:
    found = _NEW_YEAR.fullmatch(date.text) if isinstance(date, Value) else None
    return int(found[1]) if found else None


def _function(test: Expression | Pattern) -> str:
    """The name by which a user will know the part of a test that cannot be read."""
    if not isinstance(test, Call):
        return "a bare term"
    inner = [argument for argument in test.arguments if isinstance(argument, Call)]
    return _function(inner[0]) if inner and not test.name[0].isalpha() else test.name
