"""Whole questions made by rule."""

from collections.abc import Iterator

from ..forms.ast import ATTRIBUTE, And, Count, Edge, Form, Join, Named, Node, Value
from .english import indefinite, is_participle, is_plural, plural, plural_verb, singular, stems
from .phrases import Described, Wording


def template_question(form: Form) -> str:
    """The question that needs no model and no examples."""
    return _finished(next(_questions(form.root, Wording(form, "of"))))


def drafts(form: Form) -> list[str]:
    """Distinct wordings of a form, beginning with the template's. Each says all that the form requires."""
    roots = dict.fromkeys([form.root, _without_attributes(form.root) or form.root])
    styles = [Wording(form, having) for having in ("of", "as", "bare", "listed")]
    wordings = (text for wording in styles for root in roots for text in _questions(root, wording))
    return list(map(_finished, dict.fromkeys(wordings)))


def subquestions(form: Form) -> list[str]:
    """A phrase for each step of the form but the last."""
    wording = Wording(form, "bare")
    return [wording.phrase(subtree) for subtree in form.subtrees[:-1]]


def _without_attributes(node: Node) -> Node | None:
    """A subgraph's form without the values that its question need not state."""
    match node:
        case Value(datatype=datatype) if datatype == ATTRIBUTE:
            return None
        case Join(path, target):
            return (inner := _without_attributes(target)) and Join(path, inner)
        case And(left, right):
            first, second = _without_attributes(left), _without_attributes(right)
            return And(first, second) if first and second else first or second
    return node


def _finished(text: str) -> str:
    return (text[0].upper() + text[1:] if text.startswith(("what ", "which ", "how many ")) else text) + "?"


def _questions(root: Node, wording: Wording) -> Iterator[str]:
    if isinstance(root, Count):
        yield from _counting(wording.describe(root.of), wording)
        return
    found = wording.describe(root)
    noun, role = wording.noun(found), wording.role(found)
    if not found.clauses:
        yield f"what is {indefinite(noun)}"
        return
    yield from _possessive(root, wording)
    if role and (not found.noun or stems(found.noun) <= stems(wording.label(role.path[0]).text)):
        phrase = wording.phrase(root)
        is_many = phrase.startswith(f"the {wording.label(role.path[0]).text} ") and is_plural(
            wording.label(role.path[0]).text
        )
        yield f"what {'are' if is_many else 'is'} {phrase}"
        if not found.noun:
            return
    yield from _from_one_clause(found, noun, wording)
    said = wording.said(found.clauses)
    yield f"which {noun} {said}"
    yield f"what {noun} {said}"
    yield f"what is the {noun} {wording.relative(found.clauses)}"
    yield f"what is the name of the {noun} that {said.removeprefix('is what ')}"
    match found.clauses:
        case [Join((Edge(_, False) as edge,), Named() | Value() as target)] if wording.label(edge).kind == "noun":
            label = wording.label(edge).text
            one = indefinite(singular(label)) if is_plural(label) else f"the {label}"
            yield f"{wording.phrase(target)} is {one} of which {noun}"


def _from_one_clause(found: Described, noun: str, wording: Wording) -> Iterator[str]:
    """Wordings that turn a single clause round."""
    match found.clauses:
        case [Join((edge,), target)]:
            label, verb = wording.label(edge), wording.verb_of(edge)
            asked = f"which {noun}" if found.noun else "what"
            if edge.reverse and is_participle(verb) and label.kind == "verb":
                yield f"{asked} was {verb} by {wording.phrase(target)}"
            elif edge.reverse and label.kind == "verb":
                first, _, rest = verb.partition(" ")
                yield f"{asked} does {wording.phrase(target)} {plural_verb(first)} {rest}".strip()
            elif edge.reverse and label.kind == "complement":
                yield f"{asked} is {wording.phrase(target)} {verb}"
            elif not edge.reverse and label.lists_members and found.noun:
                yield f"what is the {noun} of {wording.phrase(target)}"


def _possessive(root: Node, wording: Wording) -> Iterator[str]:
    """A chain from one entity, whose first step reads better as "Ada's father" than with a third "of"."""
    labels, whole = [], root
    while isinstance(root, Join) and len(root.path) == 1 and root.path[0].reverse:
        labels.append(wording.label(root.path[0]))
        root = root.target
    if isinstance(root, Named) and len(labels) > 1 and all(label.kind == "noun" for label in labels):
        texts = [label.text for label in labels]
        # Where a tie repeats a role's name, the plain phrase has one step fewer.
        if wording.phrase(whole).count("the ") >= len(texts) + wording.phrase(root).count("the "):
            owned = f"{wording.phrase(root)}'s {texts[-1]}"
            # A plural needs no article: "the nationality of children of Ada's father".
            middle = [text if is_plural(text) else f"the {text}" for text in texts[1:-1]]
            yield f"what is the {' of '.join([texts[0], *middle, owned])}"
            yield f"what is the {' of '.join([*texts[:-1], owned])}"


def _counting(found: Described, wording: Wording) -> Iterator[str]:
    things, said = plural(wording.noun(found)), wording.said(found.clauses, many=True)
    match found.clauses:
        case []:
            yield f"how many {things} are there"
            return
        case [Join((Edge(_, True) as edge,), Named() as target)] if stems(wording.label(edge).text) <= stems(things):
            yield f"how many {things} does {wording.phrase(target)} have"
    yield f"how many {things} {said}"
    yield f"what is the number of {things} that {said.removeprefix('are what ')}"
