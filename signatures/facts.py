"""The signatures that draw facts from a model, and their adapters."""

import math
import re
from collections.abc import Sequence
from typing import Any

import dspy
from dspy.lm15 import TokenLogprob

from ..data.facts.relations import Relation
from .adapter import Circumstances, CompactAdapter, Fields, Sections
from .replies import Expected, Listed, ReplyStatus, read_list, settle

REMINDER = "Reply with a JSON list only, or with null if you do not know."
"""Follows the question, when it is asked once more after a reply that did not parse."""
# Below this, the first token is something else than the answer, such as a preamble's.
_LEAST_YES_OR_NO_MASS = 0.2
_ONE_STRING = re.compile(r'\[\s*"([^"]+)"\s*\]?')
_ONE_BULLET = re.compile(r"(1[.)]|[-*•]) .*")


class ListObjects(dspy.Signature):
    """Answer the last question with a JSON list only. If nothing applies, answer []."""

    context: str = dspy.InputField(desc="what the relation's answers look like")
    passage: str | None = dspy.InputField(default=None, desc="the text to answer from, if not from memory")
    question: str = dspy.InputField()
    numbers: bool = dspy.InputField(default=False, desc="whether the reply is read as a number")
    value_kind: str = dspy.InputField(default="", desc="the relation's `answer`, by which the reply is read")
    value_unit: str = dspy.InputField(default="", desc="what a number is converted to")
    objects: list[str] = dspy.OutputField()
    status: ReplyStatus = dspy.OutputField(desc="whether the list is whole, cut off, an abstention, or unparsed")
    probabilities: list[float | None] = dspy.OutputField(desc="of each object's tokens, where the model gives them")
    empty_probability: float | None = dspy.OutputField(desc="that the reply is [], where the model gives it")


class YesOrNo(dspy.Signature):
    """Answer the last question with yes or no only."""

    question: str = dspy.InputField()
    yes: bool = dspy.OutputField()
    probability: float | None = dspy.OutputField(desc="of yes: by the first token, else 1 or 0, or None for neither")


class Paraphrase(dspy.Signature):
    """Rewrite the last question in other words, one way a line. Keep its meaning and the name in it."""

    question: str = dspy.InputField()
    paraphrases: list[str] = dspy.OutputField()


class ListAdapter(CompactAdapter):
    signature = ListObjects
    labels = {"objects": "Answer"}
    shared = ("context",)
    unwritten = ("numbers", "value_kind", "value_unit", "status", "probabilities", "empty_probability")

    def parse_known_outputs(self, sections: Sections, circumstances: Circumstances) -> dict[str, Any]:
        expected = _expected(circumstances.inputs)
        reply = "\n".join(sections["objects"])
        listed = read_list(reply, cut_off=circumstances.cut_off, expected=expected)
        # A completion stops at its first line break, so one bullet may be the beginning of a longer list.
        is_partial = listed.status == "whole" and len(listed.labels) == 1 and _ONE_BULLET.fullmatch(reply)
        opening = _first_tokens(circumstances.logprobs)
        return {
            "objects": listed.labels,
            "status": "cut off" if is_partial else listed.status,
            "probabilities": _label_probabilities(_as_written(listed.labels, reply, expected), circumstances.logprobs),
            "empty_probability": sum(p for token, p in opening if token.startswith("[]")) if opening else None,
        }


class YesOrNoAdapter(CompactAdapter):
    signature = YesOrNo
    labels = {"yes": "Answer"}
    unwritten = ("probability",)

    def parse_known_outputs(self, sections: Sections, circumstances: Circumstances) -> dict[str, Any]:
        # Where another output comes first, the first token is that one's.
        opening = _first_tokens(circumstances.logprobs) if next(iter(sections)) == "yes" else []
        yes = sum(p for token, p in opening if token.lower() == "yes")
        no = sum(p for token, p in opening if token.lower() == "no")
        said = re.search(r"\b(yes|true)\b|\b(no|false)\b", "\n".join(sections["yes"]), re.I)
        if yes + no > _LEAST_YES_OR_NO_MASS:
            probability = yes / (yes + no)
        elif said:
            probability = float(bool(said[1]))
        else:
            probability = None
        return {"yes": probability is not None and probability >= 0.5, "probability": probability}


class ParaphraseAdapter(CompactAdapter):
    signature = Paraphrase
    labels = {"paraphrases": "Other wordings"}
    multiline = True

    def format_field(self, name: str, values: Fields) -> str:
        if name == "paraphrases":
            return f"{self.cue(name)} " + "\n".join(values[name])
        return super().format_field(name, values)

    def parse_known_outputs(self, sections: Sections, circumstances: Circumstances) -> dict[str, Any]:
        lines = "\n".join(sections["paraphrases"]).splitlines()
        whole = lines[:-1] if circumstances.cut_off else lines
        return {"paraphrases": [re.sub(r"^\s*([-*•]|\d+[.)])\s*", "", line).strip(' "') for line in whole if line]}


def list_inputs(relation: Relation) -> dict[str, Any]:
    """The inputs of `ListObjects` that depend on the relation alone."""
    return {
        "context": relation.guidance,
        "numbers": relation.is_number,
        "value_kind": relation.answer,
        "value_unit": relation.unit,
    }


def read_labels(labels: Sequence[str], relation: Relation) -> Listed:
    """What labels come to that are already apart, as those of a recorded answer are."""
    return settle(labels, expected=Expected(relation.answer, relation.unit))


def _expected(inputs: Fields) -> Expected:
    answer = "number" if inputs.get("numbers") else inputs.get("value_kind") or "entity"
    return Expected(answer, inputs.get("value_unit") or "")


def _as_written(labels: list[str], reply: str, expected: Expected) -> list[str]:
    """The tokens of a date or a converted number are not those of its label."""
    written = _ONE_STRING.fullmatch(reply)
    is_rewritten = expected.answer == "date" or expected.unit
    return [written[1]] if labels and written and is_rewritten else labels


def _first_tokens(logprobs: Sequence[TokenLogprob]) -> list[tuple[str, float]]:
    top = logprobs[0].top if logprobs else ()
    return [(option.token.strip(" ▁Ġ"), math.exp(min(option.logprob, 0))) for option in top]


def _label_probabilities(labels: list[str], logprobs: Sequence[TokenLogprob]) -> list[float | None]:
    """The probability of each label's tokens, given those before them."""
    spans = []
    text = ""
    for token in logprobs:
        spans.append((len(text), len(text) + len(token.token), token.logprob))
        text += token.token
    probabilities = []
    label_end = 0
    for label in labels:
        label_start = text.find(label, label_end)
        if label_start < 0:
            probabilities.append(None)
            continue
        label_end = label_start + len(label)
        logprob = sum(p for start, end, p in spans if start < label_end and end > label_start)
        probabilities.append(math.exp(min(0, logprob)))
    return probabilities
