"""The signatures that draw facts from a model."""

import json
import math
import re
from typing import Any

import dspy
from dspy.lm15 import Response

from .adapter import Fields, Layout, is_cut_off, one_line, without_thinking
from .replies import read_list


class ListObjects(dspy.Signature):
    """Answer the last question with a JSON list only. If nothing applies, answer []."""

    context: str = dspy.InputField(desc="what the relation's answers look like")
    question: str = dspy.InputField()
    objects: list[str] = dspy.OutputField()


class YesOrNo(dspy.Signature):
    """Answer the last question with yes or no only."""

    question: str = dspy.InputField()
    yes: bool = dspy.OutputField()


class Paraphrase(dspy.Signature):
    """Rewrite the last question in other words, one way a line. Keep its meaning and the name in it."""

    question: str = dspy.InputField()
    paraphrases: list[str] = dspy.OutputField()


class ListLayout(Layout):
    """Besides `objects`, it reads the reply's `status`, each object's token `probabilities`, and the `empty_chance`."""

    signature = ListObjects

    def preamble(self, inputs: Fields) -> str:
        return one_line(inputs["context"])

    def query(self, inputs: Fields) -> str:
        return f"Question: {one_line(inputs['question'])}\nAnswer:"

    def answer(self, outputs: Fields) -> str:
        return json.dumps([one_line(label) for label in outputs["objects"]], ensure_ascii=False)

    def admits(self, demo: Fields, inputs: Fields) -> bool:
        return super().admits(demo, inputs) and demo["context"] == inputs["context"]

    def read(self, response: Response, inputs: Fields) -> dict[str, Any]:
        numbers = inputs.get("numbers", False)
        listed = read_list(response.text or "", cut_off=is_cut_off(response), numbers=numbers)
        opening = _first_tokens(response)
        return {
            "objects": listed.labels,
            "status": listed.status,
            "probabilities": _label_chances(listed.labels, response),
            "empty_chance": sum(p for token, p in opening if token.startswith("[]")) if opening else None,
        }


class YesOrNoLayout(Layout):
    """Besides `yes`, it reads its `chance`: from the first token's probabilities, else 1 or 0, or None for neither."""

    signature = YesOrNo

    def query(self, inputs: Fields) -> str:
        return f"Question: {one_line(inputs['question'])}\nAnswer:"

    def answer(self, outputs: Fields) -> str:
        return "yes" if outputs["yes"] else "no"

    def read(self, response: Response, inputs: Fields) -> dict[str, Any]:
        yes, no = (sum(p for token, p in _first_tokens(response) if token.lower() == word) for word in ("yes", "no"))
        if yes + no > 0.2:
            chance = yes / (yes + no)
        elif said := re.search(r"\b(yes|true)\b|\b(no|false)\b", without_thinking(response.text or ""), re.I):
            chance = float(bool(said[1]))
        else:
            chance = None
        return {"yes": chance is not None and chance >= 0.5, "chance": chance}


class ParaphraseLayout(Layout):
    signature = Paraphrase
    stop = "\n\n"

    def query(self, inputs: Fields) -> str:
        return f"Question: {one_line(inputs['question'])}\nOther wordings:"

    def answer(self, outputs: Fields) -> str:
        return "\n".join(outputs["paraphrases"])

    def read(self, response: Response, inputs: Fields) -> dict[str, Any]:
        lines = without_thinking(response.text or "").splitlines()
        whole = lines[:-1] if is_cut_off(response) else lines
        return {"paraphrases": [re.sub(r"^\s*([-*•]|\d+[.)])\s*", "", line).strip(' "') for line in whole if line]}


def _first_tokens(response: Response) -> list[tuple[str, float]]:
    top = response.logprobs[0].top if response.logprobs else ()
    return [(option.token.strip(" ▁Ġ"), math.exp(min(option.logprob, 0))) for option in top]


def _label_chances(labels: list[str], response: Response) -> list[float | None]:
    """The probability of each label's tokens, given those before them."""
    spans, text = [], ""
    for token in response.logprobs or ():
        spans.append((len(text), len(text) + len(token.token), token.logprob))
        text += token.token
    probabilities, start = [], 0
    for label in labels:
        if (at := text.find(label, start)) < 0:
            probabilities.append(None)
            continue
        start = at + len(label)
        probabilities.append(math.exp(min(0, sum(p for begin, end, p in spans if begin < start and end > at))))
    return probabilities
