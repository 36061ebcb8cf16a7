"""A model as the judge of what the lexical check leaves in doubt."""

from dataclasses import dataclass

import dspy

from ...kb.verbalize.descriptions import Things
from ...kb.verbalize.steps import step_list
from ...metrics.faithfulness import LexicalVerifier, Verdict
from ...signatures.relations import JUDGED, JudgeQuestion
from ..predictors import ask_aside


@dataclass(frozen=True)
class JudgedVerifier:
    """Lets a paraphrase stand if the model confirms it. A question with a plain problem is never put to it."""

    lm: dspy.BaseLM

    def verify(self, question: str, asked: Things) -> Verdict:
        verdict = LexicalVerifier().verify(question, asked)
        if verdict.problems or not verdict.doubts:
            return verdict
        if is_exact(self.lm, step_list(asked), question):
            return Verdict()
        return Verdict(("the judge does not confirm it",), verdict.doubts)


def is_exact(lm: dspy.BaseLM, steps: str, question: str) -> bool:
    reply = ask_aside(lm, JudgeQuestion, JUDGED, {"steps": steps, "question": question}, max_tokens=8)
    return (reply.exact or "").strip("*. ").lower() == "yes"
