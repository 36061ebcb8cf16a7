"""A form as English has it: things, and the links that describe them. Writing and checking both start here."""

import re
from dataclasses import replace
from typing import Any

from ...errors import UnusableRow
from ..forms import ast
from ..forms.ids import canonical, schema_words
from .combining import both, either, outside
from .descriptions import Link, Mention, Things
from .english import singular
from .lexicon import BUILT_IN, Lexicon
from .lexicon.labels import ENTITY, is_time, normalised
from .records import through_records

_DATE = re.compile(r"-?\d{4}-\d\d(-\d\d([T -].*)?)?")
_YEAR = re.compile(r"\d{3,4}")
_NUMBER = re.compile(r"[-+]?[\d.]+([eE][-+]?\d+)?")
_SUBCLASS = ("P279", "rdfs:subClassOf")
_TEXT = "pattern"
"""The datatype of a text that is searched for, and so is quoted."""
_DATE_TYPES = ("date", "gyear", "gmonth", "time")


def analyse(form: ast.Form, lexicon: Lexicon = BUILT_IN, node: ast.Node | None = None) -> Things:
    """What the form asks for, or what one of its subtrees stands for."""
    return through_records(_Analysis(form, lexicon).things(node or form.root), lexicon)


class _Analysis:
    def __init__(self, form: ast.Form, lexicon: Lexicon) -> None:
        self._form = form
        self._lexicon = lexicon

    def things(self, node: ast.Node) -> Things:
        match node:
            case ast.Class(id):
                return Things(classes=(self._lexicon.noun(self._form, id),))
            case ast.Named() | ast.Value():
                return Things(mentions=(self._mention(node),))
            case ast.Anything(is_column):
                return Things(is_column=is_column)
            case ast.And(left, right):
                return both(self.things(left), self.things(right))
            case ast.Or(left, right):
                return either(self.things(left), self.things(right))
            case ast.Not(of):
                return outside(self.things(of))
            case ast.Join(path, target):
                return self._following(path, target)
            case ast.Compare(operator, path, value, None):
                return self._following(path, value, comparison=operator)
            case ast.Compare(operator, path, value, counted):
                return self._following(path, counted, comparison=operator, counts=True, bound=self.things(value))
            case ast.Year(operator, path, year):
                date = ast.Value(year.id, year.text, "gYear")
                return self._following(path, date, comparison=operator.replace("eq", ""))
            case ast.Match(operator, path, text):
                quoted = ast.Value(f'"{text.text}"', text.text, _TEXT)
                return self._following(path, quoted, comparison=operator.replace("equals", ""))
            case ast.Extreme(operator, of, path, limit, counted):
                ranked = self._following(path, counted, ranking=operator, counts=counted is not None)
                top = Things(mentions=(Mention(str(limit), str(limit)),)) if limit > 1 else None
                return self._narrowed(of, replace(ranked.links[0], bound=top))
            case ast.During(of, path, when):
                return self._narrowed(of, self._following(path[-1:], when, comparison="during").links[0])
            case ast.Count(of):
                return replace(self.things(of), is_count=True)
            case ast.Ask(of):
                return replace(self.things(of), is_ask=True)
            case ast.Aggregate(operator, of, path):
                return self._aggregate(operator, of, path)
            case ast.Limit(of):
                return self.things(of)
            case ast.Columns((first, *others)):
                return replace(self.things(first), columns=tuple(map(self.things, others)))
        raise UnusableRow("the query asks for nothing")

    def _narrowed(self, of: ast.Node, by: Link) -> Things:
        things = self.things(of)
        if things.mentions:
            return Things(links=(by,), also=(things,))
        return replace(things, links=(*things.links, by))

    def _aggregate(self, operator: str, of: ast.Node, path: ast.Path) -> Things:
        back = tuple(replace(edge, reverse=not edge.reverse) for edge in reversed(path))
        [link] = self._following(back, of).links
        value_type = self._value_type(path[-1], None, is_ordered=True)
        entry = self._lexicon.entry(self._form, link.id, value_type)
        return Things(links=(replace(link, entry=entry),), aggregate=operator)

    def _following(self, path: ast.Path, target: ast.Node | None, **operator: Any) -> Things:
        """The things from which the path leads to the target. The fields of an operator go to the last step."""
        edge = self._as_field(path[0])
        rest = path[1:]
        if edge.repeat == "?":
            raise UnusableRow("an optional step in a path cannot be worded")
        named_class = None if operator else self._class_at(path, target)
        if named_class:
            return self._instances(named_class)
        end = "o" if edge.reverse else "s"
        ranks = "ranking" in operator
        if rest:
            other = self._following(rest, target, **operator)
            entry = self._lexicon.entry(self._form, edge.id, "" if edge.reverse else ENTITY)
            return Things(links=(Link(edge.id, entry, end, other, ranks=ranks, is_repeated=bool(edge.repeat)),))
        is_ordered = ranks or operator.get("comparison") in ("lt", "le", "gt", "ge", "during")
        has_value = not edge.reverse and not operator.get("counts")
        value_type = self._value_type(edge, target, is_ordered=is_ordered) if has_value else ""
        leads_to_entities = not edge.reverse and not isinstance(target, ast.Anything)
        entry = self._lexicon.entry(self._form, edge.id, value_type or (ENTITY if leads_to_entities else ""))
        if entry.value_type == "date" and value_type == "number" and _is_year_or_missing(target):
            value_type = "date"
        other = self.things(target) if target else Things()
        link = Link(edge.id, entry, end, other, value_type, ranks=ranks, is_repeated=bool(edge.repeat), **operator)
        return Things(links=(link,))

    def _class_at(self, path: ast.Path, target: ast.Node | None) -> ast.Node | None:
        """The class or classes, if the path says "is an instance of", with or without their subclasses."""
        if isinstance(target, ast.Join):
            return self._class_at(path + target.path, target.target)
        first, *rest = path
        listed = self._lexicon.listed(first.id)
        if first.reverse or not listed or listed.object_type != "class" or first.id.startswith("p:"):
            return None
        goes_up = all(edge.repeat == "*" and not edge.reverse and canonical(edge.id) in _SUBCLASS for edge in rest)
        return target if target and goes_up and _names_classes(target) else None

    def _instances(self, classes: ast.Node) -> Things:
        if isinstance(classes, ast.Or):
            return either(self._instances(classes.left), self._instances(classes.right))
        return Things(classes=(self._class_noun(classes),)) if isinstance(classes, ast.Named | ast.Class) else Things()

    def _as_field(self, edge: ast.Edge) -> ast.Edge:
        listed = self._lexicon.listed(edge.id)
        if listed and listed.inverse_of and not listed.sentence:
            return ast.Edge(listed.inverse_of, not edge.reverse)
        return edge

    def _class_noun(self, target: ast.Named | ast.Class) -> str:
        listed = self._lexicon.listed(target.id)
        if listed and listed.noun:
            return listed.noun
        if isinstance(target, ast.Named) and (self._form.given_name(target.id) or " " in target.id):
            # Wikidata writes a capital only in a name: "Nobel laureate".
            name = self._form.name(target)
            return singular(normalised(name, keep_case=bool(re.fullmatch(r"Q\d+", canonical(target.id)))))
        return self._lexicon.noun(self._form, target.id)

    def _mention(self, leaf: ast.Named | ast.Value) -> Mention:
        if isinstance(leaf, ast.Value) and leaf.datatype == _TEXT:
            return Mention(leaf.id, leaf.text)
        name = self._form.name(leaf)
        if isinstance(leaf, ast.Value) and name == leaf.text:
            name = re.sub(r"(?<=\d\d-\d\d)T00:00:00Z?$", "", name)
        return Mention(name, leaf.text if isinstance(leaf, ast.Value) else "")

    def _value_type(self, edge: ast.Edge, target: ast.Node | None, *, is_ordered: bool) -> str:
        """The type of what the relation leads to. A datatype decides; a bare year needs a label that names a time."""
        if not isinstance(target, ast.Value) and not is_ordered:
            return ""
        if isinstance(target, ast.Value):
            datatype = target.datatype.lower()
            if datatype in ("boolean", _TEXT):
                return "boolean" if datatype == "boolean" else "text"
            if datatype.startswith(_DATE_TYPES) or _DATE.fullmatch(target.text):
                return "date"
            if not _NUMBER.fullmatch(target.text) and not is_ordered:
                return "text"
        label = normalised(self._form.given_name(edge.id) or schema_words(edge.id))
        return "date" if label and is_time(label) and _is_year_or_missing(target) else "number"


def _is_year_or_missing(target: ast.Node | None) -> bool:
    return not isinstance(target, ast.Value) or bool(_YEAR.fullmatch(target.text)) or target.text.upper() == "NOW"


def _names_classes(node: ast.Node) -> bool:
    if isinstance(node, ast.Or):
        return _names_classes(node.left) and _names_classes(node.right)
    return isinstance(node, ast.Named | ast.Class)
