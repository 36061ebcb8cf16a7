"""Noun phrases and predicates for the parts of a form, made by rule from its grammar and its schema's names."""

import re
from dataclasses import dataclass, field
from typing import Literal

from ..forms.ast import (
    ATTRIBUTE,
    And,
    Class,
    Compare,
    Count,
    During,
    Edge,
    Extreme,
    Form,
    Join,
    Named,
    Node,
    Path,
    Value,
)
from .english import (
    PREPOSITIONS,
    Label,
    deed_of,
    indefinite,
    is_participle,
    is_plural,
    label_of,
    plural,
    plural_verb,
    singular,
    stems,
    words_of,
)

_AMOUNTS = {"lt": "less than", "le": "less than or equal to", "gt": "greater than", "ge": "greater than or equal to"}
_TIMES = {"lt": "before", "le": "on or before", "gt": "after", "ge": "on or after"}
_BARE_MEASURES = ("number", "amount", "value", "rate")
_LARGEST = {"ARGMAX": "largest", "ARGMIN": "smallest"}
_LATEST = {"ARGMAX": "latest", "ARGMIN": "earliest"}
# Nouns for an event or a tie between things. Such a set belongs to its parties: "the marriage of Ada".
_TIE = re.compile(r"(ship|iage|[mr]ance|tenure|roster|held|ination|ipation|ucation|honor|credit|statistics|entage)$")

Having = Literal["of", "as", "bare", "listed"]
"""Ways to say one thing: has "the genre of jazz", "jazz as its genre", "the genre jazz", "jazz among its genres"."""


@dataclass
class Described:
    """A set as a noun, which is empty if the form names no class, and what is said of it."""

    noun: str = ""
    clauses: list[Node] = field(default_factory=list)


def is_about_time(form: Form, path: Path, value: Node | None = None) -> bool:
    if isinstance(value, Value) and value.datatype not in ("", ATTRIBUTE):
        return value.datatype.startswith(("date", "gYear"))
    return label_of(path[-1].id, form.names.get(path[-1].id)).is_time


