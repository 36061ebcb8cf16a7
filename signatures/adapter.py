"""The compact adapter: a line for each field, ending in a cue, in far fewer tokens than DSPy's own adapters take."""

import asyncio
import dataclasses
import json
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar

import dspy
from dspy.adapters.base import Prompt
from dspy.adapters.utils import parse_value, serialize_for_json
from dspy.lm15 import Message, TokenLogprob
from dspy.utils.exceptions import ContextWindowExceededError

from ..lm.calls import Options, complete

_log = logging.getLogger("kbprompt")
MOST_UNREADABLE = 0.5
"""The share of unreadable replies past which a run fails."""
UNREADABLE = (
    "were blank, cut off or not in the form asked for. Check that the model follows the prompt, and that one which "
    "reasons has the tokens for it"
)
_TOKENS_PER_ADDED_OUTPUT = 128
_JSON = json.JSONEncoder(ensure_ascii=False, default=serialize_for_json)
_OPTIONS = {option.name for option in dataclasses.fields(Options)}

Fields = Mapping[str, Any]
Signature = Any
"""A subclass of `dspy.Signature`, whose metaclass type checkers cannot follow."""
Sections = Mapping[str, list[str]]
"""By output field, the text after each occurrence of its label."""


@lru_cache(maxsize=1024)
def one_line(text: str) -> str:
    """Users' text without line breaks, so that it can never begin a line of the prompt."""
    return " ".join(text.split())


def without_thinking(reply: str) -> str:
    """What a reasoning model wrote after its thinking; nothing if that never ended."""
    return re.sub(r"<think>.*", "", reply.rpartition("</think>")[2], flags=re.S).strip()


@dataclass(frozen=True)
class Circumstances:
    """What is known of a reply besides its text."""

    inputs: Fields = field(default_factory=dict)
    cut_off: bool = False
    logprobs: Sequence[TokenLogprob] = ()


@dataclass(frozen=True)
class _WrittenFields:
    """The fields of a signature that get lines of their own."""

    inputs: list[str]
    outputs: list[str]
    added: list[str]
    """Those that the adapter's own signature lacks."""


