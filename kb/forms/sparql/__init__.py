"""SPARQL as a logical form. Only `reader` needs rdflib, so it is imported when a query is first read."""

from .writer import Query, to_sparql

__all__ = ["Query", "to_sparql"]
