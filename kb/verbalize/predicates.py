"""Predicates for the clauses of a set: "was directed by Ozu", "has the largest area"."""

import re
from typing import Literal, Protocol

from ..forms.ast import Compare, During, Edge, Extreme, Form, Join, Named, Node, Value
from .analysis import Description, describe
from .english import PREPOSITIONS, deed_of, indefinite, is_participle, is_plural, plural, plural_verb, singular, stems
from .schema import domain_noun, edge_label, is_about_time, measure_noun, names_of

Having = Literal["of", "as", "bare", "listed"]
"""Ways to say one thing: has "the genre of jazz", "jazz as its genre", "the genre jazz", "jazz among its genres"."""

_AMOUNTS = {"lt": "less than", "le": "less than or equal to", "gt": "greater than", "ge": "greater than or equal to"}
_TIMES = {"lt": "before", "le": "on or before", "gt": "after", "ge": "on or after"}
_LARGEST = {"ARGMAX": "largest", "ARGMIN": "smallest"}
_LATEST = {"ARGMAX": "latest", "ARGMIN": "earliest"}
_MOST_RECENTLY = {"ARGMAX": "most recently", "ARGMIN": "first"}
_THINGS_DONE = re.compile(r"(?P<things>.*s) (?!lived)(?P<done>\w+[^e]ed)")
_STILL_TRUE = {"used": "uses", "supported": "supports"}
# "The place in line of X" and "the award received of X" do not parse.
_TAKES_NO_OF = re.compile(" (in|for) |ed$")
_WHOLE_DATE = re.compile("[-/ ].*[-/ ]")


class NounPhrases(Protocol):
    """Words the sets that a predicate mentions."""

    def phrase(self, node: Node, kind: str = "") -> str: ...

    def role_phrase(self, edge: Edge, target: Node, head: str = "") -> str: ...


