"""Lists in JSON, or nearly so, wherever they stand in a reply."""

import ast
import json
import math
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from ...kb.numerals import SPOILERS
from ...kb.values import write_number
from .context import is_aside
from .dates import date_label
from .listed import Doubtful, Expected, Listed, settle
from .names import split_names
from .quantities import number_label
from .vocabulary import (
    ASIDE_KEYS,
    CORRECTION,
    DATE_KEYS,
    DENIALS,
    KEYS,
    PARTIAL,
    REASONING_KEYS,
    REFUSAL,
    SAYS_NONE,
    casts_doubt,
    sentences,
)

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*(?P<closed>")?|[\[\]{}]', re.S)
_OPENINGS = ('"', "'", "“", "‘", "„", "«", "{")
_CLOSERS = {"[": "]", "{": "}"}
_COMMENT = re.compile(r"(?://|#).*|/\*.*?\*/")
# Only a quote beside a comma or a bracket delimits an item, so that apostrophes survive.
_OTHER_QUOTE = re.compile(r"""([\[,]\s*)['‘“„«]|['’”“»](?=\s*(?:\]|,\s*(?:['"‘“„«\]]|$)))""")
_OTHER_COMMA = re.compile(r'"\s*[，、；;،]\s*"')
_GROUPED_NUMBER = re.compile(r"\[\s*(-?\d{1,2}(?:,\d{3})+(?:\.\d+)?)\s*\]")
_MOST_CUTS = 8


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    is_closed: bool


def read_json(text: str, *, expected: Expected) -> Listed | None:
    """A reply that is one JSON list or object, or null, and nothing else."""
    if text == "null":
        return Listed([], "abstained")
    if not text.startswith(("[", "{", '"[')) or (expected.is_number and _GROUPED_NUMBER.fullmatch(text)):
        return None
    try:
        value = json.loads(text)
        # Some models encode their list twice.
        if isinstance(value, str):
            value = json.loads(value)
    except ValueError:
        return None
    return _listed(value, expected=expected)


def read_brackets(text: str, *, expected: Expected, cut_off: bool) -> Listed | None:
    """The list within a text, or the last one where it corrects the others. None if there is no list."""
    spans = [span for span in _spans(text) if _is_list(text, span)]
    if not spans:
        return None
    lists = [_read_span(text[span.start : span.end], span.is_closed, expected=expected) for span in spans]
    last = spans[-1]
    before = text[: last.start]
    after = text[last.end :].strip("`.)* \n")
    if any(each != lists[-1] for each in lists) and not CORRECTION.occur_in(text[spans[-2].end : last.start]):
        raise Doubtful
    if len(spans) > 1:
        before = text[spans[-2].end : last.start]
    if not lists[-1].labels and REFUSAL.occur_in(f"{before} {after}"):
        return Listed([], "abstained")
    if cut_off and spans[0].start > 0 and after:
        # A list in the midst of unfinished reasoning is not yet the answer.
        return Listed([], "cut off")
    lead = "".join(sentences(before.replace("```json", "").strip("` \n"))[-1:])
    is_denied = any(word in DENIALS for word in lead.split()[-2:])
    is_corrected = len(spans) > 1 and CORRECTION.occur_in(lead) and not is_denied
    if not is_corrected and (REFUSAL.occur_in(before) or casts_doubt(lead) or PARTIAL.occur_in(lead)):
        raise Doubtful
    # The reason for an empty list is bound to be a denial.
    is_explained = not lists[-1].labels and SAYS_NONE.occur_in(after)
    if CORRECTION.occur_in(after) or not (is_explained or is_aside(after, text[: last.end])):
        raise Doubtful
    return lists[-1]


def _spans(text: str) -> Iterator[Span]:
    position = 0
    for opening in re.finditer(r"[\[{]", text):
        if opening.start() < position:
            continue
        depth = 0
        position = len(text)
        for token in _TOKEN.finditer(text, opening.start()):
            depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
            if depth == 0:
                position = token.end()
                break
        yield Span(opening.start(), position, depth == 0)


def _is_list(text: str, span: Span) -> bool:
    """Citations, links and check boxes are in brackets too."""
    inside = text[span.start + 1 : span.end].lstrip()
    if inside.startswith(_OPENINGS) or text[span.start : span.end] == "[]":
        return True
    before = text[: span.start].rpartition("\n")[2].strip(" `*")
    after = text[span.end :].partition("\n")[0].strip(" `*.)")
    return (not before or before.endswith(":")) and not after


def _read_span(source: str, is_closed: bool, *, expected: Expected) -> Listed:
    grouped = _GROUPED_NUMBER.fullmatch(source)
    if expected.is_number and grouped:
        return _listed([grouped[1]], expected=expected)
    if not is_closed:
        return _read_beginning(source, expected=expected)
    return _listed(_parsed(source, expected=expected), expected=expected)


def _parsed(source: str, *, expected: Expected) -> object:
    source = _OTHER_COMMA.sub('", "', source)
    try:
        return json.loads(source)
    except ValueError:
        pass
    inside = source[1:-1].strip()
    if source.startswith("[") and not inside.startswith((*_OPENINGS, "[", "/")):
        if expected.answer == "entity":
            return split_names(inside)
        if re.fullmatch(r"[1-9]\d\d(,[1-9]\d\d)+", inside):
            raise Doubtful
        return [inside]
    if not _COMMENT.search(source) and not re.search(r"""["']\s+["']|''|\"\"""", source):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.literal_eval(source)
        except ValueError, SyntaxError, TypeError, MemoryError:
            pass
    return _repaired(_with_double_quotes(source))


def _with_double_quotes(source: str) -> str:
    if source[1:].lstrip().startswith('"'):
        return source
    return _OTHER_QUOTE.sub(lambda found: f'{found[1] or ""}"', source)


def _repaired(source: str) -> list[str]:
    """The repair is a guess, so it stands only if it is the source's strings, with nothing of weight between them."""
    import json_repair

    items = json_repair.loads(source)
    if not isinstance(items, list) or not all(isinstance(item, str) and item.count('"') % 2 == 0 for item in items):
        raise Doubtful
    rest = source.replace('\\"', '"')
    for item in items:
        gap, found, rest = rest.partition(f'"{item}"')
        if not found or re.search(r'"\W*"', item) or not _is_blank(gap):
            raise Doubtful
    if not _is_blank(rest):
        raise Doubtful
    return [str(item) for item in items]


def _is_blank(gap: str) -> bool:
    return not _COMMENT.sub("", gap).strip("[], \t\r\n") and not casts_doubt(gap)


def _read_beginning(source: str, *, expected: Expected) -> Listed:
    """The items that were finished before a list broke off."""
    source = _with_double_quotes(source) if source.startswith("[") else source
    closers = ""
    cuts = []
    for token in _TOKEN.finditer(source):
        if token[0] in _CLOSERS:
            closers = _CLOSERS[token[0]] + closers
        elif token[0] in ("]", "}"):
            closers = closers[1:]
        elif token["closed"] and source[token.end() :].lstrip()[:1] in ("", ",", "}", "]"):
            cuts.append((token.end(), closers))
    for end, closers in reversed(cuts[-_MOST_CUTS:]):
        if expected.is_one_value and source[end:].strip(', "'):
            break
        try:
            value = json.loads(source[:end] + closers)
        except ValueError:
            continue
        return _listed(value, expected=expected, cut_off=True)
    return Listed([], "cut off")


def _listed(value: object, *, expected: Expected, cut_off: bool = False) -> Listed:
    while isinstance(value, dict):
        value = _answer_in(value, expected=expected)
    if value is None:
        return Listed([], "abstained")
    if not isinstance(value, list):
        value = [value]
    if len(value) == 1 and isinstance(value[0], list):
        value = value[0]
    return settle([_label(item, expected=expected) for item in value], expected=expected, cut_off=cut_off)


def _label(item: object, *, expected: Expected) -> str:
    if isinstance(item, str):
        # JSON escapes allow halves of surrogate pairs, which no file can hold.
        label = item.encode(errors="ignore").decode().strip()
        if expected.is_number:
            return number_label(label, expected.unit)
        return date_label(label) if expected.answer == "date" else label
    if item is None:
        return "unknown"
    if isinstance(item, dict):
        return _label(_answer_in(item, expected=expected, is_item=True), expected=expected)
    if isinstance(item, list) and len(item) == 1:
        return _label(item[0], expected=expected)
    if type(item) is int:
        return str(item)
    if isinstance(item, float) and math.isfinite(item):
        return write_number(item)
    raise Doubtful


def _answer_in(record: dict[object, object], *, expected: Expected, is_item: bool = False) -> object:
    """The field that holds the answer, provided that the others only describe it."""
    fields = {str(key): value for key, value in record.items() if str(key) not in REASONING_KEYS}
    candidates = [key for key in fields if key not in ASIDE_KEYS]
    if expected.answer == "date" and not candidates:
        candidates = [key for key in fields if key in DATE_KEYS]
    keys = [key for key in candidates if key in KEYS]
    if not keys:
        keys = [key for key in candidates if isinstance(fields[key], list) or _may_hold_value(key, expected)]
    if not keys and is_item:
        keys = [key for key in candidates if isinstance(fields[key], str)]
    # An item may have any attributes, but beside the "name" of a whole reply, another field may be the answer.
    if len(keys) != 1 or (len(candidates) > 1 and not is_item) or casts_doubt(" ".join(fields)):
        raise Doubtful
    answer = fields.pop(keys[0])
    remarks = " ".join(value for value in fields.values() if isinstance(value, str))
    if casts_doubt(remarks) or any(value is False or isinstance(value, list | dict) for value in fields.values()):
        raise Doubtful
    if expected.is_number and remarks:
        # A unit may be "million".
        return f"{_label(answer, expected=expected)} {remarks}"
    return answer


def _may_hold_value(key: str, expected: Expected) -> bool:
    return expected.is_one_value and key not in SPOILERS
