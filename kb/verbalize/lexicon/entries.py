"""An entry of the lexicon: how one relation or class is said."""

import unicodedata
from typing import Literal, Self

from pydantic import BaseModel, field_validator, model_validator

from ..sentences import End, Sentence, read_sentence

Source = Literal["user", "built-in", "labels", "model", "rule", "graph"]
"""An entry from `graph` is a rule's, with the types that the user's graph shows."""
Several = Literal["", "subjects", "objects", "both", "neither"]
VALUE_TYPES = ("date", "number", "text", "boolean", "class")
"""Types that say how an object is worded, and are not a noun for it."""
SURE = 0.5
"""A question that rests on an entry with less confidence is marked as unsure."""


class Entry(BaseModel, frozen=True, extra="forbid"):
    """How a relation is said.

    Args:
        sentence: Holds the subject as `{s}` and the object as `{o}`. A boolean's has only `{s}`. Without a sentence,
            the other fields guide whoever writes one.
        subject_noun: Fits "{s} is the ... of {o}".
        object_noun: Fits "{o} is the ... of {s}".
        subject_type: What every subject is, such as "person" or "film".
        object_type: The same for objects, or one of `VALUE_TYPES`.
        several: At which end there tend to be several for one at the other. It decides between singular and plural.
        unit: Follows a number.
        symmetric: Whether the relation holds both ways.
        transitive: Whether its sentence also holds over several steps, as "is part of" does.
        also: Other sentences for it, which the check accepts.
        qualifier: How it is said of a record, such as "as {o}" for the character of a performance.
        inverse_of: The field of a record that this relation follows backwards, so that one path serves for both.
        noun: For a class, what one member is called.
        label: The relation's name in its schema.
        description: What it means, for the model that writes its sentence.
        source: Who wrote the entry.
        confidence: From 0 to 1, how far that source is trusted with it. It ranks entries, and is no probability.
    """

    sentence: str = ""
    subject_noun: str = ""
    object_noun: str = ""
    subject_type: str = ""
    object_type: str = ""
    several: Several = ""
    unit: str = ""
    symmetric: bool = False
    transitive: bool = False
    also: tuple[str, ...] = ()
    qualifier: str = ""
    inverse_of: str = ""
    noun: str = ""
    label: str = ""
    description: str = ""
    source: Source = "user"
    confidence: float = 1.0

    @field_validator("sentence", "subject_noun", "object_noun", "subject_type", "object_type", "qualifier", "noun")
    @classmethod
    def _one_line(cls, text: str) -> str:
        return unicodedata.normalize("NFC", " ".join(text.split()))

    @field_validator("subject_type", "object_type")
    @classmethod
    def _known_type(cls, text: str) -> str:
        return text.lower() if text.lower() in (*VALUE_TYPES, "person", "place") else text

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        for text in filter(None, (self.sentence, *self.also)):
            sentence = read_sentence(text)
            if not sentence.is_binary and (sentence.first != "s" or self.object_type != "boolean"):
                raise ValueError(f'{text!r} needs both {{s}} and {{o}}, unless object_type = "boolean"')
        if self.qualifier and self.qualifier.count("{o}") != 1:
            raise ValueError(f"the qualifier {self.qualifier!r} must hold {{o}} once")
        return self

    @property
    def parsed(self) -> Sentence:
        return read_sentence(self.sentence)

    @property
    def is_sure(self) -> bool:
        return self.confidence >= SURE

    @property
    def is_guess(self) -> bool:
        return self.source in ("rule", "graph")

    @property
    def value_type(self) -> str:
        """The object's type, if that is one of `VALUE_TYPES`."""
        return self.object_type if self.object_type in VALUE_TYPES else ""

    def role(self, end: End) -> str:
        """What that end is of the other one: "capital"."""
        if self.parsed.first == end and self.parsed.role:
            return self.parsed.role
        return self.subject_noun if end == "s" else self.object_noun

    def type(self, end: End) -> str:
        """What that end is, whatever stands at the other one: "city"."""
        given = self.subject_type if end == "s" else self.object_type
        if not given and self.parsed.first != end:
            return self.parsed.apposition
        return given
