"""The sentence of a lexicon entry, taken apart so that either end can be asked for."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from .english import conjugate, is_adverb, is_participle, lemmas, plural, plural_verb, verb_forms
from .words import PREPOSITIONS, STATES

End = Literal["s", "o"]
"""The subject or the object of a relation."""

_MODALS = ("can", "could", "may", "might", "must", "should", "will", "would")
_SHAPE = re.compile(r"\{(?P<first>[so])\} (?P<before>[^{}]+?)(?: \{(?P<second>[so])\}(?P<after>[^{}]*))?")
_ROLE = re.compile(r"(?P<article>the|an?) (?P<noun>.+) of")
_PASSIVE = re.compile(r"(?:(?P<adverb>\w+ly|first|last) )?(?P<participle>[\w-]+) by")
_OTHER_SPELLINGS = (
    (re.compile(r"[Tt]he (.+) of (\{.\}) (is|was) (\{.\})"), r"\4 \3 the \1 of \2"),
    (re.compile(r"(\{.\})['’]s (.+) (is|was) (\{.\})"), r"\4 \3 the \2 of \1"),
    (re.compile(r"(\{.\}) (is|was) (\{.\})['’]s (.+)"), r"\1 \2 the \4 of \3"),
    (re.compile(r"(\{.\}) has (\{.\}) as (?:its|their|his|her) (.+)"), r"\2 is the \3 of \1"),
    (re.compile(r"(\{.\}) has (\{.\}) as (an? .+)"), r"\2 is \3 of \1"),
)


def opposite(end: End) -> End:
    return "o" if end == "s" else "s"


@dataclass(frozen=True)
class Sentence:
    """`{first} verb before [the apposition] {second} after`.

    Args:
        first: The end that is the sentence's grammatical subject.
        verb: Its finite verb, in the singular.
        before: The words from there to the other end.
        apposition: What the other end is, where that is said before its name: "uses the engine {o}".
        after: The words after the other end.
        adverb: Stands before the verb.
        is_binary: Whether it has both ends. A boolean's has one: "{s} is in stock".
    """

    first: End
    verb: str
    before: str = ""
    apposition: str = ""
    after: str = ""
    adverb: str = ""
    is_binary: bool = True

    @cached_property
    def role(self) -> str:
        """The noun of "{o} is the capital of {s}", which says what the first end is."""
        found = _ROLE.fullmatch(self.before)
        return found["noun"] if found and self.is_copula and self.is_binary and not self.after else ""

    @property
    def is_copula(self) -> bool:
        return self.verb in ("is", "was")

    @property
    def preposition(self) -> str:
        """The one that leads to the other end, if any."""
        last = self.before.rpartition(" ")[2]
        return last if last in PREPOSITIONS else ""

    @cached_property
    def turned(self) -> Sentence | None:
        """The active for a passive and the passive for an active, where English has one."""
        if self.after or self.adverb or not self.is_binary:
            return None
        passive = _PASSIVE.fullmatch(self.before)
        if self.is_copula and passive and is_participle(passive["participle"]):
            verb = conjugate(passive["participle"], "VBZ" if self.verb == "is" else "VBD")
            return Sentence(opposite(self.first), verb, adverb=passive["adverb"] or "")
        if self.before or self._is_auxiliary or self.verb in ("has", "had"):
            return None
        participle = conjugate(self.verb, "VBN")
        return Sentence(opposite(self.first), "is" if self.verb.endswith("s") else "was", f"{participle} by")

    def leading_to(self, preposition: str) -> Sentence:
        """With another last preposition, or none: "was born before" for "was born on"."""
        return replace(self, before=joined(self.before.removesuffix(self.preposition), preposition))

    def predicate(self, second: str = "", *, many: bool = False, negated: bool = False) -> str:
        """All but the first end: "reports to Bob", "are not in stock"."""
        if negated:
            auxiliary, verb = self._split(many)
            return joined(auxiliary, "not", self.adverb, verb, self._before(many), second, self.after)
        if not many:
            return joined(self.adverb, self.verb, self.before, second, self.after)
        return joined(self.adverb, plural_verb(self.verb), self._before(many), second, self.after)

    def inverted(self, first: str, second: str = "", *, many: bool = False, negated: bool = False) -> str:
        """As a question goes on: "does Alice report to"."""
        auxiliary, verb = self._split(many)
        subject = joined(first, "not" if negated else "")
        return joined(auxiliary, subject, self.adverb, verb, self._before(many), second, self.after)

    def with_verb(self, verb: str) -> Sentence:
        return replace(self, verb=verb)

    @property
    def _is_auxiliary(self) -> bool:
        is_perfect = self.verb in ("has", "had") and is_participle(self.before.partition(" ")[0])
        return self.is_copula or is_perfect or self.verb in _MODALS

    def _before(self, many: bool) -> str:
        """As in "are members of" for "is a member of"."""
        article, _, noun = self.before.partition(" ")
        return plural(noun) if many and self.is_copula and article in ("a", "an") else self.before

    def _split(self, many: bool) -> tuple[str, str]:
        """The auxiliary that a question or a negation takes, and what is left of the verb."""
        if self._is_auxiliary:
            return plural_verb(self.verb) if many else self.verb, ""
        if not self.verb.endswith("s"):
            return "did", conjugate(self.verb, "VB")
        return "do" if many else "does", conjugate(self.verb, "VB")


@lru_cache(maxsize=16384)
def read_sentence(text: str) -> Sentence:
    """Raises `ValueError` with the reason if questions cannot be made from it."""
    plain = " ".join(text.split()).removesuffix(".")
    for pattern, usual in _OTHER_SPELLINGS:
        if pattern.fullmatch(plain):
            plain = pattern.sub(usual, plain)
    found = _SHAPE.fullmatch(plain)
    if not found or found["first"] == found["second"]:
        raise ValueError(f"{text!r} must begin with {{s}} or {{o}}, go on with a verb, and hold the other once")
    parts = found["before"].split()
    adverb = parts.pop(0) if len(parts) > 1 and is_adverb(parts[0]) else ""
    verb = parts.pop(0)
    if not _is_finite(verb):
        raise ValueError(f'{text!r} needs a verb such as "is", "owns" or "wrote" in place of {verb!r}')
    after = (found["after"] or "").strip()
    apposition = ""
    if found["second"] and "the" in parts and not after:
        start = len(parts) - parts[::-1].index("the")
        if PREPOSITIONS.isdisjoint(parts[start:]) and (start > 1 or verb not in ("is", "was")):
            apposition = " ".join(parts[start:])
            del parts[start - 1 :]
    first: End = "s" if found["first"] == "s" else "o"
    return Sentence(first, verb, " ".join(parts), apposition, after, adverb, bool(found["second"]))


def from_predicate(predicate: str) -> Sentence:
    """A predicate that is already worded, so that it can be denied or asked."""
    parts = predicate.split(" ")
    adverb = parts.pop(0) if len(parts) > 1 and is_adverb(parts[0]) else ""
    return Sentence("s", parts[0], " ".join(parts[1:]), adverb=adverb, is_binary=False)


def _is_finite(verb: str) -> bool:
    last = verb.rpartition("-")[2]
    is_coined = last.endswith("s") and "VERB" not in lemmas(last)
    return verb in _MODALS or is_coined or not verb_forms(last).isdisjoint(("VBZ", "VBD"))


def be_before(participle: str, preposition: str = "") -> str:
    """As in "was founded" and "is owned"."""
    return "is" if participle in STATES or f"{participle} {preposition}" in STATES else "was"


def joined(*parts: str) -> str:
    return " ".join(part.strip() for part in parts if part.strip())
