"""The fields that say how far a predicted row and its facts can be trusted."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from ..rows import Row, field_key
from .ids import plain_id

Fact = dict[str, Any]
"""A `label` and an `id`, which may be empty. A predicted fact also has its guards and its `sources`,
and may have `evidence` and a `verdict`."""

STATUSES = ("found", "none", "unknown", "withheld")
STANDING = ("facts", "withheld", "conflicts")
FACT_LISTS = (*STANDING, "rejected")
ACCEPTED = "accepted"
REJECTED = "rejected"

# A spreadsheet saves truth values in its own language.
_TRUE = ("true", "1", "yes", "y", "x", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda")
_FALSE = ("false", "0", "no", "n", "falsch", "faux", "falso", "onwaar", "falskt", "fałsz")
# Some tick with an x and some cross out with it, so it is no verdict.
_ACCEPTING = {*_TRUE, "accept", ACCEPTED, "ok", "okay", "right", "correct", *"✓✔☑✅"} - {"x"}
_REJECTING = {*_FALSE, "reject", REJECTED, "wrong", "incorrect", *"✗✘❌"}
_EVIDENCE = {"document": str, "quote": str, "start": int, "end": int}


def truth(value: object) -> bool:
    word = str(value).strip().casefold().removesuffix(".0")
    if word not in _TRUE + _FALSE:
        raise ValueError("true or false")
    return word in _TRUE


def share(value: object) -> float:
    text = str(value).strip().replace(",", ".")
    try:
        number = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1:
        raise ValueError("a number from 0 to 1")
    return number


def status(value: object) -> str:
    word = str(value).strip().casefold()
    if word not in STATUSES:
        raise ValueError(f"one of {', '.join(STATUSES)}")
    return word


def verdict(value: object) -> str:
    word = str(value).strip().casefold().removesuffix(".0").rstrip(".!\ufe0f")
    if word not in _ACCEPTING | _REJECTING:
        raise ValueError("accept, reject or empty")
    return ACCEPTED if word in _ACCEPTING else REJECTED


Readers = Mapping[str, Callable[[object], Any]]
OF_ROW: Readers = {"status": status, "known": truth}
OF_FACT: Readers = {"confidence": share, "precision": share, "prior_only": truth, "known": truth}
OF_REVIEW: Readers = {"verdict": verdict}


def read_guards(row: Row, fields: Mapping[str, Any], readers: Readers, *, strict: bool) -> dict[str, Any]:
    """The guards that are filled in, from fields by their key.

    Unless `strict`, a value of another kind is passed over: the user's own `status` column may mean anything.
    """
    guards = {}
    for name, read in readers.items():
        value = fields.get(field_key(name))
        if value is None or not str(value).strip():
            continue
        try:
            guards[name] = read(value)
        except ValueError as expected:
            if strict:
                raise row.error(f"{name} must be {expected}, not {value!r}") from None
    return guards


def listed_facts(row: Row, key: str) -> list[Fact]:
    """One of the lists of facts in a row that `predict` wrote."""
    items = row.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise row.error(f"{key.title()} must be a list of facts, each with a `label`")
    facts = []
    for item in items:
        fields = {field_key(name): value for name, value in item.items()}
        fact = {name: value for name, value in item.items() if value is not None and name not in OF_FACT}
        fact["label"] = row.as_text(fields.get("label"), "a fact's label")
        fact["id"] = plain_id(row.as_text(fields.get("id"), "a fact's id"))
        if not fact["label"]:
            raise row.error(f"a fact in {key.title()} has no `label`")
        check_evidence(row, fact.get("evidence", []))
        facts.append(fact | read_guards(row, fields, {**OF_FACT, **OF_REVIEW}, strict=True))
    return facts


def check_evidence(row: Row, evidence: object) -> None:
    if not isinstance(evidence, list) or not all(map(_is_quote, evidence)):
        raise row.error(f"a fact's evidence must be a list of objects, each with {', '.join(_EVIDENCE)}")


def _is_quote(item: object) -> bool:
    return isinstance(item, dict) and all(isinstance(item.get(key), kind) for key, kind in _EVIDENCE.items())
