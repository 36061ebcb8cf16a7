"""Every method of question generation, as a selector, an ordering and a prompt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ...errors import unknown
from ...kb.forms.ast import Form
from ...programs.questions.state import Prompt
from .selectors import Pool, Selection, at_random, by_structure, by_text, by_uncertainty

Ordering = Literal["selected", "hops", "length", "uncertainty", "similarity", "random"]


@dataclass(frozen=True)
class Method:
    """A selector of None takes the user's demonstrations, or for the template needs none."""

    selector: Callable[[Pool], Selection] | None
    ordering: Ordering
    prompt: Prompt


METHODS = {
    "default": Method(by_structure, "hops", "rewrite"),
    "template": Method(None, "selected", "template"),
    "paper": Method(by_structure, "hops", "chain"),
    "kqg-cot": Method(by_structure, "selected", "chain"),
    "standard": Method(at_random, "selected", "none"),
    "random-cot": Method(at_random, "selected", "narrative"),
    "manual-cot": Method(None, "selected", "narrative"),
    "active-cot": Method(by_uncertainty, "selected", "narrative"),
    "active-cot+": Method(by_uncertainty, "hops", "narrative"),
    "auto-cot": Method(by_text, "selected", "narrative"),
    "auto-cot+": Method(by_text, "hops", "narrative"),
    "no-cot": Method(by_structure, "hops", "none"),
    "no-clustering": Method(at_random, "hops", "chain"),
    "no-structure": Method(by_text, "hops", "chain"),
    "order-uncertainty": Method(by_structure, "uncertainty", "chain"),
    "order-similarity": Method(by_structure, "similarity", "chain"),
    "order-random": Method(by_structure, "random", "chain"),
    "order-length": Method(by_structure, "length", "chain"),
}


def method_name(name: str) -> str:
    """The method's key in `METHODS`, from any letter case or the paper's own name."""
    key = {"kqg-cot+": "paper"}.get(spelt := name.strip().lower().replace("_", "-"), spelt)
    if key not in METHODS:
        raise unknown("method", name, METHODS)
    return key


def order(forms: Sequence[Form], ordering: Ordering, pool: Pool) -> list[int]:
    """The positions of the forms in the prompt's order. Similarity depends on the query, so the program sorts by it."""
    keys: Sequence[object]
    match ordering:
        case "hops":
            keys = [(form.hops, len(form.subtrees)) for form in forms]
        case "length":
            keys = [len(form.text) for form in forms]
        case "uncertainty":
            keys = [-doubt for doubt in pool.uncertainty(forms)]
        case "random":
            keys = [pool.rng.random() for _ in forms]
        case _:
            keys = range(len(forms))
    return sorted(range(len(forms)), key=keys.__getitem__)  # pyright: ignore
