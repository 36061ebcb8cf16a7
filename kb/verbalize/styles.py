"""The choices of wording that leave a question's meaning alone."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Literal, get_args


@dataclass(frozen=True)
class Style:
    """How questions are put. `compile` takes each choice from the labelled questions.

    Args:
        wh: The word before a noun that is asked for.
        number: "Which employees work for Acme?" where several are likely, or always "Which employee works".
        having: "Has Jazz as its genre", "has the genre Jazz", or "Jazz is the genre of which album?".
        bounds: "At least 5", or "greater than or equal to 5".
        owners: "The mayor of Peru's capital", or "the mayor of the capital of Peru". Terse chains string
            labels together as they are: "What is the tracks of recording of Blue's album?"
    """

    wh: Literal["which", "what"] = "which"
    number: Literal["natural", "singular"] = "natural"
    having: Literal["as", "bare", "fronted"] = "as"
    bounds: Literal["short", "long"] = "short"
    owners: Literal["possessive", "of", "terse"] = "possessive"

    def variations(self) -> Iterator[tuple[str, Style]]:
        """The styles that differ from this one in one choice, each with that choice's name."""
        for choice in fields(self):
            for option in get_args(choice.type):
                if option != getattr(self, choice.name):
                    yield choice.name, replace(self, **{choice.name: option})
