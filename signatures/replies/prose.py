"""Replies without brackets or bullets: a line of names, a name a line, or a simple sentence."""

import re
from functools import cache

from .context import introduces, is_aside
from .dates import date_in_prose
from .listed import Doubtful, Expected, Listed, meaning, settle
from .names import is_address, listed_name, named, split_names, without_stop
from .quantities import number_in_prose
from .texts import texts_in_prose
from .vocabulary import DOUBT, LEADS, NONE, PARTIAL, REFUSAL, ROLES, SAYS_NONE, casts_doubt, is_language, sentences

_SHORTEST_LEAD = 3
_LONGEST_LEAD = 14
_FINAL_YEAR = re.compile(r" in \d{4}$")


def read_prose(text: str, *, expected: Expected, cut_off: bool) -> Listed:
    plain = text.replace("*", "").strip("`_ ")
    if cut_off:
        return Listed(_finished_names(text) if expected.answer == "entity" else [], "cut off")
    if not any(map(str.isalnum, plain)):
        raise Doubtful
    if _says_none(plain):
        return Listed([])
    if meaning(sentences(plain)[0]) == "unknown" or REFUSAL.occur_in(plain):
        return Listed([], "abstained")
    if expected.is_number:
        return settle([number_in_prose(plain.strip('"'), expected.unit)], expected=expected)
    if expected.answer == "date":
        return Listed([date_in_prose(plain)])
    if expected.answer == "text":
        return settle(texts_in_prose(text), expected=expected)
    return settle(_names(text))


def _says_none(text: str) -> bool:
    first, *others = sentences(text)
    if REFUSAL.occur_in(text) or "?" in text:
        return False
    if first.partition(" (")[0] in NONE:
        return not others or all(map(_says_none, others))
    # What is denied must be all that is said: "It has no borders except with Spain" names an object.
    parts = re.split(rf"\b(?:{SAYS_NONE.pattern})\b", first, maxsplit=1)
    if others or len(parts) < 2 or casts_doubt(" ".join(parts)):
        return False
    return "," not in first and all(word.islower() for word in parts[1].rstrip(".").split()) and parts[1].count(" ") < 4


def _finished_names(text: str) -> list[str]:
    """The names before the one that was cut off, if the text is nothing but names."""
    finished = text.rpartition("\n" if "\n" in text else ",")[0]
    try:
        return settle(_lines(finished.splitlines()) if "\n" in text else split_names(finished)).labels
    except Doubtful:
        return []


def _names(text: str) -> list[str]:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) > 1 and lines[0].endswith((":", "：")) and introduces(lines[0]):
        lines = lines[1:]
    while len(lines) > 1 and lines[-1].endswith((".", "!")) and is_aside(lines[-1], " ".join(lines[:-1])):
        lines.pop()
    if len(lines) > 1:
        return _lines(lines)
    first, *others = sentences(lines[0])
    if is_aside(" ".join(others), first):
        lines = [first]
    return _sentence(lines[0]) or split_names(lines[0])


def _lines(lines: list[str]) -> list[str]:
    return [listed_name(line.strip().rstrip(",")) for line in lines if line.strip()]


def _sentence(line: str) -> list[str] | None:
    """The names that end a sentence of a known shape."""
    words = _FINAL_YEAR.sub("", without_stop(line)).split()
    for size in range(1, min(len(words), _LONGEST_LEAD)):
        lead = " ".join(words[:size])
        count = _count_promised(lead)
        if not count:
            continue
        rest = " ".join(words[size:])
        if casts_doubt(lead) or PARTIAL.occur_in(lead) or len(sentences(lead)) > 1 or "," in lead:
            raise Doubtful
        # After a verb, a lower-case word is as likely a remark: "The founder is dead".
        if rest.lstrip("*").removeprefix("the ")[:1].islower() and not lead.endswith(":"):
            continue
        # "The company is Norwegian" describes, where "The language of Norway is Norwegian" names.
        if size <= _SHORTEST_LEAD and count == "one" and is_language(rest):
            raise Doubtful
        return _promised_names(rest, count)
    return None


def _promised_names(text: str, count: str) -> list[str]:
    if count == "one" and is_address(text.split(", ")):
        return [named(text)]
    names = split_names(text, several=count == "several")
    if (count == "one" and len(names) > 1) or (count == "several" and len(names) == 1):
        raise Doubtful
    return names


def _count_promised(lead: str) -> str | None:
    for count, pattern in _lead_patterns().items():
        if pattern.fullmatch(lead.removesuffix(":") + " "):
            return count
    last = lead.rpartition(" ")[2]
    if last.endswith(":") and last.islower() and last not in DOUBT and last not in ROLES:
        return "any"
    return None


@cache
def _lead_patterns() -> dict[str, re.Pattern[str]]:
    wildcards = {"_": r"[a-zà-ÿ-]+ ", "*": r"(?:\S+ )*", "'": r"\S+['’]s "}

    def pattern(lead: str) -> str:
        return "".join(wildcards.get(word) or f"{re.escape(word)} " for word in lead.split())

    return {count: re.compile("|".join(map(pattern, leads))) for count, leads in LEADS.items()}