class Wording:
    def __init__(self, form: Form, having: Having) -> None:
        self._form, self._having = form, having

    def describe(self, node: Node) -> Described:
        match node:
            case Class(id):
                return Described(words_of(id, self._form.names.get(id)))
            case And(left, right):
                first, second = self.describe(left), self.describe(right)
                extra = [right] if first.noun and isinstance(right, Class) else []
                return Described(first.noun or second.noun, _joined([*first.clauses, *second.clauses, *extra]))
            case Extreme(operator, of, (first, *rest)) if self._leads_on(rest):
                inner, kind = self.describe(of), Class(rest[0].id.rpartition(".")[0] or "thing")
                return Described(inner.noun, [*inner.clauses, Join((first,), Extreme(operator, kind, tuple(rest)))])
            case Compare(operator, (first, *rest), value) if self._leads_on(rest):
                return Described("", [Join((first,), Compare(operator, tuple(rest), value))])
            case Extreme(_, of, _) | During(of, _, _):
                inner = self.describe(of)
                return Described(inner.noun, [*inner.clauses, node])
            case Join((first, second, *rest), target):
                return Described("", [Join((first,), Join((second, *rest), target))])
        return Described("", [node])

    def label(self, edge: Edge) -> Label:
        return label_of(edge.id, self._form.names.get(edge.id))

    def role(self, found: Described) -> Join | None:
        """The clause that names a set as something of something, such as "the capital of Peru"."""
        joins = (clause for clause in found.clauses if isinstance(clause, Join) and clause.path[0].reverse)
        return next((join for join in joins if self.label(join.path[0]).kind == "noun"), None)

    def noun(self, found: Described, otherwise: str = "") -> str:
        """A set's class; else its role, or the type that one of its relations belongs to."""
        if found.noun:
            return found.noun
        if role := self.role(found):
            return singular(self.label(role.path[0]).text)
        paths = (clause.path for clause in found.clauses if isinstance(clause, Join | Compare | Extreme))
        owners = (self._owner(path[0]) for path in paths if not path[0].reverse)
        return next(filter(None, owners), otherwise or "thing")

    def phrase(self, node: Node, kind: str = "") -> str:
        """A set as a noun phrase. `kind` is its type, where the relation that leads to it tells that."""
        if names := self._names(node):
            return names
        if isinstance(node, Count):
            return f"the number of {self.phrase(node.of).removeprefix('the ')}"
        found = self.describe(node)
        role = self.role(found)
        if role and (not found.noun or stems(found.noun) <= stems(self.label(role.path[0]).text)):
            others = [clause for clause in found.clauses if clause is not role]
            if not others:
                return self._of(role.path[0], role.target)
            if self._names(role.target) or all(isinstance(clause, During) for clause in others):
                head = (
                    f"the {kind} of {self.phrase(role.target)}"
                    if _TIE.search(kind)
                    else self._of(role.path[0], role.target)
                )
                is_many = not _TIE.search(kind) and is_plural(self.label(role.path[0]).text)
                return f"{head} {self.relative(others, many=is_many)}"
        noun = self.noun(found, kind)
        return f"the {noun} {self.relative(found.clauses)}" if found.clauses else indefinite(noun)

    def relative(self, clauses: list[Node], *, many: bool = False) -> str:
        """Clauses as they follow a noun."""
        said = self.said(clauses)
        if isinstance(clauses[0], During):
            return said
        if said.startswith("has ") and sum(not isinstance(clause, During) for clause in clauses) == 1:
            return f"with {said.removeprefix('has ')}"
        return "that " + re.sub("^(is|are) what ", "", self.said(clauses, many=many))

    def said(self, clauses: list[Node], *, many: bool = False) -> str:
        """Clauses as one predicate. Short ones go first, so that none seems to belong to another's inner set."""

        def lateness(clause: Node) -> int:
            return 2 if isinstance(clause, During) else int(isinstance(clause, Join) and not self._names(clause.target))

        said: list[str] = []
        for clause in sorted(clauses, key=lateness):
            text = self._predicate(clause, many)
            if isinstance(clause, During):
                said.append(text)
                continue
            if many:
                verb, _, rest = (
                    text.replace(" as its ", " as their ").replace(" among its ", " among their ").partition(" ")
                )
                text = f"{plural_verb(verb)} {rest}"
            said.append(f"and {text}" if said else text)
        return " ".join(said)

    def verb_of(self, edge: Edge) -> str:
        """A label that is no noun, up to its last preposition: "part of" for "part of series"."""
        words = self.label(edge).text.split()
        ends = [at for at, word in enumerate(words) if word in PREPOSITIONS and at]
        words = words[: ends[-1] + 1] if ends else words
        # In "countries spoken in", the first word is the object's type.
        return " ".join(words[len(words) > 2 and is_plural(words[0]) and is_participle(words[1]) :])

    def _names(self, node: Node) -> str:
        """The names of a leaf or of several, or nothing for any other node."""
        if isinstance(node, Named | Value):
            return self._form.name(node)
        if isinstance(node, And) and (left := self._names(node.left)) and (right := self._names(node.right)):
            return f"{left} and {right}"
        return ""

    def _owner(self, edge: Edge) -> str:
        owner = edge.id.rpartition(".")[0]
        return words_of(owner, self._form.names.get(owner)) if owner else ""

    def _leads_on(self, rest: list[Edge]) -> bool:
        """Whether a measure's path goes on to another thing, and not just to the number inside a record."""
        return bool(rest) and (len(rest) > 1 or self.label(rest[0]).text not in _BARE_MEASURES)

    def _repeats(self, step: Edge, before: Edge) -> bool:
        inner, outer = stems(self.label(step).text), stems(self.label(before).text)
        return step != before and bool(inner) and inner <= outer and inner <= stems(self._owner(step))

    def _predicate(self, clause: Node, many: bool) -> str:
        match clause:
            case Join((edge,), target):
                return self._is_of(edge, target, many) if edge.reverse else self._has(edge, target)
            case Extreme(operator, _, path):
                label, in_time = self._measure(path), is_about_time(self._form, path)
                if in_time and is_participle(label):
                    return f"was {label} {'most recently' if operator == 'ARGMAX' else 'first'}"
                return f"has the {(_LATEST if in_time else _LARGEST)[operator]} {label}"
            case Compare(operator, path, value):
                label, in_time = self._measure(path), is_about_time(self._form, path, value)
                bound = f"{(_TIMES if in_time else _AMOUNTS)[operator]} {self.phrase(value)}"
                return f"was {label} {bound}" if in_time and is_participle(label) else f"has {_some(label)} {bound}"
            case During(_, _, when):
                return "now" if when.text.upper() == "NOW" else f"in {self.phrase(when)}"
        return f"is {self.phrase(clause)}"

    def _has(self, edge: Edge, target: Node) -> str:
        label, inner = self.label(edge), self.describe(target)
        if label.kind != "noun":
            return self._does(edge, target)
        noun, verb = singular(label.text), "has"
        match inner.clauses:
            case [Join((back,), end)] if back == Edge(edge.id, True) and not inner.noun:
                return f"has the same {noun} as {self.phrase(end)}"
            # A record that only repeats its name adds nothing: "a national anthem with the anthem X".
            case [Join((Edge(_, False) as step,), end)] if not inner.noun and self._repeats(step, edge):
                return self._has(edge, end)
        if done := re.fullmatch(r"(.*s) (?!lived)(\w+[^e]ed)", label.text):
            # "Languages created" are what one created.
            noun, verb = singular(done[1]), {"used": "uses", "supported": "supports"}.get(done[2], done[2])
        if self._having == "of" and (deed := deed_of(noun)):
            return f"was {deed} by {self.phrase(target, noun)}"
        name = self._names(target)
        if not name and inner.clauses:
            if isinstance(inner.clauses[-1], Extreme):
                return f"{verb} the {noun} {self.relative(inner.clauses)}"
            return f"{verb} {indefinite(inner.noun or noun)} {self.relative(inner.clauses)}"
        if verb != "has" or not name:
            return f"{verb} the {noun} {name}" if name else f"has {self.phrase(target)} as its {noun}"
        if isinstance(target, Value) and (self._having != "bare" or noun in PREPOSITIONS):
            return f"has {_some(self._measure((edge,)))} of {name}"
        if self._having == "listed" and is_plural(label.text):
            return f"has {name} among its {label.text}"
        if self._having == "as" or (self._having == "of" and re.search(" (in|for) |ed$", noun)):
            return f"has {name} as {'its ' + noun if noun == label.text else indefinite(noun)}"
        is_single = noun == label.text and " of " not in noun and not stems(noun) & stems(name)
        return f"has the {noun} of {name}" if self._having == "of" and is_single else f"has the {noun} {name}"

    def _does(self, edge: Edge, target: Node) -> str:
        label, verb, name = self.label(edge), self.verb_of(edge), self.phrase(target)
        # In "part of series", the last words are the object's type.
        if (kind := label.text.partition(verb)[2].strip()) and isinstance(target, Named):
            name = f"the {singular(kind)} {name}"
        if isinstance(target, Value) and is_participle(verb.split()[-1]):
            return f"was {verb} {'on' if re.search('[-/ ].*[-/ ]', name) else 'in'} {name}"
        return f"{verb} {name}" if label.kind == "verb" else f"is {_complement(verb)} {name}"

    def _is_of(self, edge: Edge, target: Node, many: bool) -> str:
        label = self.label(edge)
        if label.kind != "noun":
            verb = self.verb_of(edge)
            return f"is what {self.phrase(target)} {verb if label.kind == 'verb' else 'is ' + _complement(verb)}"
        if label.lists_members and self._names(target) and (kind := self._owner(edge)):
            return f"has the {kind} {self._names(target)}"
        noun = plural(label.text) if many else indefinite(singular(label.text)) if is_plural(label.text) else ""
        return f"is {self._of(edge, target, noun)}"

    def _of(self, edge: Edge, target: Node, noun: str = "") -> str:
        label, kind = self.label(edge).text, self._owner(edge)
        match target:
            # A tie often repeats the name of the role: the spouse of the spouses of someone.
            case Join((Edge(_, True) as inner,), end) if _TIE.search(kind) and stems(label) & stems(
                self.label(inner).text
            ):
                target, kind = end, ""
        last = label.rpartition(" ")[2] if " " in label else ""
        link = "in" if last in ("spoken", "used", "tested", "found") else "by" if is_participle(last) else "of"
        return f"{noun or 'the ' + label} {link} {self.phrase(target, kind)}"

    def _measure(self, path: Path) -> str:
        text = self.label(path[0]).text
        return {"from": "start date", "to": "end date"}.get(text, text)


def _joined(clauses: list[Node]) -> list[Node]:
    """Clauses with one relation and a name each become one: "the genre of Blue and Kind of Blue"."""
    joined: list[Node] = []
    for clause in clauses:
        last = joined[-1] if joined else None
        if isinstance(last, Join) and isinstance(clause, Join) and last.path == clause.path:  # noqa: SIM102
            if isinstance(last.target, Named) and isinstance(clause.target, Named):
                joined[-1] = Join(last.path, And(last.target, clause.target))
                continue
        joined.append(clause)
    return joined


def _some(noun: str) -> str:
    return noun if is_plural(noun) else indefinite(noun)


def _complement(text: str) -> str:
    """After "is", a phrase that begins with a noun takes an article: "an expansion for"."""
    words = text.split()
    is_bare = any(map(is_participle, words)) or words[0] in (*PREPOSITIONS, "part") or words[0].endswith(("ble", "ly"))
    return text if is_bare else indefinite(text)
