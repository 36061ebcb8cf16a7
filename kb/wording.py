"""Questions made by rule from a form's grammar and its schema's names."""

import re
from dataclasses import dataclass, field
from typing import Literal

from .english import PREPOSITIONS, Label, indefinite, is_participle, label_of, plural, singular, stems, words_of
from .forms import And, Class, Compare, Count, During, Edge, Extreme, Form, Join, Named, Node, Path, Value

_AMOUNTS = {"lt": "less than", "le": "less than or equal to", "gt": "greater than", "ge": "greater than or equal to"}
_TIMES = {"lt": "before", "le": "on or before", "gt": "after", "ge": "on or after"}
_EXTREMES = {("ARGMAX", False): "largest", ("ARGMIN", False): "smallest", ("ARGMAX", True): "latest", ("ARGMIN", True): "earliest"}
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "have": "have", "applies": "apply"}

Having = Literal["of", "as", "bare"]
"""Three ways to say one thing: "has the genre of jazz", "has jazz as its genre", "has the genre jazz"."""


def template_question(form: Form) -> str:
    """The question that needs no model and no examples."""
    return drafts(form)[0]


def drafts(form: Form) -> list[str]:
    """Distinct wordings of a form, the plainest first. Each says everything that the form says."""
    wordings = [text for having in ("of", "as", "bare") for text in _Writer(form, having).questions()]
    return [text[0].upper() + text[1:] + "?" if text.startswith(("wh", "how ")) else text + "?" for text in dict.fromkeys(wordings)]


def subquestions(form: Form) -> list[str]:
    """A phrase for each step of the form but the last."""
    writer = _Writer(form, "bare")
    return [writer.phrase(subtree) for subtree in form.subtrees[:-1]]


def is_about_time(form: Form, path: Path, value: Node | None = None) -> bool:
    if isinstance(value, Value) and value.datatype not in ("", "attribute"):
        return value.datatype.startswith(("date", "gYear"))
    return label_of(path[-1].id, form.names.get(path[-1].id)).is_time


@dataclass
class _Set:
    """A set as a noun and what is said of it."""

    noun: str = ""
    clauses: list[Node] = field(default_factory=list)


