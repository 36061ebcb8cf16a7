"""A prediction's part of DSPy's trace. Optimizers take demonstrations from it, so it holds no outvoted reply."""

from collections.abc import Sequence
from typing import Any

import dspy

from ...data.facts.relations import Relation

TraceStep = tuple[Any, dict[str, Any], dspy.Prediction]


def record(steps: Sequence[TraceStep], relation: Relation, subject: str, objects: list[str]) -> None:
    """Add to the caller's trace one list, with the objects that stood, and the yes/no replies that agree with them."""
    trace = dspy.settings.trace
    if trace is None or not steps:
        return
    affirmed = {relation.probe_question(subject, label) for label in objects}
    if relation.gate and not objects:
        affirmed.add(relation.ask(relation.gate, subject))
    lists = [step for step in steps if step[2].get("status") == "whole"]
    for predictor, inputs, reply in lists[:1]:
        stood = reply.copy(objects=objects, probabilities=[], empty_probability=None)
        trace.append((predictor, inputs, stood))
    for predictor, inputs, reply in steps:
        if reply.get("probability") is not None and reply.yes == (inputs["question"] in affirmed):
            trace.append((predictor, inputs, reply))
    del trace[: max(0, len(trace) - dspy.settings.max_trace_size)]
