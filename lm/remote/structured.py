"""Holding a reply to a JSON list of strings, or to null for a model that does not know."""

import json
import re
from typing import Any

# A JSON schema would forbid the space with which a reply goes on from "Answer:", so completions get a grammar.
_STRING = r'"([^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_REGEX = rf" ?(null|\[({_STRING}(, ?{_STRING})*)?\])"
_GBNF = r"""root ::= " "? ("null" | "[" (string ("," " "? string)*)? "]")
string ::= "\"" ([^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
"""
# Chat APIs want an object at the top.
_SCHEMA = {
    "type": "object",
    "properties": {
        "answer": {
            "description": "The list that was asked for; [] if there are none; null if you do not know.",
            "anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "null"}],
        }
    },
    "required": ["answer"],
    "additionalProperties": False,
}
_OPENING = re.compile(r'\{\s*"answer"\s*:\s*')
_BEFORE_OPENING = re.compile(r"(.*</think>)?\s*(```(json)?\s*)?", re.S)


def list_options(completes_text: bool) -> dict[str, Any]:
    """litellm's arguments that ask for the list."""
    if completes_text:
        # The first is vLLM's field and the second llama.cpp's. Each ignores the other's.
        return {"extra_body": {"structured_outputs": {"regex": _REGEX}, "grammar": _GBNF}}
    schema = {"name": "answer", "strict": True, "schema": _SCHEMA}
    return {"response_format": {"type": "json_schema", "json_schema": schema}}


def answer_span(reply: str) -> tuple[int, int, bool] | None:
    """Where the answer starts and ends inside the schema's object, and whether it is whole. None without the object."""
    before = _BEFORE_OPENING.match(reply)
    opening = _OPENING.match(reply, before.end() if before else 0)
    if not opening:
        return None
    try:
        _, end = json.JSONDecoder(strict=False).raw_decode(reply, opening.end())
    except ValueError:
        return opening.end(), len(reply), False
    return opening.end(), end, True
