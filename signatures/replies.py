"""Finding the list of objects in whatever a model wrote."""

import json
import re
from dataclasses import dataclass
from typing import Literal

from ..kb.labels import fold, label_key
from ..kb.values import read_number, write_number
from .adapter import one_line, without_thinking

ReplyStatus = Literal["whole", "cut off", "abstained"]
"""A list that is cut off says nothing about what it lacks. "Unknown" and refusals are abstentions."""

_LONGEST_LABEL = 200
_EMPTY = re.compile(
    r"none( .*)?|no|null|nil|nothing|no ?one|nobody|empty( list)?|n a|not applicable"
    r"|(still )?(alive|living)|not (dead|deceased)|not (publicly )?(listed|traded)"
    r"|no (\w+ ){0,2}(parent|answer|cause|nobel|borders?|exchanges?)( \w+){0,2}"
)
_UNKNOWN = re.compile(
    r"(\w+ )?(unknown|not (available|known|found|specified|disclosed|provided))"
    r"|undisclosed|unsure|no (data|information)( .*)?"
)
_REFUSAL = re.compile(
    r"\b(i (do not|dont|cannot|cant|could not|couldnt) (know|have|find|provide|answer|help|assist|say)|as an ai"
    r"|i ?(a?m) (sorry|unable|not sure|not able)|i apologi[sz]e)\b"
)
_ANSWER_MARK = re.compile(r"(?:^|(?<=[.!?] ))[\W_]{0,6}(?:the |final )*answers?[*_]*(?: is:?|:)[*_]*", re.I | re.M)
_BULLET = re.compile(r"^[ \t]*(?:[-*•–]|\d{1,3}[.)])[ \t]+(.+)$", re.M)
_STRING = r'"(?:[^"\\]|\\.)*"'
_NAME_ENDING = re.compile(r"(jr|sr|ii|iii|iv|inc|ltd|llc|plc|co|d c|s a|n v)( .*)?")


@dataclass(frozen=True)
class Listed:
    labels: list[str]
    status: ReplyStatus = "whole"


def read_list(reply: str, *, cut_off: bool = False, numbers: bool = False) -> Listed:
    """The labels in a reply: a JSON or Python list, bullets, or a plain line, with or without reasoning before it."""
    text = _first_answer(without_thinking(reply))
    if cut_off and "</think>" not in reply and "<think>" in reply:
        return Listed([], "cut off")
    if bracketed := _bracketed(text, numbers):
        labels, closed = bracketed
        return settle(labels, numbers=numbers, cut_off=not closed)
    if bullets := _BULLET.findall(text):
        labels = [re.split(r" [-–—] |: ", bullet.replace("**", ""))[0] for bullet in bullets]
        return settle(labels[:-1] if cut_off else labels, numbers=numbers, cut_off=cut_off)
    lines = [line for line in text.splitlines() if line.strip()] or [""]
    if len(lines) > 1 and all(len(line) < 60 and not line.endswith((".", ":")) for line in lines):
        labels = lines
    elif _REFUSAL.search(fold(lines[-1][:400])) or (_is_prose(lines[-1]) and not numbers) or (cut_off and numbers):
        return Listed([], "cut off" if cut_off else "abstained")
    else:
        labels = [lines[-1]] if numbers else _split_line(re.split(r": | (?:is|are|was|were) (?=[A-Z])", lines[-1])[-1])
    if not cut_off and not any(map(fold, labels)):
        return Listed([], "abstained")
    return settle(labels[:-1] if cut_off else labels, numbers=numbers, cut_off=cut_off)


def meaning(label: str) -> Literal["empty", "unknown", "object"]:
    """Whether a label names an object, says that there is none, or says that the model does not know."""
    folded = fold(label)
    # "None but the Brave" is a title, and "None (still alive)" is not.
    if not folded or (_EMPTY.fullmatch(folded) and not re.match(r"None [a-z]+ .*[A-Z]", label)):
        return "empty"
    return "unknown" if _UNKNOWN.fullmatch(folded) or _REFUSAL.match(folded) or folded == "?" else "object"


