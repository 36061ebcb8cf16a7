"""RDF graphs, in files or behind a SPARQL endpoint: their names, their schema and the answers to queries."""

from .base import Graph, QueryTimeout
from .learning import learn_schema
from .names import names_in
from .opening import open_graph
from .schema import Relation, Schema

__all__ = ["Graph", "QueryTimeout", "Relation", "Schema", "learn_schema", "names_in", "open_graph"]
