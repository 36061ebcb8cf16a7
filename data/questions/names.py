"""The names of a form's ids: those that its row gives, and those that are looked up."""

import json
import re
from collections.abc import Callable, Mapping, Sequence

from ...errors import InputError
from ...kb.forms import is_sparql, parse
from ...kb.forms.ast import Form, Named
from ...kb.forms.ids import is_iri, prefix_of
from ..rows import Row

NameIds = Callable[[Sequence[str]], Mapping[str, str]]
"""Gives names for those of some ids that it knows."""


def row_names(row: Row) -> dict[str, str]:
    given = row.get("names", "goldentitymap") or {}
    if isinstance(given, str):
        try:
            given = json.loads(given) if given.strip() else {}
        except ValueError, RecursionError:
            given = None
    if not isinstance(given, dict):
        raise InputError('names must map ids to names, as in {"m.01x": "Blue"}')
    given = dict(given)
    graph = row.get("graphquery") or {}
    if isinstance(graph, dict):
        for item in (*graph.get("nodes", ()), *graph.get("edges", ())):
            # The value node of a superlative is a placeholder.
            if item.get("function") not in ("argmax", "argmin"):
                given.setdefault(item.get("relation") or item["id"], item.get("friendly_name"))
        # A form leaves out the classes of its inner sets, which the graph still names.
        classes = {node["nid"]: node for node in graph.get("nodes", ()) if node.get("node_type") == "class"}
        for edge in graph.get("edges", ()):
            if edge.get("start") in classes and "." in edge["relation"]:
                given.setdefault(edge["relation"].rpartition(".")[0], classes[edge["start"]].get("friendly_name"))
    return {id.strip(): text for id, name in given.items() if (text := row.as_text(name, f"the name of {id}"))}


def looked_up_names(logical_form: str, names: Mapping[str, str], name_ids: NameIds) -> dict[str, str]:
    """What `name_ids` calls the entities, classes and relations that `names` lacks."""
    form = _unchecked(logical_form, names)
    entities = [mention for mention in form.mentions if isinstance(mention, Named) and not is_plain_name(mention)]
    ids = dict.fromkeys(item.id for item in (*entities, *form.schema))
    lacking = [id for id in ids if not form.given_name(id)]
    if not lacking:
        return {}
    found = name_ids(lacking)
    return {id: found[id] for id in lacking if found.get(id)}


def is_plain_name(entity: Named) -> bool:
    """Whether the form holds the entity's name, and no id for it."""
    is_id = is_iri(entity.id) or prefix_of(entity.id) is not None or re.fullmatch(r"Q\d+", entity.id)
    return entity.inline and not is_id


def _unchecked(logical_form: str, names: Mapping[str, str]) -> Form:
    """The form, even if an id has no name."""
    if is_sparql(logical_form):
        from ...kb.forms.sparql.reader import read  # rdflib is slow to import.

        return read(logical_form, names)
    return Form(parse(logical_form, _EveryIdNamed(names)).root, names)


class _EveryIdNamed(dict[str, str]):
    """Names under which no s-expression is refused for a nameless id, so that its ids can be read off its tree."""

    def __bool__(self) -> bool:
        return True

    def get(self, key: str, default: object = None) -> str:  # pyright: ignore[reportIncompatibleMethodOverride]
        return super().get(key) or "unnamed"
