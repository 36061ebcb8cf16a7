"""The signatures that write questions."""

import re
from typing import Any, Literal

import dspy
from dspy.lm15 import Response

from .adapter import Fields, Layout, is_cut_off, one_line, without_thinking

Rationale = Literal["none", "narrative", "chain"]

# Quoted from Appendix A.3 of Liang et al. 2023, so that `paper` runs the paper's prompt.
PAPER_INSTRUCTION = (
    "Let's engage in a step-by-step exercise of generating questions from logical forms. We have provided several "
    "examples, each comprising an 'Input' logical form and a corresponding 'Subquestion' that we aim to generate. By "
    "deconstructing the input logical form into basic components, we can generate questions iteratively until we get "
    "the final question. For each 'Subgraph', we can construct a relevant 'Subquestion' phrase to assist in generating "
    "the subsequent question in the sequence."
)
_CUES = {"none": "Question:", "narrative": "Reasoning:", "chain": "Subgraph1:"}


class RewriteDraft(dspy.Signature):
    """Rewrite the last draft as one natural question that means the same. Keep every name and number."""

    draft: str = dspy.InputField(desc="a rule-made question")
    question: str = dspy.OutputField()


class WriteQuestion(dspy.Signature):
    """Write the question for the last logical form, in the layout of the examples."""

    logical_form: str = dspy.InputField(desc="with its entities' names written in")
    subgraphs: list[str] = dspy.OutputField()
    subquestions: list[str] = dspy.OutputField(desc="one for each subgraph but the last")
    question: str = dspy.OutputField()


class RewriteLayout(Layout):
    signature = RewriteDraft

    def query(self, inputs: Fields) -> str:
        return f"Draft: {one_line(inputs['draft'])}\nQuestion:"

    def answer(self, outputs: Fields) -> str:
        return one_line(outputs["question"])

    def read(self, response: Response, inputs: Fields) -> dict[str, Any]:
        return {"question": _question(response)}


class ReasonLayout(Layout):
    """The paper's prompts. The input `rationale` picks the standard one, a narrative, or the chain of subgraphs."""

    signature = WriteQuestion
    stop = "\n\n"

    def preamble(self, inputs: Fields) -> str:
        return PAPER_INSTRUCTION if _rationale(inputs) == "chain" else ""

    def query(self, inputs: Fields) -> str:
        return f"Input: {one_line(inputs['logical_form'])}\n{_CUES[_rationale(inputs)]}"

    def answer(self, outputs: Fields) -> str:
        phrases, question = list(map(one_line, outputs["subquestions"])), one_line(outputs["question"])
        if _rationale(outputs) == "none":
            return question
        if _rationale(outputs) == "narrative":
            steps = [f"{'Then' if at else 'First'} we find {phrase}." for at, phrase in enumerate(phrases)]
            return f"{' '.join(steps) or 'The form takes one step.'}\nQuestion: {question}"
        lines = [f"Subgraph{number}: {one_line(text)}" for number, text in enumerate(outputs["subgraphs"], 1)]
        lines += [f"Subquestion{number}: {text}" for number, text in enumerate([*phrases, question], 1)]
        return "\n".join(lines).removeprefix("Subgraph1: ")

    def read(self, response: Response, inputs: Fields) -> dict[str, Any]:
        text, cut_off = re.split(r"(?<=\S)\s*\nInput:", without_thinking(response.text or ""))[0], is_cut_off(response)
        if _rationale(inputs) == "chain":
            subgraphs = re.findall(r"^Subgraph\d+: *(.*)", "Subgraph1: " + text.removeprefix("Subgraph1:"), re.M)
            *phrases, last = re.findall(r"^\W*Subquestion ?\d+\W*: *(.*)", text, re.M) or [""]
            return {"subgraphs": subgraphs, "subquestions": phrases, "question": "" if cut_off else last.strip("* ")}
        phrases = re.findall(r"(?:First|Then) we find (.*?)\.(?= Then|$)", text, re.M)
        is_unfinished = _rationale(inputs) == "narrative" and "Question:" not in text and not text.endswith("?")
        return {"subgraphs": [], "subquestions": phrases, "question": "" if is_unfinished else _question(response)}


def _rationale(fields: Fields) -> Rationale:
    return fields.get("rationale", "chain")


def _question(response: Response) -> str:
    """The question in a reply, past any preamble. Nothing if the token limit cut it short."""
    text = re.split(r"(?<=\S)\s*\n(?:Draft|Input):", without_thinking(response.text or ""))[0]
    if marked := re.search(r"^\W*Question\W*:", text, re.M):
        text = text[marked.end() :]
    lines = [line.strip("* \t") for line in text.splitlines() if line.strip("* \t")]
    whole = [line for line in (lines[:-1] if is_cut_off(response) else lines) if not line.endswith(":")]
    line = next((line for line in whole if line.rstrip('"”').endswith("?")), whole[0] if whole else "")
    return re.sub(r'^["“]([^"“”]*)["”]$', r"\1", line)
