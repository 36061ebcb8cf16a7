"""What every prompt has in common: plain lines that end in a cue, far shorter than DSPy's stock adapters make them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import dspy
from dspy.lm15 import Response

Fields = Mapping[str, Any]


def one_line(text: str) -> str:
    """Users' text without line breaks, so that it can never begin a line of the prompt."""
    return " ".join(text.split())


def without_thinking(reply: str) -> str:
    """What a reasoning model wrote after its thinking; nothing if that never ended."""
    return re.sub(r"<think>.*", "", reply.rpartition("</think>")[2], flags=re.S).strip()


def is_cut_off(response: Response) -> bool:
    return response.finish_reason == "length"


@dataclass(frozen=True)
class Layout:
    """How one signature's fields are written into a prompt and read from a reply."""

    signature: ClassVar[type[dspy.Signature]]
    stop: ClassVar[str] = "\n"

    def query(self, inputs: Fields) -> str:
        """The inputs, ending in the cue that the reply continues."""
        raise NotImplementedError

    def answer(self, outputs: Fields) -> str:
        """A demonstration's outputs, as the model should write them."""
        raise NotImplementedError

    def read(self, response: Response, inputs: Fields) -> dict[str, Any]:
        """The output fields that a reply holds."""
        raise NotImplementedError

    def preamble(self, inputs: Fields) -> str:
        """What stands between the instructions and the demonstrations."""
        return ""

    def admits(self, demo: Fields, inputs: Fields) -> bool:
        """Whether a demonstration that another optimizer left on the predictor suits these inputs."""
        return all(name in demo for name in self.signature.fields)

    def demonstration(self, demo: Fields) -> str:
        return f"{self.query(demo)} {self.answer(demo)}"
