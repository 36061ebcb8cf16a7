"""The signatures that write questions, and their adapters."""

import re
from typing import Any, Literal

import dspy

from ..lm.jobs import REFUSAL
from .adapter import Circumstances, CompactAdapter, Fields, Sections, Signature, one_line

Rationale = Literal["none", "narrative", "chain"]

# Quoted from Appendix A.3 of Liang et al. 2023, so that `paper` runs the paper's prompt.
PAPER_INSTRUCTION = (
    "Let's engage in a step-by-step exercise of generating questions from logical forms. We have provided several "
    "examples, each comprising an 'Input' logical form and a corresponding 'Subquestion' that we aim to generate. By "
    "deconstructing the input logical form into basic components, we can generate questions iteratively until we get "
    "the final question. For each 'Subgraph', we can construct a relevant 'Subquestion' phrase to assist in generating "
    "the subsequent question in the sequence."
)


class RewriteDraft(dspy.Signature):
    """Rewrite the last draft as one natural question for the ?x of its steps. Keep every name and number."""

    steps: str = dspy.InputField(desc="the form, as triples of subject, [relation] and object")
    draft: str = dspy.InputField(desc="a rule-made question")
    question: str = dspy.OutputField()


class WriteQuestion(dspy.Signature):
    """Write the question for the last logical form, in the layout of the examples."""

    logical_form: str = dspy.InputField(desc="with its entities' names written in")
    subgraphs: list[str] = dspy.OutputField()
    subquestions: list[str] = dspy.OutputField(desc="one for each subgraph but the last")
    question: str = dspy.OutputField()


class RewriteAdapter(CompactAdapter):
    signature = RewriteDraft

    def parse_known_outputs(self, sections: Sections, circumstances: Circumstances) -> dict[str, Any]:
        return {"question": _question(sections["question"], circumstances.cut_off)}


class TunedAdapter(RewriteAdapter):
    """The prompt that a model is fine-tuned on and then asked with. Its weights hold the instructions."""

    def format_instructions(self, signature: Signature, inputs: Fields) -> str:
        return ""


class StandardAdapter(CompactAdapter):
    """The paper's standard prompt: a form and its question."""

    signature = WriteQuestion
    labels = {"logical_form": "Input"}
    unwritten = ("subgraphs", "subquestions")
    multiline = True

    def parse_known_outputs(self, sections: Sections, circumstances: Circumstances) -> dict[str, Any]:
        question = _question(sections["question"], circumstances.cut_off)
        return {"subgraphs": [], "subquestions": [], "question": question}


class NarrativeAdapter(CompactAdapter):
    """The prompt of the paper's chain-of-thought baselines, which tell the steps in sentences."""

    signature = WriteQuestion
    labels = {"logical_form": "Input", "subquestions": "Reasoning"}
    unwritten = ("subgraphs",)

    def format_field(self, name: str, values: Fields) -> str:
        if name != "subquestions":
            return super().format_field(name, values)
        steps = [f"{'Then' if at else 'First'} we find {one_line(phrase)}." for at, phrase in enumerate(values[name])]
        return f"{self.cue(name)} {' '.join(steps) or 'The form takes one step.'}"

    def parse_known_outputs(self, sections: Sections, circumstances: Circumstances) -> dict[str, Any]:
        narrative = "\n".join(sections["subquestions"])
        unlabelled = [narrative] if narrative.endswith("?") else []
        return {
            "subgraphs": [],
            "subquestions": re.findall(r"(?:First|Then) we find (.*?)\.(?= Then|$)", narrative, re.M),
            "question": _question(sections["question"] or unlabelled, circumstances.cut_off),
        }


class ChainAdapter(CompactAdapter):
    """KQG-CoT's prompt: numbered subgraphs, then numbered subquestions, of which the last is the question."""

    signature = WriteQuestion
    labels = {"logical_form": "Input", "subgraphs": "Subgraph", "subquestions": "Subquestion"}
    unwritten = ("question",)

    def format_instructions(self, signature: Signature, inputs: Fields) -> str:
        return f"{super().format_instructions(signature, inputs)} {PAPER_INSTRUCTION}"

    def format_field(self, name: str, values: Fields) -> str:
        if name not in ("subgraphs", "subquestions"):
            return super().format_field(name, values)
        items = [*values[name], values["question"]] if name == "subquestions" else values[name]
        return "\n".join(f"{self.label(name)}{number}: {one_line(item)}" for number, item in enumerate(items, 1))

    def cue(self, name: str) -> str:
        return "Subgraph1:" if name == "subgraphs" else super().cue(name)

    def parse_known_outputs(self, sections: Sections, circumstances: Circumstances) -> dict[str, Any]:
        *subquestions, question = [_first_line(text) for text in sections["subquestions"]] or [""]
        return {
            "subgraphs": [_first_line(text) for text in sections["subgraphs"]],
            "subquestions": subquestions,
            "question": "" if circumstances.cut_off else question,
        }


ADAPTERS: dict[Rationale, CompactAdapter] = {
    "none": StandardAdapter(),
    "narrative": NarrativeAdapter(),
    "chain": ChainAdapter(),
}


def _first_line(text: str) -> str:
    return text.partition("\n")[0].strip("* ")


def _question(texts: list[str], cut_off: bool) -> str:
    """The question in a reply, past any preamble. Nothing if the token limit cut it short."""
    text = "\n".join(texts)
    if text == REFUSAL:
        return ""
    if marked := re.search(r"^\W*Question\W*:", text, re.M):
        text = text[marked.end() :]
    lines = [line.strip("* \t") for line in text.splitlines() if line.strip("* \t")]
    whole = [line for line in (lines[:-1] if cut_off else lines) if not line.endswith(":")]
    line = next((line for line in whole if line.rstrip('"”').endswith("?")), whole[0] if whole else "")
    return re.sub(r'^["“]([^"“”]*)["”]$', r"\1", line)
