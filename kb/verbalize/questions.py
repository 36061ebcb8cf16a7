"""Whole questions made by rule."""

from collections.abc import Iterator
from typing import get_args

from ..forms.ast import ATTRIBUTE, And, Count, Form, Join, Named, Node, Value
from .analysis import Description, describe, head_noun, naming_role
from .english import indefinite, is_participle, is_plural, plural, plural_verb, singular, stems
from .phrases import Wording
from .predicates import Having
from .schema import edge_label


def template_question(form: Form) -> str:
    """The question that needs no model and no examples."""
    questions = _questions(Wording(form, "of"), form.root)
    return _punctuated(next(questions))


def drafts(form: Form) -> list[str]:
    """Distinct wordings of a form, beginning with the template's. Each says all that the form requires."""
    roots = [form.root]
    required = _without_attributes(form.root)
    if required and required != form.root:
        roots.append(required)
    questions: list[str] = []
    for having in get_args(Having):
        for root in roots:
            questions += _questions(Wording(form, having), root)
    return [_punctuated(question) for question in dict.fromkeys(questions)]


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
            inner = _without_attributes(target)
            return Join(path, inner) if inner else None
        case And(left, right):
            first = _without_attributes(left)
            second = _without_attributes(right)
            if first and second:
                return And(first, second)
            return first or second
    return node


def _punctuated(question: str) -> str:
    """A question that begins with a name keeps that name's spelling."""
    if question.startswith(("what ", "which ", "how many ")):
        question = question[0].upper() + question[1:]
    return question + "?"


def _questions(wording: Wording, root: Node) -> Iterator[str]:
    """Every question for a set or its count, best first."""
    if isinstance(root, Count):
        yield from _how_many(wording, describe(wording.form, root.of))
        return
    description = describe(wording.form, root)
    noun = head_noun(wording.form, description)
    if not description.clauses:
        yield f"what is {indefinite(noun)}"
        return
    yield from _with_possessive(wording, root)
    role = naming_role(wording.form, description)
    if role:
        yield _by_role(wording, root, role)
        if not description.noun:
            return
    yield from _inverted(wording, description, noun)
    yield from _by_noun(wording, description, noun)
    yield from _name_first(wording, description, noun)


def _how_many(wording: Wording, description: Description) -> Iterator[str]:
    """As in "how many films were directed by Ozu" and "how many children does Ada have"."""
    things = plural(head_noun(wording.form, description))
    match description.clauses:
        case []:
            yield f"how many {things} are there"
            return
        case [Join((edge,), Named() as target)] if edge.reverse:
            if stems(edge_label(wording.form, edge).text) <= stems(things):
                yield f"how many {things} does {wording.phrase(target)} have"
    predicate = wording.predicates.joined(description.clauses, many=True)
    yield f"how many {things} {predicate}"
    yield f"what is the number of {things} that {predicate.removeprefix('are what ')}"


def _with_possessive(wording: Wording, root: Node) -> Iterator[str]:
    """As in "what is the nationality of Ada's father", which reads better than a second "of"."""
    roles, start = _chain_of_roles(wording.form, root)
    if len(roles) < 2 or not isinstance(start, Named):
        return
    name = wording.phrase(start)
    steps_said = wording.phrase(root).count("the ") - name.count("the ")
    if steps_said < len(roles):
        # The plain phrase left out a tie, and so is shorter.
        return
    asked, *middle, first = roles
    owned = f"{name}'s {first}"
    # A plural needs no article: "the nationality of children of Ada's father".
    with_articles = [role if is_plural(role) else f"the {role}" for role in middle]
    yield "what is the " + " of ".join([asked, *with_articles, owned])
    yield "what is the " + " of ".join([asked, *middle, owned])


def _chain_of_roles(form: Form, node: Node) -> tuple[list[str], Node]:
    """The nouns of "the nationality of the father of Ada", outermost first, and the set that they start from."""
    roles = []
    while isinstance(node, Join) and len(node.path) == 1 and node.path[0].reverse:
        label = edge_label(form, node.path[0])
        if label.kind != "noun":
            break
        roles.append(label.text)
        node = node.target
    return roles, node


def _by_role(wording: Wording, root: Node, role: Join) -> str:
    """As in "what is the capital of Peru" and "what are the languages of Peru"."""
    label = edge_label(wording.form, role.path[0]).text
    phrase = wording.phrase(root)
    if is_plural(label) and phrase.startswith(f"the {label} "):
        return f"what are {phrase}"
    return f"what is {phrase}"


def _inverted(wording: Wording, description: Description, noun: str) -> Iterator[str]:
    """A question that turns a set's only clause round."""
    match description.clauses:
        case [Join((edge,), target)]:
            label = edge_label(wording.form, edge)
        case _:
            return
    asked = f"which {noun}" if description.noun else "what"
    if not edge.reverse:
        if label.lists_members and description.noun:
            # "What is the school type of Eton".
            yield f"what is the {noun} of {wording.phrase(target)}"
    elif label.kind == "complement":
        # "What is Lima contained by".
        yield f"{asked} is {wording.phrase(target)} {label.verb}"
    elif label.kind == "verb" and is_participle(label.verb):
        # "Which game was influenced by Go".
        yield f"{asked} was {label.verb} by {wording.phrase(target)}"
    elif label.kind == "verb":
        # "Which film does Yoda appear in".
        verb, *rest = label.verb.split()
        yield " ".join([asked, "does", wording.phrase(target), plural_verb(verb), *rest])


def _by_noun(wording: Wording, description: Description, noun: str) -> Iterator[str]:
    """As in "which film was directed by Ozu". These suit any set."""
    predicate = wording.predicates.joined(description.clauses)
    yield f"which {noun} {predicate}"
    yield f"what {noun} {predicate}"
    yield f"what is the {noun} {wording.predicates.relative(description.clauses)}"
    yield f"what is the name of the {noun} that {predicate.removeprefix('is what ')}"


def _name_first(wording: Wording, description: Description, noun: str) -> Iterator[str]:
    """As in "Lima is the capital of which country" and "Quechua is a language of which country"."""
    match description.clauses:
        case [Join((edge,), Named() | Value() as target)] if not edge.reverse:
            label = edge_label(wording.form, edge)
            if label.kind == "noun":
                role = indefinite(singular(label.text)) if is_plural(label.text) else f"the {label.text}"
                yield f"{wording.phrase(target)} is {role} of which {noun}"
