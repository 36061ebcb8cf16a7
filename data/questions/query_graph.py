"""A form as GrailQA's query graph, which has a node for every set, entity and literal."""

from collections.abc import Callable
from typing import Any

from ...kb.forms.ast import And, Class, Compare, Count, Edge, Extreme, Form, Join, Leaf, Named, Node, Path, Value
from ...kb.forms.ids import PREFIXES, domain_of, schema_words
from .notation import beyond, datatype_of

_FUNCTIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "ARGMAX": "argmax", "ARGMIN": "argmin"}
_FREEBASE_TYPES = {
    "type.int": ("int", "integer", "long", "nonNegativeInteger"),
    "type.float": ("float", "double", "decimal"),
    "type.datetime": ("date", "dateTime", "gYear", "gYearMonth"),
    "type.boolean": ("boolean",),
}
# What stands for the value that a superlative ranks by.
_RANKED = Value(f"0^^{PREFIXES['xsd']}int", "0", "float")

GraphNode = dict[str, Any]


class QueryGraph:
    """`spell` gives each leaf's id. A form that no such graph describes raises `UnusableRow`."""

    def __init__(self, form: Form, spell: Callable[[Leaf], str]) -> None:
        self._form = form
        self._spell = spell
        self.nodes: list[GraphNode] = []
        self.edges: list[dict[str, Any]] = []
        self._ask(form.root)
        self._fill_in_classes()

    @property
    def function(self) -> str:
        return next((node["function"] for node in self.nodes if node["function"] != "none"), "none")

    def _ask(self, root: Node) -> None:
        asked = self._new_node()
        asked["question_node"] = 1
        if isinstance(root, Count):
            asked["function"] = "count"
            root = root.of
        self._constrain(asked, root)
        if asked["node_type"] != "class":
            raise beyond("GrailQA", "a question that names its answer")

    def _constrain(self, node: GraphNode, condition: Node) -> None:
        match condition:
            case And(left, right):
                self._constrain(node, left)
                self._constrain(node, right)
            case Join(path, target):
                self._constrain(self._follow(node, path), target)
            case Compare(operator, path, value):
                compared = self._follow(node, path)
                self._constrain(compared, value)
                compared["function"] = _FUNCTIONS[operator]
            case Extreme(operator, of, path):
                self._constrain(node, of)
                ranked = self._follow(node, path)
                self._name(ranked, _RANKED)
                ranked["function"] = _FUNCTIONS[operator]
            case Class() | Named() | Value():
                self._name(node, condition)
            case Count():
                raise beyond("GrailQA", "a count inside a form")
            case _:
                raise beyond("GrailQA", "a constraint in time")

    def _follow(self, node: GraphNode, path: Path) -> GraphNode:
        """The new node at the end of a path."""
        for edge in path:
            further = self._new_node()
            ends = [node["nid"], further["nid"]]
            if edge.reverse:
                ends.reverse()
            link = {"start": ends[0], "end": ends[1], "relation": self._spell(edge), "friendly_name": self._words(edge)}
            self.edges.append(link)
            node = further
        return node

    def _new_node(self) -> GraphNode:
        node = {"nid": len(self.nodes), "node_type": "class", "id": "", "class": "", "friendly_name": ""}
        self.nodes.append(node | {"question_node": 0, "function": "none"})
        return self.nodes[-1]

    def _name(self, node: GraphNode, leaf: Class | Named | Value) -> None:
        id = self._spell(leaf)
        if isinstance(leaf, Class):
            if node["class"] not in ("", id):
                raise beyond("GrailQA", "two classes for one set")
            node["class"] = id
            return
        if node["id"]:
            raise beyond("GrailQA", "two entities in one place")
        node["id"] = id
        node["friendly_name"] = self._form.name(leaf)
        node["node_type"] = "entity"
        if isinstance(leaf, Value):
            node["node_type"] = "literal"
            types = (name for name, datatypes in _FREEBASE_TYPES.items() if datatype_of(leaf) in datatypes)
            node["class"] = next(types, "type.text")

    def _fill_in_classes(self) -> None:
        """A form omits the classes of its inner sets. A dotted relation tells its subject's; the rest get the top."""
        for edge in self.edges:
            subject = self.nodes[edge["start"]]
            subject["class"] = subject["class"] or domain_of(edge["relation"])
        is_freebase = any(domain_of(edge["relation"]) for edge in self.edges)
        top = "type.object" if is_freebase else "owl:Thing"
        for node in self.nodes:
            node["class"] = node["class"] or top
            if node["node_type"] == "class":
                node["id"] = node["class"]
                node["friendly_name"] = self._words(Class(node["class"]))

    def _words(self, item: Class | Edge) -> str:
        return self._form.given_name(item.id) or schema_words(item.id) or item.id
