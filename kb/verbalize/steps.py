"""A form's steps as a model reads them: short, in the schema's own words, and owing nothing to a guessed sentence."""

import itertools
from collections.abc import Iterator

from .descriptions import Link, Things

_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "during": "in"}
_EXTREMES = {"ARGMAX": "max", "ARGMIN": "min"}


def step_list(asked: Things) -> str:
    """As in `?x a [film]; ?x [director] Ozu`. `?x` is what is asked for."""
    variables = (f"?{letter}{number or ''}" for number in itertools.count() for letter in "xyzuvw")
    return "; ".join(_steps(asked, next(variables), variables))


def _steps(things: Things, variable: str, variables: Iterator[str]) -> Iterator[str]:
    for noun in things.classes:
        yield f"{variable} a [{noun}]"
    for mention in things.mentions:
        yield f"{variable} = {mention.name}"
    for link in things.links:
        yield from _link_steps(link, variable, variables)
    for other in things.also:
        yield from _steps(other, variable, variables)
    if things.is_count:
        yield f"count {variable}"


def _link_steps(link: Link, variable: str, variables: Iterator[str]) -> Iterator[str]:
    relation = link.entry.label or link.entry.parsed.predicate()
    end = link.end if link.entry.label or link.entry.parsed.first == "s" else "so"[link.end == "s"]
    is_inner = not link.ranking and not link.other.is_named
    inner = next(variables) if is_inner else ""
    for name in [mention.name for mention in link.other.mentions if not is_inner] or [inner]:
        other = " ".join(filter(None, (_SIGNS.get(link.comparison), _EXTREMES.get(link.ranking), name)))
        yield f"{variable} [{relation}] {other}" if end == "s" else f"{other} [{relation}] {variable}"
    for qualifier in link.qualifiers:
        yield from _link_steps(qualifier, "with", variables)
    if is_inner:
        yield from _steps(link.other, inner, variables)
