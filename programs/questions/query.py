"""One form, with all that is needed to word it and to check a wording."""

from dataclasses import dataclass, field
from functools import cached_property

from ...kb.forms.ast import Form
from ...kb.verbalize.analysis import analyse
from ...kb.verbalize.descriptions import Things
from ...kb.verbalize.lexicon import Lexicon
from ...kb.verbalize.questions import draft, subquestions
from ...kb.verbalize.steps import step_list
from ...kb.verbalize.styles import Style
from ...metrics.faithfulness import LexicalVerifier, Verdict, Verifier
from .repair import restore_names, tidy
from .written import Written


@dataclass(frozen=True)
class Query:
    form: Form
    lexicon: Lexicon
    style: Style
    verifier: Verifier = field(default_factory=LexicalVerifier)

    @cached_property
    def asked(self) -> Things:
        return analyse(self.form, self.lexicon)

    @cached_property
    def draft(self) -> str:
        return draft(self.asked, self.style)

    @cached_property
    def steps(self) -> str:
        return step_list(self.asked)

    @cached_property
    def subquestions(self) -> list[str]:
        return subquestions(self.form, self.lexicon)

    def verdict(self, question: str) -> Verdict:
        return self.verifier.verify(question, self.asked)

    def verified(self, question: str, draft: str) -> Written:
        """The model's question, with its names mended, if it is verified. Else the draft."""
        if question == draft and isinstance(self.verifier, LexicalVerifier):
            return Written(draft, "model")
        mended = restore_names(question, self.asked)
        tidied = tidy(mended, self.asked)
        verdict = self.verdict(tidied)
        if not verdict.is_verified:
            return Written(draft, "fallback", question, verdict.problems or verdict.doubts)
        return Written(tidied, "model" if mended == question else "repaired")
