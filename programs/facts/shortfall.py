"""Telling the user what it would take to prove a precision floor."""

import math

from .precision import fewest_facts_to_prove
from .state import RelationConfig

_HOW = ", and then `optimize` again (past 200 subjects, with a higher --tune-rows)."


def shortfall(config: RelationConfig, floor: float) -> str | None:
    """Why no fact of the relation can pass the floor, or None if some can."""
    proof = config.proof
    if proof.bound(1) >= floor:
        return None
    opening = f"{config.relation.name}: a precision of {floor:g} cannot be shown, so its facts are withheld."
    if config.rule == "prior":
        return f"{opening} It is answered from other subjects' facts, with no model."
    known = len(config.known)
    growth = proof.growth_to_prove(floor)
    if growth is not None and growth > 1:
        return f"{opening} It takes about {math.ceil((growth - 1) * known)} more known subjects{_HOW}"
    # Half of the known subjects are tuned on.
    more = max(2 * fewest_facts_to_prove(floor) - known, known)
    if not proof.pooled:
        return f"{opening} It takes at least {more} more known subjects{_HOW}"
    return (
        f"{opening} Too few of its surest held-out facts were right. It takes a better model or prompts, "
        f"or at least {more} more known subjects{_HOW}"
    )
