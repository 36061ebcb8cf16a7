"""Units by their written names, and conversion between them. Pint is loaded when it is first needed."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

_DATA = tomllib.loads(Path(__file__).with_name("units.toml").read_text("utf-8"))
_DOUBTFUL = frozenset(_DATA["doubtful"].split())
_ALIASES: dict[str, str] = _DATA["aliases"]
_POWERS: dict[str, int] = _DATA["powers"]
_EXPONENTS = {"2": 2, "²": 2, " squared": 2, "3": 3, "³": 3, " cubed": 3}
_FACTOR = re.compile(
    rf"(?:(?P<power>(?i:{'|'.join(_POWERS)}))[ _])?(?P<name>.+?)(?:(?:\^|\*\*)?(?P<exponent>{'|'.join(_EXPONENTS)}))?"
)
_PER = re.compile(r" ?/ ?| per (?!cent\b)")
_NAME = re.compile(r"[A-Za-zµμΩ]+(?:[ _][A-Za-z]+){0,2}")

ORDINARY_WORDS = frozenset(_DATA["words"].split())
TRAILERS: list[str] = _DATA["trailers"]

Unit = Any
"""A `pint.Unit`."""


def check_unit(name: str) -> str:
    """The name, if values can be converted to it."""
    name = name.strip()
    if name in _DATA["common"]:
        return name
    if _is_doubtful(name):
        raise ValueError(f"{name!r} may be several units; name one, as in 'tonne', 'US liquid gallon' or 'nanometre'")
    if _asked_unit(name) is None:
        raise ValueError(f"{name!r} is no unit that Pint knows, such as 'metres', 'km²' or 'kg'; a count needs none")
    return name


def is_unit(name: str) -> bool:
    return _written_unit(name) is not None


def convert(amount: float, name: str, target: str) -> float | None:
    """An amount in the target unit. None if its own is unknown, in doubt, or measures something else."""
    if name == target:
        return amount
    unit = _written_unit(name)
    goal = _asked_unit(target)
    if unit is None or goal is None:
        return None
    if unit == goal:
        return amount
    if _is_doubtful(name) or _base(unit) != _base(goal):
        return None
    try:
        return float(_registry().convert(amount, unit, goal))
    except TypeError:
        # A rate in degrees Celsius, say, has no one conversion.
        return None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@lru_cache(maxsize=256)
def _base(unit: Unit) -> Unit:
    """Finer than the dimension, by which degrees, bytes and percentages are all alike."""
    return _registry().get_root_units(unit)[1]


def _is_doubtful(name: str) -> bool:
    factors = _PER.split(name.lower().replace(".", ""))
    return any(factor.removesuffix("s") in _DOUBTFUL for factor in factors)


@lru_cache(maxsize=256)
def _asked_unit(name: str) -> Unit | None:
    """A catalogue may also use Pint's own expressions."""
    return _written_unit(name) or _parsed(name)


@lru_cache(maxsize=65536)
def _written_unit(name: str) -> Unit | None:
    """Such as "sq. mi", "km2" or "miles per hour". Pint evaluates arithmetic, so it is given only names."""
    plain = " ".join(name.replace(".", " ").replace("-", " ").split())
    factors = [_factor(part) for part in _PER.split(plain, maxsplit=1)]
    if any(factor is None for factor in factors):
        return None
    first: Unit = factors[0]
    return first / factors[1] if len(factors) > 1 else first


def _factor(text: str) -> Unit | None:
    found = _FACTOR.fullmatch(text)
    if not found:
        return None
    unit = _named(found["name"])
    power = _POWERS.get((found["power"] or "").lower(), 1) * _EXPONENTS.get(found["exponent"], 1)
    return None if unit is None else unit**power


def _named(name: str) -> Unit | None:
    lower = name.lower()
    if lower in _ALIASES:
        return _parsed(_ALIASES[lower])
    if _NAME.fullmatch(name):
        # Case tells mW from MW, so it is given up only for "KM" and "Feet".
        unit = _parsed(name.replace(" ", "_")) or (len(name) > 1 and _parsed(lower.replace(" ", "_")))
        if unit:
            return unit
    english = _translations().get(lower)
    return _parsed(english) if english else None


def _parsed(expression: str) -> Unit | None:
    try:
        unit = _registry().parse_units(expression)
    except Exception:
        # Pint's parser raises whatever its tokenizer or Python's arithmetic does.
        return None
    return unit if str(unit) not in ("", "dimensionless") else None


@cache
def _translations() -> dict[str, str]:
    from babel.units import format_unit

    english = {}
    for key in _DATA["translated"].split():
        for language in _DATA["languages"].split():
            # These amounts reach each plural form.
            written = [format_unit(amount, key, "long", locale=language) for amount in (1, 2, 5)]
            written.append(format_unit(2, key, "short", locale=language))
            for text in written:
                name = " ".join(text.lstrip("125").lower().split())
                english[name] = key.partition("-")[2].replace("-", " ")
    return english
