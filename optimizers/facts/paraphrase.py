"""Having a model write a relation's paraphrases."""

import re
from dataclasses import dataclass, field
from functools import partial

import dspy

from ...data.facts.relations import Relation
from ...kb.labels import fold
from ...kb.verbalize.english import stems
from ...lm.batching import answered, concurrently
from ...lm.encoder import encode
from ...programs.predictors import model_of
from ...signatures.facts import Paraphrase, ParaphraseAdapter

# Models keep a plausible name more faithfully than a slot.
_STAND_IN = "Zorvan"
_SIMILARITY = 0.8
_ROUNDS = 4
_SAMPLES = 6
_TEMPERATURE = 0.9
_EXAMPLES = {
    "Who wrote the novel Kestrel?": [
        "Who is the author of the novel Kestrel?",
        "By whom was the novel Kestrel written?",
        "Name the writer of the novel Kestrel.",
    ],
    "In which year was Halden founded?": [
        "When was Halden established?",
        "What is the founding year of Halden?",
        "In what year did Halden come into being?",
    ],
    "Which minerals are mined in Orvia?": [
        "What minerals does Orvia extract?",
        "Name the minerals that are dug up in Orvia.",
        "Which minerals come from the mines of Orvia?",
    ],
}
_ASKS_FOR = {
    "time": r"\b(when|year|date)\b",
    "place": r"\bwhere\b",
    "amount": r"\bhow (many|much)\b",
    "reason": r"\bwhy\b",
}


@dataclass
class Paraphrases:
    kept: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)
    """Each rejected wording, with the reason."""


def paraphrase(relation: Relation, count: int = 10, *, seed: int = 0) -> Paraphrases:
    """Up to `count` new wordings of the relation's question, from the configured model."""
    predictor = dspy.Predict(Paraphrase, max_tokens=120, temperature=_TEMPERATURE)
    predictor.lm = model_of(predictor)
    predictor.demos = [{"question": text, "paraphrases": others} for text, others in _EXAMPLES.items()]
    base = relation.question.replace("{subject}", _STAND_IN)
    result = Paraphrases()
    seen = {fold(text.replace("{subject}", _STAND_IN)) for text in relation.prompts}
    for first in range(seed * 1000, seed * 1000 + _ROUNDS * _SAMPLES, _SAMPLES):
        samples = (partial(predictor, question=base, config={"seed": first + at}) for at in range(_SAMPLES))
        with dspy.context(adapter=ParaphraseAdapter(), trace=None):
            replies = answered(concurrently(samples))
        for text in (text for reply in replies for text in reply.paraphrases):
            template = text.replace(_STAND_IN, "{subject}")
            if reason := "it repeats another" if fold(text) in seen else _fault(text, base):
                result.dropped.setdefault(template, reason)
            else:
                result.kept.append(template)
                seen.add(fold(text))
            if len(result.kept) == count:
                return result
    return result


def _fault(text: str, base: str) -> str | None:
    if len(re.findall(rf"\b{_STAND_IN}\b", text)) != base.count(_STAND_IN):
        return "it loses the subject"
    if not re.match(r"(name|list|give|tell|state|identify)\b", text, re.I) and not text.endswith("?"):
        return "it is no question"
    is_yes_or_no = re.match(r"(is|are|was|were|do|does|did|has|have)\b", text, re.I)
    changes_kind = any(re.search(kind, text, re.I) and not re.search(kind, base, re.I) for kind in _ASKS_FOR.values())
    borrows = stems(text) & stems("Kestrel Halden Orvia")
    # The shared name would make any two questions look alike.
    first, second = encode([base.replace(_STAND_IN, "it"), text.replace(_STAND_IN, "it")])
    is_negated = re.search(r"\b(not|never)\b|n't", text) and not re.search(r"\b(not|never)\b|n't", base)
    if is_yes_or_no or borrows or is_negated or first @ second < _SIMILARITY + 0.08 * bool(changes_kind):
        return "it drifts in meaning"
    return None
