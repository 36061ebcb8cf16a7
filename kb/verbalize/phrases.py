"""Noun phrases for the sets in a form: "the capital of Peru", "the film that was directed by Ozu"."""

import re
from itertools import product

from ..forms.ast import Count, During, Edge, Form, Join, Node
from .analysis import Description, describe, head_noun, naming_role
from .english import indefinite, is_participle, is_plural, stems
from .predicates import Having, Predicates
from .schema import domain_noun, edge_label, names_of

# Nouns for an event or a tie between things. Such a set belongs to its parties: "the marriage of Ada".
_TIE = re.compile(r"(ship|iage|[mr]ance|tenure|roster|held|ination|ipation|ucation|honor|credit|statistics|entage)$")
_PARTICIPLES_OF_PLACE = ("spoken", "used", "tested", "found")


class Wording:
    """Words the sets of one form in one style, by rule from its grammar and its schema's names.

    Args:
        form: The form that the sets come from. It supplies their names.
        having: How to say that something has a property.

    Attributes:
        predicates: Words what is said of a set, in the same style.
    """

    def __init__(self, form: Form, having: Having) -> None:
        self.form = form
        self.predicates = Predicates(form, having, nouns=self)

    def phrase(self, node: Node, kind: str = "") -> str:
        """A set as a noun phrase. `kind` is its type, where the relation that leads to it tells that."""
        names = names_of(self.form, node)
        if names:
            return names
        if isinstance(node, Count):
            counted = self.phrase(node.of).removeprefix("the ")
            return f"the number of {counted}"
        description = describe(self.form, node)
        return self._by_role(description, kind) or self._by_noun(description, kind)

    def role_phrase(self, edge: Edge, target: Node, head: str = "") -> str:
        """What a relation leads to from a target: "the capital of Peru". `head` replaces "the capital"."""
        label = edge_label(self.form, edge).text
        head = head or f"the {label}"
        return f"{head} {_preposition_after(label)} {self._possessor(edge, target)}"

    def _by_noun(self, description: Description, kind: str) -> str:
        """As in "the film that was directed by Ozu", or just "a film"."""
        noun = head_noun(self.form, description, kind)
        if not description.clauses:
            return indefinite(noun)
        return f"the {noun} {self.predicates.relative(description.clauses)}"

    def _by_role(self, description: Description, kind: str) -> str | None:
        """As in "the children of Ada with the gender female", if the set has a role that can lead the phrase."""
        role = naming_role(self.form, description)
        if not role:
            return None
        edge = role.path[0]
        others = [clause for clause in description.clauses if clause is not role]
        if not others:
            return self.role_phrase(edge, role.target)
        only_times = all(isinstance(clause, During) for clause in others)
        if not only_times and not names_of(self.form, role.target):
            # The other clauses would seem to be about the role's target.
            return None
        if _TIE.search(kind):
            # "The marriage of Ada with the location London".
            return f"the {kind} of {self.phrase(role.target)} {self.predicates.relative(others)}"
        many = is_plural(edge_label(self.form, edge).text)
        return f"{self.role_phrase(edge, role.target)} {self.predicates.relative(others, many=many)}"

    def _possessor(self, edge: Edge, target: Node) -> str:
        """Whose the role is. A tie that repeats the role is left out: "the spouse of [the spouses of] Ada"."""
        kind = domain_noun(self.form, edge)
        match target:
            case Join((inner,), party) if inner.reverse and _TIE.search(kind) and self._share_a_root(edge, inner):
                return self.phrase(party)
        return self.phrase(target, kind)

    def _share_a_root(self, first: Edge, second: Edge) -> bool:
        """Whether a stem of one label begins a stem of the other: "governing officials", "governmental body"."""
        first_stems = stems(edge_label(self.form, first).text)
        second_stems = stems(edge_label(self.form, second).text)
        return any(one.startswith(other) or other.startswith(one) for one, other in product(first_stems, second_stems))


def _preposition_after(label: str) -> str:
    """As in "capital of", "languages spoken in" and "films directed by"."""
    words = label.split()
    if len(words) == 1:
        return "of"
    if words[-1] in _PARTICIPLES_OF_PLACE:
        return "in"
    return "by" if is_participle(words[-1]) else "of"
