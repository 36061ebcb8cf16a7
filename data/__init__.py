"""Readers that return `dspy.Example`s, the relation catalogues, and the starter data."""

from pathlib import Path

import dspy

from .documents.document import Document
from .documents.index import DocumentIndex
from .documents.passages import Passage, Retriever
from .documents.readers import read_documents
from .documents.search import SearchRetriever
from .facts.readers import as_gold, read_facts
from .facts.relations import Catalogue, Relation, read_catalogue
from .facts.review import read_review, reviewed
from .questions.lexicons import read_lexicon
from .questions.readers import Examples, read_questions

__all__ = [
    "Catalogue",
    "Document",
    "DocumentIndex",
    "Passage",
    "Relation",
    "Retriever",
    "SearchRetriever",
    "as_gold",
    "read_catalogue",
    "read_documents",
    "read_facts",
    "read_lexicon",
    "read_questions",
    "read_review",
    "reviewed",
    "starter_facts",
    "starter_questions",
]

STARTER = Path(__file__).with_name("starter")


def starter_questions() -> Examples:
    """Model-labelled forms with questions, to try the program on."""
    return read_questions(STARTER / "questions.jsonl")


def starter_facts() -> list[dspy.Example]:
    """Model-labelled, well-known facts for six relations."""
    return read_facts(STARTER / "facts.csv")