class _Writer:
    def __init__(self, form: Form, having: Having) -> None:
        self._form, self._having = form, having

    def questions(self) -> list[str]:
        root = self._form.root
        if isinstance(root, Count):
            found = self._set(root.of)
            things = plural(found.noun or self._implied_noun(found))
            said = self._said(found.clauses, many=True)
            return [f"how many {things} {said or 'are there'}", f"what is the number of {things} {said and 'that '}{said}".strip()]
        found = self._set(root)
        role = self._role(found)
        if role and (not found.noun or stems(found.noun) <= stems(self._label(role.path[0]).text)):
            asked = [f"what is {self.phrase(root)}", *self._chains(root)]
            if not found.noun:
                return asked
        else:
            asked = []
        noun, said = found.noun or self._implied_noun(found), self._said(found.clauses)
        if not said:
            return [f"what is {indefinite(noun)}"]
        asked += [*self._kind_of(found), f"which {noun} {said}", *self._fronted(found, noun), f"what {noun} {said}"]
        with_it = f"with {said.removeprefix('has ')}" if said.startswith("has ") and len(found.clauses) == 1 else f"that {said}"
        return [*asked, f"what is the {noun} {with_it}", f"what is the name of the {noun} that {said}"]

    def phrase(self, node: Node) -> str:
        """A set as a noun phrase."""
        if isinstance(node, Named | Value):
            return self._form.name(node)
        if isinstance(node, Count):
            return f"the number of {self.phrase(node.of).removeprefix('the ')}"
        found = self._set(node)
        if role := self._role(found):
            others = [clause for clause in found.clauses if clause is not role]
            text = self._of(role.path[0], role.target)
            if found.noun and not stems(found.noun) <= stems(text):
                return f"the {found.noun} that {self._said(found.clauses)}"
            # Before "of", a further clause cannot be taken for one about the inner set.
            return f"the {self._implied_noun(found)} that {self._said([role, *others])}" if others else text
        noun = found.noun or self._implied_noun(found)
        return f"the {noun} that {self._said(found.clauses)}" if found.clauses else indefinite(noun)

    def _set(self, node: Node) -> _Set:
        match node:
            case Class(id):
                return _Set(words_of(id, self._form.names.get(id)))
            case And(left, right):
                first, second = self._set(left), self._set(right)
                extra = [right] if first.noun and isinstance(right, Class) else []
                return _Set(first.noun or second.noun, [*first.clauses, *second.clauses, *extra])
            case Extreme(_, of, _) | During(of, _, _):
                inner = self._set(of)
                return _Set(inner.noun, [*inner.clauses, node])
            case Join((first, second, *rest), target):
                return _Set("", [Join((first,), Join((second, *rest), target))])
        return _Set("", [node])

    def _role(self, found: _Set) -> Join | None:
        """The clause that names the set as something of something, such as "the capital of Peru"."""
        joins = (clause for clause in found.clauses if isinstance(clause, Join) and clause.path[0].reverse)
        return next((join for join in joins if self._label(join.path[0]).kind == "noun"), None)

    def _implied_noun(self, found: _Set) -> str:
        """For a set without a class: its role, or the type that its first relation belongs to."""
        if role := self._role(found):
            return singular(self._label(role.path[0]).text)
        for clause in found.clauses:
            path = clause.path if isinstance(clause, Join | Compare | Extreme) else None
            if path and not path[0].reverse and (owner := path[0].id.rpartition(".")[0]):
                return words_of(owner, self._form.names.get(owner))
        return "thing"

    def _said(self, clauses: list[Node], many: bool = False) -> str:
        """Clauses as one predicate. Short ones go first, so that none seems to belong to another's inner set."""
        said: list[str] = []
        for clause in sorted(clauses, key=lambda c: 2 if isinstance(c, Extreme | During) else int(_is_nested(c))):
            text = self._predicate(clause)
            if many:
                verb, _, rest = text.replace(" as its ", " as their ").partition(" ")
                text = f"{_PLURAL_VERBS.get(verb, verb.removesuffix('s'))} {rest}"
            said.append(text if not said or isinstance(clause, During) else f"and {text}")
        return " ".join(said)

    def _predicate(self, clause: Node) -> str:
        match clause:
            case Join((edge,), target):
                return self._is_of(edge, target) if edge.reverse else self._has(edge, target)
            case Extreme(operator, _, path):
                label, in_time = self._measure(path), is_about_time(self._form, path)
                if in_time and is_participle(label):
                    return f"was {label} {_EXTREMES[operator, True]}"
                return f"has the {_EXTREMES[operator, in_time]} {label}"
            case Compare(operator, path, value):
                label, in_time = self._measure(path), is_about_time(self._form, path, value)
                bound = f"{(_TIMES if in_time else _AMOUNTS)[operator]} {self.phrase(value)}"
                return f"was {label} {bound}" if in_time and is_participle(label) else f"has {indefinite(label)} {bound}"
            case During(_, _, when):
                return "now" if when.text.upper() == "NOW" else f"in {self.phrase(when)}"
        return f"is {self.phrase(clause)}"

    def _has(self, edge: Edge, target: Node) -> str:
        label, inner = self._label(edge), self._set(target)
        noun = singular(label.text)
        match inner.clauses:
            case [Join((back,), end)] if back == Edge(edge.id, True) and not inner.noun and label.kind == "noun":
                return f"has the same {noun} as {self.phrase(end)}"
        if label.kind != "noun":
            verb = label.text if label.kind == "verb" else f"{'was' if self._is_past(label, edge, target) else 'is'} {label.text}"
            return f"{self._with_object(verb, edge, target)}"
        if not isinstance(target, Named | Value | Class):
            said = self._said(inner.clauses)
            head = inner.noun or noun
            return f"has {indefinite(head)} {'with ' + said[4:] if said.startswith('has ') and len(inner.clauses) == 1 else 'that ' + said}"
        name = self.phrase(target)
        if isinstance(target, Value) and self._having != "bare":
            return f"has {indefinite(label.text)} of {name}"
        if self._having == "as" or isinstance(target, Class):
            return f"has {name} as {'its ' + noun if noun == label.text else indefinite(noun)}"
        return f"has the {noun} of {name}" if self._having == "of" and noun == label.text else f"has the {noun} {name}"

    def _is_past(self, label: Label, edge: Edge, target: Node) -> bool:
        return is_participle(label.text.split()[0]) and is_about_time(self._form, (edge,), target)

    def _with_object(self, verb: str, edge: Edge, target: Node) -> str:
        words, name = verb.split(), self.phrase(target)
        if isinstance(target, Value) and is_participle(words[-1]):
            return f"{verb} {'on' if re.search(r'[-/ ].*[-/ ]', name) else 'in'} {name}"
        if len(words) > 2 and words[-1] not in PREPOSITIONS and (at := _last_preposition(words)):
            # In "is part of series", the last words are the object's type.
            kind = f"the {singular(' '.join(words[at + 1 :]))} " if isinstance(target, Named) else ""
            return f"{' '.join(words[: at + 1])} {kind}{name}"
        return f"{verb} {name}"

    def _is_of(self, edge: Edge, target: Node) -> str:
        label = self._label(edge)
        if label.kind == "noun":
            noun = singular(label.text)
            return f"is {self._of(edge, target) if noun == label.text else self._of(edge, target, indefinite(noun))}"
        words = label.text.split()
        verb = " ".join(words[: (_last_preposition(words) or len(words)) + 1])
        return f"is what {self.phrase(target)} {verb if label.kind == 'verb' else 'is ' + verb}"

    def _of(self, edge: Edge, target: Node, noun: str = "") -> str:
        label = self._label(edge).text
        # A record between two entities often repeats the name: the spouse of the spouses of someone.
        match target:
            case Join((Edge(id, True) as inner,), end) if _owner(id) != _owner(edge.id) and _owner(edge.id):
                if stems(label) == stems(self._label(inner).text) and _is_record(edge.id):
                    target = end
        link = "for" if " of " in label and is_participle(label.split()[-1]) else "of"
        return f"{noun or 'the ' + label} {link} {self.phrase(target)}"

    def _chains(self, root: Node) -> list[str]:
        """A path from one entity, with a possessive for its first step."""
        labels = []
        while isinstance(root, Join) and len(root.path) == 1 and root.path[0].reverse:
            labels.append(self._label(root.path[0]))
            root = root.target
        if not isinstance(root, Named) or not labels or any(label.kind != "noun" for label in labels):
            return []
        owned = f"{self.phrase(root)}'s {labels[-1].text}"
        return [f"what is {''.join(f'the {label.text} of ' for label in labels[:-1])}{owned}"]

    def _kind_of(self, found: _Set) -> list[str]:
        match found.clauses:
            case [Join((Edge(_, False) as edge,), target)] if found.noun and self._label(edge).lists_members:
                return [f"what is the {found.noun} of {self.phrase(target)}"]
        return []

    def _fronted(self, found: _Set, noun: str) -> list[str]:
        match found.clauses:
            case [Join((Edge(_, False) as edge,), Named() | Value() as target)] if self._label(edge).kind == "noun":
                label = self._label(edge).text
                role = f"the {label}" if singular(label) == label else indefinite(singular(label))
                return [f"{self.phrase(target)} is {role} of which {noun}"]
        return []

    def _measure(self, path: Path) -> str:
        labels = [self._label(edge).text for edge in reversed(path)]
        if len(labels) > 1 and labels[0] in ("number", "amount", "value", "rate"):
            labels.pop(0)
        text = " of ".join([labels[0], *(indefinite(singular(label)) for label in labels[1:])])
        return {"from": "start date", "to": "end date"}.get(text, text)

    def _label(self, edge: Edge) -> Label:
        return label_of(edge.id, self._form.names.get(edge.id))


def _is_nested(clause: Node) -> bool:
    return isinstance(clause, Join) and not isinstance(clause.target, Named | Value)


def _last_preposition(words: list[str]) -> int:
    return max((at for at, word in enumerate(words) if word in PREPOSITIONS), default=0)


def _owner(relation: str) -> str:
    return relation.rpartition(".")[0]


def _is_record(relation: str) -> bool:
    """Whether a relation's owner is named for an event or a tie, not for a thing that could have another."""
    return bool(re.search("(ship|age|ance|ment|tion|ure|roster|held)$", _owner(relation)))