def settle(labels: list[str], *, numbers: bool = False, cut_off: bool = False) -> Listed:
    """Clean labels, without repeats and without words for nothing."""
    cleaned = [one_line(label) for label in labels if len(label) <= _LONGEST_LABEL or numbers]
    named = [label for label in cleaned if meaning(label) == "object"]
    if numbers:
        named = [write_number(value) for label in named[:1] if (value := read_number(label)) is not None]
    distinct: dict[str, str] = {}
    for label in named:
        distinct.setdefault(label_key(label), label)
    if cut_off:
        return Listed(list(distinct.values()), "cut off")
    said_empty = all(meaning(label) == "empty" for label in labels)
    return Listed(list(distinct.values()), "whole" if distinct or said_empty else "abstained")


def _first_answer(text: str) -> str:
    """What follows the last "Answer:", before any question that the model went on to ask itself."""
    text = re.split(r"(?<=\S)\s*\nQuestion:", text)[0]
    if marks := list(_ANSWER_MARK.finditer(text)):
        return text[marks[-1].end() :].strip().partition("\n\n")[0]
    return text


def _bracketed(text: str, numbers: bool) -> tuple[list[str], bool] | None:
    """The items of the reply's list, and whether it is closed."""
    # Some models restate the question as ("subject", "relation", objects), after repeating an example.
    if triples := list(re.finditer(rf"^\({_STRING}, *{_STRING}, *", text, re.M)):
        text = text[triples[-1].end() :]
        if not text.startswith("["):
            return [text.partition(")")[0].strip('"')], ")" in text
    starts = [found.start() for found in re.finditer(r"""^\[|\[\s*["'“\]]|(?<=: )\[""", text, re.M)]
    if not starts:
        return None
    text = text[starts[0] :]
    try:
        items = json.JSONDecoder().raw_decode(text)[0]
        flat = [inner for item in items for inner in (item if isinstance(item, list) else [item])]
        return [_unbroken(str(item)) for item in flat if item is not None and not isinstance(item, dict | list)], True
    except (ValueError, RecursionError):
        pass
    body = text[1:].strip()
    if body[:1] not in ('"', "'", "“"):
        body, closed, _ = body.partition("]")
        items = [body] if numbers else _split_line(body)
        return (items if closed else items[:-1]), bool(closed)
    # Only a quote beside a comma or the closing bracket ends an item, so nicknames and apostrophes survive.
    end = re.search(r"""["'”]\s*,?\s*\]""", body)
    items = re.split(r"""["'”]\s*,\s*["'“]""", body[1 : end.start() if end else None])
    if not end:
        last = re.fullmatch(r"""(.*)["'”]\s*,\s*|([^"]*)"\s*""", items.pop(), re.S)
        items += [last[1] or last[2] or ""] if last else []
    return [item.replace('\\"', '"').replace("\\'", "'") for item in items], bool(end)


def _unbroken(text: str) -> str:
    """Without the halves of surrogate pairs that JSON escapes allow and no file can hold."""
    return text.encode(errors="ignore").decode()


def _is_prose(line: str) -> bool:
    words = line.split()
    return len(words) > 14 and sum(word.islower() for word in words) > 0.5 * len(words) > 1.5 * line.count(",")


def _split_line(line: str) -> list[str]:
    line = line.strip().strip("*`")
    if not re.search(r"\b(\w|Jr|Sr|Inc|Ltd|Co)\.$", line):
        line = line.removesuffix(".")
    if ";" in line:
        parts = line.split(";")
    else:
        parts: list[str] = []
        for part in re.findall(r'(?:"[^"]*"|\([^()]*\)|,(?=\d)|[^,])+', line):
            if parts and _NAME_ENDING.fullmatch(fold(part)) and len(part.split()) == 1:
                parts[-1] += f",{part}"
            else:
                parts.append(part)
    return [re.sub(r'^"([^"]*)"$', r"\1", part.strip().removeprefix("and ")) for part in parts]
