"""Checking that a question means what its form does."""

import re
from dataclasses import dataclass
from typing import Protocol

from ...kb.forms.ast import Form
from ...kb.labels import find_phrase
from ...kb.verbalize.analysis import analyse
from ...kb.verbalize.descriptions import Things
from ...kb.verbalize.lexicon import BUILT_IN, Lexicon
from ...kb.verbalize.questions import drafts
from .additions import addition_findings
from .alignment import Alignment
from .answer import answer_findings
from .operands import operand_findings
from .operators import find_operators, operator_problems
from .reading import read, required_mentions
from .relations import relation_findings

__all__ = ["LexicalVerifier", "Verdict", "Verifier", "problems", "word_for_word"]

_CHECKS = (answer_findings, relation_findings, operand_findings, addition_findings)
_LEAK = re.compile(
    r"\b[mg]\.0?\w*\d\w*|\bsub(graph|question) ?\d|\^\^|\b\w+\.\w+_\w+|\b\w+_\w+\.\w|\((JOIN|AND|R) |^draft:"
    r"|\b[a-z]+:[^\s\d]\S*|\b[PQ]\d+\b|\?[a-z]\b|[\[\]{}<>]",
    re.I,
)


@dataclass(frozen=True)
class Verdict:
    """What a check found.

    Args:
        problems: Where the question says something else than its form.
        doubts: What could be neither confirmed nor refuted, such as a paraphrase.
    """

    problems: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    @property
    def is_faithful(self) -> bool:
        return not self.problems

    @property
    def is_verified(self) -> bool:
        """What a model's question must be to replace the draft."""
        return not self.problems and not self.doubts


class Verifier(Protocol):
    def verify(self, question: str, asked: Things) -> Verdict:
        """Whether the question asks for exactly these things. `step_list(asked)` spells them out."""
        ...


class LexicalVerifier:
    """Aligns the question's words with the lexicon's entries, and reads its grammar round them. It needs no model."""

    def verify(self, question: str, asked: Things) -> Verdict:
        verdict = word_for_word(question, asked)
        # A composed question is right by construction, however it strains this reading.
        if not verdict.is_verified and question.casefold() in map(str.casefold, drafts(asked)):
            return Verdict()
        return verdict


def problems(question: str, form: Form, lexicon: Lexicon = BUILT_IN) -> list[str]:
    """What keeps a question from being faithful; nothing if it is."""
    return list(LexicalVerifier().verify(question, analyse(form, lexicon)).problems)


def word_for_word(question: str, asked: Things) -> Verdict:
    if not any(map(str.isalnum, question)):
        return Verdict(("it is empty",))
    reading = read(question, asked)
    found = [f"it lacks {mention.name!r}" for mention in reading.missing]
    leak = _LEAK.search(_without_names(question, asked))
    if leak:
        found.append(f"{leak[0]!r} leaks in")
    operators = find_operators(reading, asked)
    alignment = Alignment(reading, asked, (at for operator in operators for at in operator.span))
    found += operator_problems(alignment, operators)
    findings = [finding for check in _CHECKS for finding in check(alignment)]
    found += [finding.text for finding in findings if finding.is_certain]
    doubts = [finding.text for finding in findings if not finding.is_certain]
    return Verdict(tuple(dict.fromkeys(found)), tuple(dict.fromkeys(doubts)))


def _without_names(question: str, asked: Things) -> str:
    for name in sorted((mention.name for mention in required_mentions(asked)), key=len, reverse=True):
        while span := find_phrase(question, name):
            question = f"{question[: span[0]]} {question[span[1] :]}"
    return question
