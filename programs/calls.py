"""A predictor with a compact prompt, and one call to it."""

import logging
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import dspy
from dspy.clients.requests import build_request
from dspy.lm15 import Config, Message, Request
from dspy.utils.exceptions import ContextWindowExceededError, LMError

from ..errors import InputError
from ..signatures.adapter import Fields, Layout

_log = logging.getLogger("kbprompt")
# A chat model may say a few words first, and only our own engines allow for that themselves.
_CHAT_ALLOWANCE = 128

T = TypeVar("T")
Reply = dspy.Prediction | LMError
Plan = Generator[list["Call"], list[Any], T]
"""A program's logic without its I/O: it yields calls and is sent their responses or errors."""


@dataclass(frozen=True, slots=True)
class Options:
    max_tokens: int = 128
    temperature: float = 0.0
    seed: int | None = None
    logprobs: int | None = None
    list_limit: int | None = None


def room_for(tokens: int) -> int:
    """A token limit of at least this much. There are few distinct ones, since only equal limits share a request."""
    return 1 << max(6, (tokens - 1).bit_length())


@dataclass(frozen=True, slots=True)
class Call:
    """One prompt for one model. `demos` are already written out."""

    predictor: "CompactPredict"
    lm: Any
    inputs: Fields
    demos: tuple[str, ...]
    options: Options

    @property
    def engine(self) -> Any:
        """The model's engine if it is one of ours, which take hints and whole batches; else None."""
        engine = getattr(self.lm, "engine", None)
        return engine if hasattr(engine, "complete_many") else None

    @property
    def text(self) -> str:
        layout = self.predictor.layout
        signature: Any = self.predictor.signature
        head = f"{signature.instructions} {layout.preamble(self.inputs)}".strip()
        return "\n\n".join([head, *self.demos, layout.query(self.inputs)])

    def request(self) -> Request:
        options = self.options
        if self.engine is None:
            return build_request(self.lm, self.text, self._portable_options())
        config = Config(
            max_tokens=options.max_tokens,
            temperature=options.temperature or self.lm.kwargs.get("temperature") or 0.0,
            seed=options.seed,
            stop=(self.predictor.layout.stop,),
            logprobs=options.logprobs,
            extensions={"continue_text": True, "list_limit": options.list_limit},
        )
        return Request(model=self.lm.model, messages=(Message.user(self.text),), config=config)

    def _portable_options(self) -> dict[str, Any]:
        """Only what every provider takes, and nothing that the user or a reasoning model has fixed."""
        settings, options = self.lm.kwargs, self.options
        chosen: dict[str, Any] = {} if options.seed is None else {"rollout_id": options.seed}
        if "max_completion_tokens" not in settings:
            chosen["temperature"] = options.temperature or settings.get("temperature") or 0.0
            chosen["max_tokens"] = settings.get("max_tokens") or options.max_tokens + _CHAT_ALLOWANCE
        return chosen


class CompactPredict(dspy.Predict):
    """A `dspy.Predict` that writes its prompt with a `Layout`. Other optimizers can set its instructions and demos."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout.signature)
        self.layout = layout

    def call(self, inputs: Fields, demos: Sequence[str], options: Options, lm: Any = None) -> Call:
        """A call with these demonstrations, followed by the suitable ones that other optimizers added."""
        if (lm := self.lm or lm or dspy.settings.lm) is None:
            raise InputError("no model is set; call dspy.configure(lm=kbprompt.lm.connect()) or set another dspy.LM")
        layout = self.layout
        added = [layout.demonstration(demo) for demo in self.demos if layout.admits(demo, inputs)]
        asked = layout.query(inputs)
        return Call(self, lm, inputs, tuple(demo for demo in (*demos, *added) if not demo.startswith(asked)), options)

    def forward(self, **inputs: Any) -> dspy.Prediction:
        from .drivers import run

        return run(self._plan(inputs))

    async def aforward(self, **inputs: Any) -> dspy.Prediction:
        from .drivers import run_async

        return await run_async(self._plan(inputs))

    def _plan(self, inputs: dict[str, Any]) -> Plan[dspy.Prediction]:
        return answered(*(yield from ask([self.call(inputs, (), Options(), inputs.pop("lm", None))])))

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        # A model's state can hold addresses and headers.
        return super().dump_state(json_mode) | {"lm": None}

    def load_state(self, state: dict[str, Any], *, allow_unsafe_lm_state: bool = False) -> dspy.Predict:
        lm = self.lm
        super().load_state({name: state[name] for name in ("demos", "signature")} | {"lm": None})
        self.lm = lm
        return self


def ask(calls: Sequence[Call]) -> Plan[list[Reply]]:
    """Make calls and read their replies. A prompt that is too long loses demonstrations, never its question."""
    replies: dict[int, Reply] = {}
    waiting = dict(enumerate(calls))
    while waiting:
        outcomes = yield list(waiting.values())
        shortened = {}
        for (position, call), outcome in zip(waiting.items(), outcomes, strict=True):
            if isinstance(outcome, ContextWindowExceededError) and call.demos:
                shortened[position] = replace(call, demos=call.demos[len(call.demos) // 3 + 1 :])
            elif isinstance(outcome, LMError):
                replies[position] = outcome
            else:
                replies[position] = _read(call, outcome)
                if lost := len(calls[position].demos) - len(call.demos):
                    _log.warning("a prompt exceeded the context of %s and lost %d demonstrations", call.lm.model, lost)
        waiting = shortened
    return [replies[position] for position in range(len(calls))]


def answered(reply: Reply) -> dspy.Prediction:
    """The reply, unless the call failed."""
    if isinstance(reply, LMError):
        raise reply
    return reply


def _read(call: Call, response: Any) -> dspy.Prediction:
    prediction = dspy.Prediction(**call.predictor.layout.read(response, call.inputs))
    # The trace is how DSPy's optimizers learn what a predictor was asked.
    trace, limit = dspy.settings.trace, dspy.settings.max_trace_size
    if trace is not None and limit > 0:
        inputs = {name: call.inputs[name] for name in call.predictor.layout.signature.input_fields}
        trace.append((call.predictor, inputs, prediction))
        del trace[:-limit]
    return prediction
