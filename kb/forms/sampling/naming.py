"""A sampled tree's names, which must not hold its answer."""

import re
from collections.abc import Sequence

from ...graph.schema import Schema
from ..ast import Ask, Class, Edge, Form, Named, Node, Value, walk
from . import reasons
from .reasons import Rejected
from .trees import class_of

_WORD = re.compile(r"\w+")


def named_form(root: Node, schema: Schema) -> Form:
    items = list(walk(root))
    names = {id: schema.class_names[id] for id in map(class_of, items) if id}
    entities = [item.id for item in items if isinstance(item, Named) and item.id not in names]
    if schema.entities.plumbing(entities):
        raise Rejected(reasons.PLUMBING)
    names |= schema.entities.names(entities)
    for item in items:
        if isinstance(item, Edge):
            relation = schema.relations.get(item.id)
            names[item.id] = relation.name if relation else "instance of"
    return Form(root, names)


def check_for_giveaway(form: Form, labels: Sequence[str]) -> None:
    names = [_words(form.name(item)) for item in form.items if isinstance(item, Named | Value)]
    if isinstance(form.root, Ask):
        # "Is Leeds United based in Leeds?" answers itself.
        first, second = names
        gives_away = first in second or second in first
    else:
        names += [_words(form.names[item.id]) for item in form.items if isinstance(item, Class)]
        gives_away = any(answer in name for answer in map(_words, labels) for name in names)
        # "Which part has the id K367?" is no question if the part is called "K367 Encoder".
        texts = [_words(item.text) for item in form.items if isinstance(item, Value) and not item.text.isdecimal()]
        gives_away |= len(labels) == 1 and any(text in _words(labels[0]) for text in texts)
    if gives_away:
        raise Rejected(reasons.GIVEAWAY)


def _words(text: str) -> str:
    """Padded, so that one text is in another only as whole words."""
    return f" {' '.join(_WORD.findall(text.casefold()))} "