class CompactAdapter(dspy.Adapter):
    """Writes the instructions, the demonstrations and the query as blocks of `Label: value` lines.

    It takes any signature. A subclass names the one that it was written for, and reads that one's outputs with more
    care. Any further field gets its line too, and its description joins the instructions. An output that is missing
    from a reply, or is not of its type, is None.
    """

    signature: ClassVar[Signature | None] = None
    labels: ClassVar[Mapping[str, str]] = {}
    """Labels that are not the field's name."""
    shared: ClassVar[tuple[str, ...]] = ()
    """Inputs that are written once, after the instructions. Demonstrations with other values are left out."""
    unwritten: ClassVar[tuple[str, ...]] = ()
    """Inputs that only steer the reading of a reply, and outputs that are worked out from it."""
    multiline: ClassVar[bool] = False
    """Whether even a single output takes several lines."""

    def __call__(
        self, lm: dspy.BaseLM, lm_kwargs: dict[str, Any], signature: Signature, demos: list[Any], inputs: dict[str, Any]
    ) -> list[dict[str, Any]]:
        """Make the call. A prompt that is too long loses demonstrations, never its query."""
        options = self._options(signature, lm_kwargs)
        try:
            response = complete(lm, self.format(signature, demos, inputs), options)
        except ContextWindowExceededError:
            if not demos:
                raise
            _log.warning("a prompt exceeded the context of %s and lost demonstrations", lm.model)
            return self(lm, lm_kwargs, signature, demos[len(demos) // 3 + 1 :], inputs)
        circumstances = Circumstances(inputs, response.finish_reason == "length", response.logprobs or ())
        return [self.parse(signature, response.text or "", circumstances)]

    async def acall(
        self, lm: dspy.BaseLM, lm_kwargs: dict[str, Any], signature: Signature, demos: list[Any], inputs: dict[str, Any]
    ) -> list[dict[str, Any]]:
        return await asyncio.to_thread(self, lm, lm_kwargs, signature, demos, inputs)

    def format(self, signature: Signature, demos: list[Any], inputs: dict[str, Any]) -> Prompt:
        written = _written_fields(type(self), signature)
        asked = self._lines(written.inputs, inputs)
        blocks = [self.format_instructions(signature, inputs)]
        for demo in demos:
            shown = self._lines(written.inputs, demo)
            answer = self._lines(written.outputs, demo)
            # A query is never its own demonstration.
            if shown and answer and shown != asked and all(demo.get(name) == inputs[name] for name in self.shared):
                blocks.append("\n".join(shown + answer))
        blocks.append("\n".join([*asked, self.cue(written.outputs[0])]))
        return Prompt((Message.user("\n\n".join(filter(None, blocks))),))

    def format_finetune_data(
        self, signature: Signature, demos: list[Any], inputs: dict[str, Any], outputs: dict[str, Any]
    ) -> dict[str, Any]:
        """The prompt of a call, and the text that should continue it."""
        written = _written_fields(type(self), signature)
        prompt: Any = self.format(signature, demos, inputs).messages[0].parts[0]
        answer = "\n".join(self._lines(written.outputs, outputs)).removeprefix(self.cue(written.outputs[0]))
        return {"prompt": prompt.text, "completion": answer + self._options(signature, {}).stop}

    def format_instructions(self, signature: Signature, inputs: Fields) -> str:
        written = _written_fields(type(self), signature)
        sentences = [signature.instructions, *(one_line(inputs[name]) for name in self.shared)]
        for name in written.added:
            description = signature.fields[name].json_schema_extra["desc"]
            if description != f"${{{name}}}":
                sentences.append(f"{self.label(name)}: {one_line(description).rstrip('.')}.")
        if len(written.outputs) > 1 and not set(written.added).isdisjoint(written.outputs):
            sentences.append(f"Write a labelled line for each of: {', '.join(map(self.label, written.outputs))}.")
        return " ".join(filter(None, sentences))

    def format_field(self, name: str, values: Fields) -> str:
        """A field's line or lines."""
        value = values[name]
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif not isinstance(value, str):
            value = _JSON.encode(value)
        return f"{self.label(name)}: {one_line(value)}"

    def label(self, name: str) -> str:
        return self.labels.get(name) or name.replace("_", " ").capitalize()

    def cue(self, name: str) -> str:
        """The end of the prompt, which the reply continues."""
        return f"{self.label(name)}:"

    def parse(
        self, signature: Signature, completion: str, circumstances: Circumstances | None = None
    ) -> dict[str, Any]:
        sections = self._sections(_written_fields(type(self), signature), without_thinking(completion))
        values = self.parse_known_outputs(sections, circumstances or Circumstances())
        for name, output in signature.output_fields.items():
            if name not in values:
                values[name] = _typed(sections.get(name, []), output.annotation)
        return values

    def parse_known_outputs(self, sections: Sections, circumstances: Circumstances) -> dict[str, Any]:
        """The outputs of the adapter's own signature."""
        return {}

    def _lines(self, names: Sequence[str], values: Fields) -> list[str]:
        return [self.format_field(name, values) for name in names if values.get(name) is not None]

    def _sections(self, written: _WrittenFields, reply: str) -> Sections:
        # A base model may go on to pose a query of its own, whose first field may be optional.
        for name in written.inputs[:2]:
            reply = re.split(rf"(?<=\S)\s*\n{self.label(name)}:", reply)[0]
        first = written.outputs[0]
        if len(written.outputs) == 1:
            return {first: [reply]}
        names = {self.label(name): name for name in written.outputs}
        opening, *rest = re.split(rf"^\W*({'|'.join(names)}) ?\d*\W*?:", reply, flags=re.M)
        sections: dict[str, list[str]] = {name: [] for name in written.outputs}
        for label, text in zip([self.label(first), *rest[::2]], [opening, *rest[1::2]], strict=True):
            if text.strip():
                sections[names[label]].append(text.strip().strip("* "))
        return sections

    def _options(self, signature: Signature, lm_kwargs: Mapping[str, Any]) -> Options:
        written = _written_fields(type(self), signature)
        stop = "\n\n" if self.multiline or len(written.outputs) > 1 else "\n"
        given: dict[str, Any] = {"stop": stop} | {name: lm_kwargs[name] for name in _OPTIONS.intersection(lm_kwargs)}
        options = Options(**given)
        added_outputs = set(written.added).intersection(written.outputs)
        if not added_outputs:
            return options
        room = options.max_tokens + _TOKENS_PER_ADDED_OUTPUT * len(added_outputs)
        return dataclasses.replace(options, max_tokens=room, list_limit=None)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """DSPy advises a higher limit for each reply that is cut off, but ours are tight on purpose, and are read so."""
    return not (isinstance(dspy.settings.adapter, CompactAdapter) and "truncated" in str(record.msg))


logging.getLogger("dspy.clients.lm").addFilter(_is_worth_logging)


@lru_cache(maxsize=256)
def _written_fields(adapter: type[CompactAdapter], signature: Signature) -> _WrittenFields:
    known = adapter.signature.fields if adapter.signature else {}
    without_line = (*adapter.shared, *adapter.unwritten)
    return _WrittenFields(
        inputs=[name for name in signature.input_fields if name not in without_line],
        outputs=[name for name in signature.output_fields if name not in without_line],
        added=[name for name in signature.fields if name not in known],
    )


def _typed(texts: Sequence[str], annotation: Any) -> Any:
    try:
        return parse_value(texts[0], annotation) if texts else None
    except ValueError:
        return None
