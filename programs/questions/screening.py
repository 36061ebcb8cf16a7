"""Setting aside the sampled forms whose questions would be of no use."""

from collections.abc import Sequence

from ...errors import UnusableRow
from ...kb.forms.ast import Form
from ...kb.labels import fold
from ...kb.verbalize.analysis import analyse
from ...kb.verbalize.lexicon import Lexicon
from ...kb.verbalize.questions import draft


class Screen:
    """The `accept` of the sampler. It remembers the questions that it has let through."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._asked: set[str] = set()

    def __call__(self, form: Form, answer_labels: Sequence[str]) -> str | None:
        """Why the form is set aside, if it is."""
        try:
            asked = analyse(form, self._lexicon)
        except UnusableRow:
            return "a class or relation has no name"
        question = fold(draft(asked))
        if not asked.is_ask and any(f" {fold(label)} " in f" {question} " for label in answer_labels):
            return "the question would hold its answer"
        if question in self._asked:
            return "the question would read like another"
        self._asked.add(question)
        return None
