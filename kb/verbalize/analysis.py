"""A form as English has it: things, and the links that describe them. Writing and checking both start here."""

import re
from dataclasses import replace

from ..forms.ast import (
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
from ..forms.ids import schema_words
from .descriptions import Link, Mention, Things
from .lexicon import BUILT_IN, Lexicon
from .lexicon.rules import ENTITY, is_time, normalised
from .records import through_records

_DATE = re.compile(r"-?\d{4}-\d\d(-\d\d([T -].*)?)?")
_YEAR = re.compile(r"\d{3,4}")
_NUMBER = re.compile(r"[-+]?[\d.]+([eE][-+]?\d+)?")
_DATE_TYPES = ("date", "gyear", "gmonth", "time")


def analyse(form: Form, lexicon: Lexicon = BUILT_IN, node: Node | None = None) -> Things:
    """What the form asks for, or what one of its subtrees stands for."""
    return through_records(_Analysis(form, lexicon).things(node or form.root), lexicon)


class _Analysis:
    def __init__(self, form: Form, lexicon: Lexicon) -> None:
        self._form = form
        self._lexicon = lexicon

    def things(self, node: Node) -> Things:
        match node:
            case Class(id):
                return Things(classes=(self._lexicon.noun(self._form, id),))
            case Named() | Value():
                return Things(mentions=(self._mention(node),))
            case And(left, right):
                return _both(self.things(left), self.things(right))
            case Count(of):
                return replace(self.things(of), is_count=True)
            case Join(path, target):
                return self._following(path, target)
            case Compare(operator, path, value):
                return self._following(path, value, comparison=operator)
            case Extreme(operator, of, path):
                return self._narrowed(of, self._following(path, None, ranking=operator))
            case During(of, path, when):
                return self._narrowed(of, self._following(path[-1:], when, comparison="during"))

    def _narrowed(self, of: Node, by: Things) -> Things:
        things = self.things(of)
        return replace(things, links=(*things.links, *by.links))

    def _following(self, path: Path, target: Node | None, comparison: str = "", ranking: str = "") -> Things:
        """The things from which the path leads to the target. An operator applies to the last step."""
        edge = self._as_field(path[0])
        rest = path[1:]
        end = "o" if edge.reverse else "s"
        if rest:
            other = self._following(rest, target, comparison, ranking)
            entry = self._lexicon.entry(self._form, edge.id)
            return Things(links=(Link(edge.id, entry, end, other, ranks=bool(ranking)),))
        value_type = "" if edge.reverse else self._value_type(edge, target, is_ordered=bool(comparison or ranking))
        entry = self._lexicon.entry(self._form, edge.id, value_type or ("" if edge.reverse else ENTITY))
        if entry.object_type == "class" and end == "s" and isinstance(target, Named | Class):
            return Things(classes=(self._class_noun(target),))
        if entry.value_type == "date" and value_type == "number" and _is_year_or_missing(target):
            value_type = "date"
        other = self.things(target) if target else Things()
        return Things(links=(Link(edge.id, entry, end, other, value_type, comparison, ranking, bool(ranking)),))

    def _as_field(self, edge: Edge) -> Edge:
        listed = self._lexicon.listed(edge.id)
        if listed and listed.inverse_of and not listed.sentence:
            return Edge(listed.inverse_of, not edge.reverse)
        return edge

    def _class_noun(self, target: Named | Class) -> str:
        listed = self._lexicon.listed(target.id)
        if listed and listed.noun:
            return listed.noun
        if isinstance(target, Named) and (self._form.given_name(target.id) or " " in target.id):
            # "Nobel laureate" keeps its capital.
            name = self._form.name(target)
            return name if name[1:].islower() and " " in name else normalised(name)
        return self._lexicon.noun(self._form, target.id)

    def _mention(self, leaf: Named | Value) -> Mention:
        name = self._form.name(leaf)
        return Mention(name, leaf.text if isinstance(leaf, Value) else "")

    def _value_type(self, edge: Edge, target: Node | None, *, is_ordered: bool) -> str:
        """The type of what the relation leads to. A datatype decides; a bare year needs a label that names a time."""
        if not isinstance(target, Value) and not is_ordered:
            return ""
        if isinstance(target, Value):
            datatype = target.datatype.lower()
            if datatype == "boolean":
                return "boolean"
            if datatype.startswith(_DATE_TYPES) or _DATE.fullmatch(target.text):
                return "date"
            if not _NUMBER.fullmatch(target.text) and not is_ordered:
                return "text"
        label = normalised(self._form.given_name(edge.id) or schema_words(edge.id))
        return "date" if label and is_time(label) and _is_year_or_missing(target) else "number"


def _is_year_or_missing(target: Node | None) -> bool:
    return not isinstance(target, Value) or bool(_YEAR.fullmatch(target.text)) or target.text.upper() == "NOW"


def _both(first: Things, second: Things) -> Things:
    """Links keep their scope: a ranking chooses among those before it, and not among those after it."""
    if second.is_ranked and not first.is_ranked:
        first, second = second, first
    is_plain = not (second.is_ranked or second.is_count or second.mentions or first.is_count)
    if first.mentions and is_plain:
        return replace(second, also=(*second.also, first))
    if not is_plain:
        return replace(first, also=(*first.also, second))
    classes = tuple(dict.fromkeys((*first.classes, *second.classes)))
    return Things(classes, (), _merged((*first.links, *second.links)), (*first.also, *second.also))


def _merged(links: tuple[Link, ...]) -> tuple[Link, ...]:
    """Links that differ only in a name become one: "was designed by Ada and Byron"."""
    merged: list[Link] = []
    for link in links:
        if merged and _differ_in_name(merged[-1], link):
            mentions = (*merged[-1].other.mentions, *link.other.mentions)
            merged[-1] = replace(link, other=Things(mentions=mentions))
        else:
            merged.append(link)
    return tuple(merged)


def _differ_in_name(first: Link, second: Link) -> bool:
    is_same_relation = (first.id, first.end) == (second.id, second.end)
    return is_same_relation and all(link.other.is_named and not link.value_type for link in (first, second))
