"""A form's steps as a model reads them: short, in the schema's own words, and owing nothing to a guessed sentence."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from .descriptions import Link, Things
from .sentences import joined

_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "ne": "!=", "eq": "=", "during": "in"}
_EXTREMES = {"ARGMAX": "max", "ARGMIN": "min"}


def step_list(asked: Things) -> str:
    """As in `?x a [film]; ?x [director] Ozu`. `?x` is what is asked for."""
    variables = (f"?{letter}{number or ''}" for number in itertools.count() for letter in "xyzuvw")
    return "; ".join(_steps(asked, next(variables), variables))


def _steps(things: Things, variable: str, variables: Iterator[str]) -> Iterator[str]:
    for noun in things.classes:
        yield f"{variable} a [{noun}]"
    if things.mentions:
        yield f"{variable} = {things.names}"
    for link in things.links:
        yield from _link_steps(link, variable, variables)
    for other in things.also:
        yield from _steps(other, variable, variables)
    for other in things.excluded:
        yield f"not ({'; '.join(_steps(other, variable, variables))})"
    for alternatives in things.choices:
        yield " or ".join(f"({'; '.join(_steps(each, variable, variables))})" for each in alternatives)
    if things.is_count or things.aggregate or things.is_ask:
        yield f"{things.aggregate.lower() or ('count' if things.is_count else 'is there')} {variable}"
    for column in things.columns:
        further = next(variables)
        yield from (*_steps(column, further, variables), f"also give {further}")


def _link_steps(link: Link, variable: str, variables: Iterator[str]) -> Iterator[str]:
    if link.is_negated:
        yield f"not ({'; '.join(_link_steps(replace(link, is_negated=False), variable, variables))})"
        return
    relation = f"[{link.entry.label or link.sentence.predicate()}]{'+' * link.is_repeated}"
    is_subject = link.end == "s" if link.entry.label else link.leads
    operator = _EXTREMES.get(link.ranking) or _SIGNS.get(link.comparison, link.comparison)
    is_inner = link.counts or not (link.ranking or link.other.is_named)
    inner = next(variables) if is_inner else link.other.names
    other = inner if link.counts else joined(operator, inner)
    yield f"{variable} {relation} {other}" if is_subject else f"{other} {relation} {variable}"
    for qualifier in link.qualifiers:
        yield from _link_steps(qualifier, "with", variables)
    if is_inner:
        yield from _steps(link.other, inner, variables)
    if link.counts:
        yield joined(f"count {inner}", operator, link.bound.names if link.bound and not link.ranks else "")
    if link.ranks and link.bound:
        yield f"top {link.bound.names}"
