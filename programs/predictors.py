"""The programs' predictors: how one is called, and what of it is saved."""

import copy
import logging
from collections.abc import Mapping
from functools import cache
from typing import Any, Self

import dspy

from ..errors import InputError
from ..signatures.adapter import CompactAdapter

_log = logging.getLogger("kbprompt")
_ASIDE = CompactAdapter()


class PortablePredict(dspy.Predict):
    """`dspy.Predict`, saved without its model, which can hold keys, headers, addresses and past prompts."""

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        return dspy.Predict.dump_state(copy.copy(self), json_mode)

    def load_state(self, state: dict[str, Any], *, allow_unsafe_lm_state: bool = False) -> dspy.Predict:
        signature: Any = self.signature
        saved = state["signature"]
        prefixes = [field["prefix"] for field in saved["fields"]]
        own = [field["prefix"] for field in signature.dump_state()["fields"]]
        if len(prefixes) >= len(own) and set(prefixes) - set(own):
            _log.warning(
                "the saved program had fields of yours; add them to a new program's signature, then call its `load`"
            )
        # DSPy pairs saved descriptions with fields by position, which only holds if no field has come or gone.
        if prefixes != own:
            saved = saved | {"fields": []}
        self.signature = signature.load_state(saved)
        self.demos = state["demos"]
        return self

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"lm": None}

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        twin = copy.copy(self)
        twin.__setstate__(copy.deepcopy(super().__getstate__(), memo))
        return twin


def model_of(predictor: dspy.Predict, bound: dspy.BaseLM | None = None) -> dspy.BaseLM:
    """The model from `set_lm`, or else the one that was bound by name, or else the configured one."""
    lm = predictor.lm or bound or dspy.settings.lm
    if lm is None:
        raise InputError("no model is set; call dspy.configure(lm=kbprompt.lm.connect()) or set another dspy.LM")
    return lm


def ask_aside(
    lm: dspy.BaseLM, signature: Any, demos: list[dict[str, Any]], inputs: Mapping[str, str], max_tokens: int
) -> dspy.Prediction:
    """A call for a program's check or lexicon, which is neither traced nor optimized. Blank inputs are left out."""
    predictor = _predictor_for(signature)
    shown = [{name: value for name, value in demo.items() if value} for demo in demos]
    given = {name: value.strip() or None for name, value in inputs.items()}
    with dspy.context(adapter=_ASIDE, trace=None):
        return predictor(**given, demos=shown, lm=lm, config={"max_tokens": max_tokens})


@cache
def _predictor_for(signature: Any) -> dspy.Predict:
    return dspy.Predict(signature)


def inputs_for(predictor: dspy.Predict, added: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the added inputs that are in this predictor's signature."""
    signature: Any = predictor.signature
    return {name: value for name, value in added.items() if name in signature.input_fields}


def is_optimized(predictor: dspy.Predict, original: type[dspy.Signature]) -> bool:
    """Whether one of DSPy's optimizers gave it demonstrations or instructions."""
    signature: Any = predictor.signature
    return bool(predictor.demos) or signature.instructions != original.instructions


def dropped_parameters(lm: Any) -> frozenset[str]:
    """What the model's calls have gone without so far. Only our own engine tells."""
    return getattr(lm.engine, "dropped", frozenset())
