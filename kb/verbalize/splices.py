"""Splicing the outer words of one labelled question round the inner noun phrase of another."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from ..forms.ast import Class, Edge, Form, Join, Named, Node, walk, write
from .english import words_of
from .phrases import Wording
from .templates import Template

_GAP = "\0"
_MOST = 12
# The last noun phrase that ends in the name: "the country whose capital is X".
_INNER = re.compile(
    rf"(?P<before>.*)\b(?P<phrase>(?:the|an?) (?:\w+ ){{1,2}}(?:that|which|who|whose|where|with|containing|\w+ed by) "
    rf"(?:[\w',]+ ){{1,7}}{_GAP}|the \w+ (?:with|containing) {_GAP})(?P<after>.*)"
)


class Splices:
    """Learns "what currency does _ use" for a path of relations, and "the country with the capital _" for a set."""

    def __init__(self, labelled: Iterable[tuple[Form, Template]]) -> None:
        """Each template has its form's names taken out, and nothing else."""
        self.outer: dict[tuple[Edge, ...], Counter[str]] = defaultdict(Counter)
        self.inner: dict[str, Counter[str]] = defaultdict(Counter)
        for form, template in labelled:
            self._learn(form, template)

    def _learn(self, form: Form, template: Template) -> None:
        if not (cuts := list(_cuts(form))) or not template.names_all:
            return
        path, inner = cuts[-1]
        text = "".join(piece if isinstance(piece, str) else _GAP for piece in template.pieces)
        text = " ".join(text.split())
        if isinstance(inner, Named):
            if not _INNER.fullmatch(text):
                self.outer[path][text] += 1
        elif (found := _INNER.fullmatch(text)) and re.search(r"\b(wh\w+|how)\b", found["before"]):
            # In "the country where the X is located", the phrase goes on after the name.
            if re.match(" ?(is|was|are|were) ", found["after"]):
                return
            self.outer[path][found["before"] + _GAP + found["after"]] += 1
            if found["after"].strip() in ("?", ""):
                self.inner[_key(inner)][found["phrase"]] += 1


def spliced(form: Form, learned_with: Callable[[str], Splices]) -> Iterator[tuple[str, float]]:
    """Spliced questions for a form, each with its share of the evidence. `learned_with` takes a relation's id."""
    for path, inner in _cuts(form):
        if isinstance(inner, Named) or not (outers := learned_with(path[0].id).outer.get(path)):
            continue
        name, kind = form.name(form.mentions[0]), words_of(path[-1].id.rpartition(".")[0] or "thing")
        relations = [item.id for item in walk(inner) if isinstance(item, Edge)]
        known = learned_with(relations[-1] if relations else "").inner.get(_key(inner), Counter())
        phrases = Counter({Wording(form, "bare").phrase(inner, kind): 1})
        phrases.update({text.replace(_GAP, name): count for text, count in known.most_common(4)})
        for outer, seen in outers.most_common(_MOST):
            for phrase, count in phrases.items():
                yield outer.replace(_GAP, phrase), seen / min(outers.total(), _MOST) * count / phrases.total()


def _cuts(form: Form) -> Iterator[tuple[tuple[Edge, ...], Node]]:
    """Each way to read a form about one entity as a path of reversed relations that starts from an inner set."""
    node, path = form.root, ()
    if len(form.mentions) == 1 and isinstance(form.mentions[0], Named):
        while isinstance(node, Join) and all(edge.reverse for edge in node.path):
            node, path = node.target, (*path, *node.path)
            yield path, node


def _key(node: Node) -> str:
    return write(node, lambda leaf: leaf.id if isinstance(leaf, Class | Edge) else "e")