class Predicates:
    """Words the clauses of one form in one style. Where a method takes `many`, that makes the subject plural.

    Args:
        form: The form that the clauses come from. It supplies their names.
        having: How to say that something has a property.
        nouns: Words the sets inside the clauses.
    """

    def __init__(self, form: Form, having: Having, nouns: NounPhrases) -> None:
        self._form = form
        self._having = having
        self._nouns = nouns

    def joined(self, clauses: list[Node], *, many: bool = False) -> str:
        """Clauses as one predicate: "was directed by Ozu and has the genre drama"."""
        parts: list[str] = []
        for clause in sorted(clauses, key=self._position):
            if isinstance(clause, During):
                parts.append(self._when(clause))
                continue
            if parts:
                parts.append("and")
            predicate = self._predicate(clause, many)
            parts.append(_for_many(predicate) if many else predicate)
        return " ".join(parts)

    def relative(self, clauses: list[Node], *, many: bool = False) -> str:
        """Clauses as they follow a noun: "in 1990", "with the genre drama", "that was directed by Ozu"."""
        predicate = self.joined(clauses)
        if isinstance(clauses[0], During):
            return predicate
        conditions = [clause for clause in clauses if not isinstance(clause, During)]
        if len(conditions) == 1 and predicate.startswith("has "):
            return "with " + predicate.removeprefix("has ")
        if many:
            predicate = self.joined(clauses, many=True)
        # "That is what Lima is part of" becomes "that Lima is part of".
        return "that " + re.sub("^(is|are) what ", "", predicate)

    def _position(self, clause: Node) -> int:
        """Short clauses go first, so that none seems to belong to another's inner set. Times go last."""
        if isinstance(clause, During):
            return 2
        if isinstance(clause, Join) and not names_of(self._form, clause.target):
            return 1
        return 0

    def _predicate(self, clause: Node, many: bool) -> str:
        match clause:
            case Join((edge,), target) if edge.reverse:
                return self._is_object_of(edge, target, many)
            case Join((edge,), target) if edge_label(self._form, edge).kind == "noun":
                return self._has(edge, target)
            case Join((edge,), target):
                return self._does(edge, target)
            case Extreme():
                return self._superlative(clause)
            case Compare():
                return self._comparison(clause)
        return f"is {self._nouns.phrase(clause)}"

    def _when(self, clause: During) -> str:
        if clause.when.text.upper() == "NOW":
            return "now"
        return f"in {self._nouns.phrase(clause.when)}"

    def _superlative(self, clause: Extreme) -> str:
        """As in "has the largest area", "was founded first" and "has the earliest release date"."""
        measure = measure_noun(self._form, clause.path[0])
        if not is_about_time(self._form, clause.path):
            return f"has the {_LARGEST[clause.operator]} {measure}"
        if is_participle(measure):
            return f"was {measure} {_MOST_RECENTLY[clause.operator]}"
        return f"has the {_LATEST[clause.operator]} {measure}"

    def _comparison(self, clause: Compare) -> str:
        """As in "has an area less than 5", "was founded before 1900" and "has a release date after 1990"."""
        measure = measure_noun(self._form, clause.path[0])
        bound = self._nouns.phrase(clause.value)
        if not is_about_time(self._form, clause.path, clause.value):
            return f"has {_some(measure)} {_AMOUNTS[clause.operator]} {bound}"
        if is_participle(measure):
            return f"was {measure} {_TIMES[clause.operator]} {bound}"
        return f"has {_some(measure)} {_TIMES[clause.operator]} {bound}"

    def _is_object_of(self, edge: Edge, target: Node, many: bool) -> str:
        """A reversed relation: "is the capital of Peru", "is what Lima is part of"."""
        label = edge_label(self._form, edge)
        if label.kind != "noun":
            return f"is what {self._nouns.phrase(target)} {self._verb_phrase(edge)}"
        names = names_of(self._form, target)
        kind = domain_noun(self._form, edge)
        if label.lists_members and names and kind:
            # One of the "schools of this type" "has the school type Public".
            return f"has the {kind} {names}"
        if many:
            head = plural(label.text)
        elif is_plural(label.text):
            head = indefinite(singular(label.text))
        else:
            head = f"the {label.text}"
        return f"is {self._nouns.role_phrase(edge, target, head)}"

    def _does(self, edge: Edge, target: Node) -> str:
        """A relation that is no noun: "appears in Ran", "is part of the series Dune", "was founded in 1900"."""
        label = edge_label(self._form, edge)
        phrase = self._nouns.phrase(target)
        if isinstance(target, Named) and label.object_type:
            phrase = f"the {singular(label.object_type)} {phrase}"
        if isinstance(target, Value) and is_participle(label.verb.split()[-1]):
            preposition = "on" if _WHOLE_DATE.search(phrase) else "in"
            return f"was {label.verb} {preposition} {phrase}"
        return f"{self._verb_phrase(edge)} {phrase}"

    def _verb_phrase(self, edge: Edge) -> str:
        """What stands between subject and object: "appears in", "is designed by", "is an expansion for"."""
        label = edge_label(self._form, edge)
        if label.kind == "verb":
            return label.verb
        if _begins_with_noun(label.verb):
            return f"is {indefinite(label.verb)}"
        return f"is {label.verb}"

    def _has(self, edge: Edge, target: Node) -> str:
        """A relation that is a noun, with a shorter wording where the target only repeats that noun."""
        inner = describe(self._form, target)
        match inner:
            case Description("", [Join((step,), end)]) if step == Edge(edge.id, reverse=True):
                # "Has the same genre as Ran".
                noun = singular(edge_label(self._form, edge).text)
                return f"has the same {noun} as {self._nouns.phrase(end)}"
            case Description("", [Join((step,), end)]) if self._only_repeats(step, edge):
                # "Has [a national anthem with the anthem] X".
                return self._has(edge, end)
        return self._has_target(edge, target, inner)

    def _only_repeats(self, step: Edge, before: Edge) -> bool:
        """Whether a step inside a record says no more than the record's class and the relation that led to it."""
        if step.reverse or step == before:
            return False
        words = stems(edge_label(self._form, step).text)
        already_said = stems(edge_label(self._form, before).text) & stems(domain_noun(self._form, step))
        return bool(words) and words <= already_said

    def _has_target(self, edge: Edge, target: Node, inner: Description) -> str:
        verb, noun = _verb_and_noun(edge_label(self._form, edge).text)
        deed = deed_of(noun)
        if deed and self._having == "of":
            # "Was directed by Ozu".
            return f"was {deed} by {self._nouns.phrase(target, noun)}"
        name = names_of(self._form, target)
        if name and verb == "has":
            return self._has_named(edge, target, noun)
        if name:
            # "Created the language Lisp".
            return f"{verb} the {noun} {name}"
        if not inner.clauses:
            # "Has a city as its capital".
            return f"has {self._nouns.phrase(target)} as its {noun}"
        if isinstance(inner.clauses[-1], Extreme):
            # "Has the engine with the largest mass".
            return f"{verb} the {noun} {self.relative(inner.clauses)}"
        # "Has an engine that was designed by Ada".
        return f"{verb} {indefinite(inner.noun or noun)} {self.relative(inner.clauses)}"

    def _has_named(self, edge: Edge, target: Node, noun: str) -> str:
        """A property with a name or a literal, in the chosen way of `Having` if that suits the label."""
        label = edge_label(self._form, edge).text
        name = names_of(self._form, target)
        has_one = noun == label
        if isinstance(target, Value) and (self._having != "bare" or noun in PREPOSITIONS):
            # "Has an area of 5".
            return f"has {_some(measure_noun(self._form, edge))} of {name}"
        if self._having == "listed" and is_plural(label):
            return f"has {name} among its {label}"
        if self._having == "as" or (self._having == "of" and _TAKES_NO_OF.search(noun)):
            role = f"its {noun}" if has_one else indefinite(noun)
            return f"has {name} as {role}"
        # "The place of birth of Lima" and "the genre of Genre Fiction" would mislead.
        is_clear_with_of = " of " not in noun and stems(noun).isdisjoint(stems(name))
        if self._having == "of" and has_one and is_clear_with_of:
            return f"has the {noun} of {name}"
        return f"has the {noun} {name}"


def _verb_and_noun(label: str) -> tuple[str, str]:
    """One "has" a "genre" of one's "genres", but "created" a "language" of one's "languages created"."""
    found = _THINGS_DONE.fullmatch(label)
    if not found:
        return "has", singular(label)
    verb = _STILL_TRUE.get(found["done"], found["done"])
    return verb, singular(found["things"])


def _for_many(predicate: str) -> str:
    """A predicate for a plural subject: "have jazz as their genre"."""
    predicate = predicate.replace(" as its ", " as their ")
    predicate = predicate.replace(" among its ", " among their ")
    verb, _, rest = predicate.partition(" ")
    return f"{plural_verb(verb)} {rest}"


def _some(noun: str) -> str:
    """As in "an area" and "floors"."""
    return noun if is_plural(noun) else indefinite(noun)


def _begins_with_noun(complement: str) -> bool:
    """Whether it needs an article, as "expansion for" does. "Based on", "part of" and "compatible with" do not."""
    words = complement.split()
    if any(is_participle(word) for word in words):
        return False
    first = words[0]
    return not (first in PREPOSITIONS or first == "part" or first.endswith(("ble", "ly")))
