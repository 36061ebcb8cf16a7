"""Whether a question has the form's counts, comparisons, rankings and negations, each on the right operand."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...kb.verbalize.descriptions import Link, Things
from ...kb.verbalize.english import head, stem
from ...kb.verbalize.words import UNITS
from .alignment import Alignment, Statement
from .cues import content_stems
from .reading import Reading
from .vocabulary import NEGATIONS, SPELT_OUT

_COUNT = re.compile(r"\b(how many|number of|count|amount of|quantity|total|how much)\b")
_MORE = "more|greater|larger|bigger|higher|longer|taller|heavier|faster|wider|deeper|later|newer"
_LESS = "less|lesser|fewer|smaller|lower|shorter|lighter|slower|narrower|earlier|cheaper"
# Longer wordings come first, since "no more than" holds "more than".
_COMPARISONS = {
    "ge": rf"(?:no|not) (?:{_LESS}|before|under|below)|at least|(?:{_MORE})(?: \w+){{0,3}} or equal"
    rf"|or (?:{_MORE}|above|over|after)|(?:a|an) minimum of|since",
    "le": rf"(?:no|not) (?:{_MORE}|after|over|above|exceed\w*)|at most|(?:{_LESS})(?: \w+){{0,3}} or equal"
    rf"|or (?:{_LESS}|below|under|before)|(?:a|an) maximum of|up to|within",
    "gt": rf"(?:{_MORE})(?=(?: \w+){{0,5}}? than)|over|above|after|exceed\w*",
    "lt": rf"(?:{_LESS})(?=(?: \w+){{0,5}}? than)|under|below|before|prior to",
}
_COMPARISON = re.compile("|".join(rf"\b(?P<{operator}>{pattern})\b" for operator, pattern in _COMPARISONS.items()))
_EXTREME = re.compile(
    r"\b(?:(?P<ARGMIN>least(?: recent\w*)?|smallest|lowest|fewest|shortest|lightest|slowest|earliest|first|minimum|min"
    r"|narrowest|thinnest|weakest|closest|nearest|tiniest|cheapest|soonest)"
    r"|(?P<ARGMAX>most(?: recent\w*)?|largest|biggest|greatest|highest|longest|tallest|heaviest|fastest|latest|last"
    r"|newest|maximum|max|widest|deepest|strongest|farthest|furthest)|(?P<oldest>oldest)|(?P<youngest>youngest))\b"
)
_ONLY_FOR_TIMES = re.compile("before|after|prior|earlie|late[rs]|recent|newest|soonest|since")
_IN_WORDS = {"lt": "less than", "le": "at most", "gt": "more than", "ge": "at least"}
_IN_WORDS |= {"ARGMAX": "the largest", "ARGMIN": "the smallest"}
_NAME = "NAME"
_LONGEST_UNIT = 4
"""Words from a value to its "or more"."""
_ORDINALS = ("second", "third", "fourth", "fifth", "next")


class Operator(NamedTuple):
    kind: str
    text: str
    span: range


def find_operators(reading: Reading, asked: Things) -> list[Operator]:
    """The comparisons and superlatives in a question. A label such as "maximum width" holds none."""
    # Words are counted by the spaces between them, and one such as date_of_birth is read with spaces inside.
    texts = [word.text.replace(" ", "_") or _NAME for word in reading.words]
    for phrase in _own_phrases(asked):
        start = next((at for at in reversed(range(len(texts))) if texts[at : at + len(phrase)] == phrase), None)
        if start is not None:
            texts[start : start + len(phrase)] = "_" * len(phrase)
    operators = []
    for pattern in (_COMPARISON, _EXTREME):
        text = " ".join(texts)
        for found in pattern.finditer(text):
            start = text.count(" ", 0, found.start())
            span = range(start, start + found[0].count(" ") + 1)
            operators.append(Operator(str(found.lastgroup), found[0], span))
            texts[span.start : span.stop] = "_" * len(span)
    return operators


def _own_phrases(asked: Things) -> Iterator[list[str]]:
    """Each word of the schema's that looks like an operator, with its neighbour."""
    said = [noun for things in asked.walk() for noun in things.classes]
    for link in asked.all_links:
        sentence = link.entry.parsed
        said.append(f"{sentence.adverb} {sentence.verb} {sentence.before} {sentence.after}")
    for text in said:
        yield from (f"{found[0]} than".split() for found in _COMPARISON.finditer(text) if f"{found[0]} than" in text)
        parts = re.findall(r"\w+", text.lower())
        for at, word in enumerate(parts):
            if _EXTREME.fullmatch(word) or _COMPARISON.fullmatch(word):
                is_last = at + 1 == len(parts) or parts[at + 1] == "of"
                yield [word] if is_last else parts[at : at + 2]


def operator_problems(alignment: Alignment, operators: list[Operator]) -> Iterator[str]:
    yield from _count_problems(alignment)
    yield from _negation_problems(alignment, operators)
    own_words = " ".join([*alignment.asked.classes, *(link.entry.label for link in alignment.links)])
    has_or = any(alignment.reading.text(at) == "or" for at in alignment.spare)
    wants_or = any(things.choices or things.conjunction == "or" for things in alignment.asked.walk())
    if wants_or and not has_or:
        yield 'it does not say "or"'
    if has_or and not wants_or and " or " not in own_words and not any(link.is_repeated for link in alignment.links):
        yield 'it adds "or"'
    if any(alignment.reading.text(operator.span.start - 1) in _ORDINALS for operator in operators):
        yield "it asks for another rank"
    unused = list(operators)
    yield from _other_operators(alignment)
    for link in alignment.links:
        wanted = link.ranking or (link.comparison if link.comparison in _COMPARISONS else "")
        found = _operator_of(alignment, link, unused) if wanted or link.value_type in ("number", "date") else None
        if found:
            unused.remove(found)
        if wanted and (not found or _meaning(found, link) != wanted):
            yield f"it does not say {_IN_WORDS[wanted]!r} of {link.entry.label or link.id}"
        elif found and not wanted:
            yield "it adds a comparison"
        elif found and _ONLY_FOR_TIMES.search(found.text) and not _may_be_time(alignment, link):
            yield f"{found.text!r} treats a quantity as a date"
    for operator in unused:
        if operator.kind[3:] == alignment.asked.aggregate:
            continue
        if operator.kind not in _COMPARISONS and not alignment.is_known(operator.span.start):
            yield "it adds a superlative"


def _other_operators(alignment: Alignment) -> Iterator[str]:
    wanted = [alignment.asked.aggregate, *(link.comparison for link in alignment.links)]
    for operator, said in SPELT_OUT.items():
        if operator in wanted and not alignment.reading.has_any(said):
            yield f"it does not say {said[0]!r}"
    is_repeated = any(link.is_repeated and not link.entry.transitive for link in alignment.links)
    if is_repeated and not alignment.reading.has_any(["indirectly"]):
        yield 'it does not say "directly or indirectly"'
    text = " ".join(word.text for word in alignment.reading.words)
    extremes = {str(found.lastgroup)[3:] for found in _EXTREME.finditer(text)}
    if alignment.asked.aggregate in ("MIN", "MAX") and alignment.asked.aggregate not in extremes:
        yield f"it does not say {_IN_WORDS['ARG' + alignment.asked.aggregate]!r}"
    for operator in ("SUM", "AVG"):
        is_added = any(alignment.reading.text(at) in SPELT_OUT[operator] for at in alignment.unexplained)
        if is_added and operator not in wanted:
            yield f"it adds {SPELT_OUT[operator][0]!r}"


def _may_be_time(alignment: Alignment, link: Link) -> bool:
    return link.value_type != "number" or head(link.other_role) in ("number", "time", "year")


def _operator_of(alignment: Alignment, link: Link, operators: list[Operator]) -> Operator | None:
    """The comparison next to the link's value, or the superlative nearest to its measure."""
    reading = alignment.reading
    fitting = [operator for operator in operators if (operator.kind in _COMPARISONS) != bool(link.ranking)]
    if link.ranking:
        statement = alignment.statements.get(link)
        at = statement.span.start if statement else 0
        fitting = [each for each in fitting if not statement or _is_beside(alignment, each, statement)]
        # "The largest minimum speed" may have lost the word that would show "minimum" to be the label's.
        return min(
            fitting, key=lambda each: (alignment.is_known(each.span.start), abs(each.span.stop - at)), default=None
        )
    values = reading.places(link.bound or link.other)
    for operator in sorted(fitting, key=lambda each: min((abs(each.span.stop - at) for at in values), default=0)):
        is_trailing = operator.text.startswith("or ") and any(
            0 < operator.span.start - at <= _LONGEST_UNIT for at in values
        )
        following = next((at for at in range(operator.span.stop, len(reading.words)) if reading.is_name(at)), None)
        if is_trailing or following in values or not values:
            return operator
    return None


def _is_beside(alignment: Alignment, operator: Operator, statement: Statement) -> bool:
    """Whether no other measure stands closer to a superlative."""
    measures = [each for link, each in alignment.statements.items() if link.value_type]
    following = [each for each in measures if 0 <= each.span.start - operator.span.stop <= 1]
    return not following or statement in following


def _meaning(operator: Operator, link: Link) -> str:
    """The oldest has the earliest date, or the greatest age."""
    if operator.kind not in ("oldest", "youngest"):
        return operator.kind
    return "ARGMIN" if (link.value_type == "date") == (operator.kind == "oldest") else "ARGMAX"


def _count_problems(alignment: Alignment) -> Iterator[str]:
    asked = alignment.asked
    text = " ".join(word.text or _NAME for word in alignment.reading.words)
    if any(things.is_count for things in asked.walk()):
        own = sum(f"{link.other_role} ".startswith("number of") for link in asked.all_links)
        if len(_COUNT.findall(text)) <= min(own, text.count("number of")):
            yield "it does not ask for a count"
        return
    if asked.aggregate or asked.is_ask or asked.columns:
        return
    asks_for_amount = not asked.classes and any(link.end == "o" and _may_be_amount(link) for link in asked.links)
    counted = re.search(r"\bhow many (\w+)", text)
    labels = content_stems(" ".join(link.entry.label for link in asked.links if link.entry.is_guess))
    if counted and not asked.classes and counted[1] in UNITS and stem(counted[1]) in labels:
        return
    if re.search(r"\bhow many\b|^what (is the )?number of", text) and not asks_for_amount:
        yield "it asks for a count"


def _may_be_amount(link: Link) -> bool:
    words = content_stems(f"{link.entry.label} {link.role}")
    return link.entry.value_type == "number" or not words.isdisjoint(content_stems("number count population capacity"))


def _negation_problems(alignment: Alignment, operators: list[Operator]) -> Iterator[str]:
    reading = alignment.reading
    in_operators = {at for operator in operators for at in operator.span}
    negations = [at for at in range(len(reading.words)) if at not in in_operators and _is_negation(alignment, at)]
    starts = sorted(statement.at for statement in alignment.statements.values())
    for link in alignment.links:
        if (link.truth is False) == link.is_negated:
            continue
        at = alignment.statements[link].at if link in alignment.statements else len(reading.words)
        previous = max((start for start in starts if start < at), default=-1)
        own = [each for each in negations if previous < each <= at or reading.text(each) == "off"]
        if own:
            negations.remove(own[-1])
        else:
            yield f"it does not deny {link.entry.label or link.id}"
    excluded = sum(len(things.excluded) for things in alignment.asked.walk())
    is_other = reading.has_any(["other"])
    unequal = sum(link.comparison == "ne" for link in alignment.links)
    if len(negations) + is_other < excluded:
        yield "it does not leave out what the form does"
    if len(negations) > excluded + unequal:
        yield "it adds a negation"


def _is_negation(alignment: Alignment, at: int) -> bool:
    word = alignment.reading.words[at]
    if word.text in ("out", "off", "yet"):
        # As in "out of stock", "turned off" and "yet to pay", but not "came out".
        return any(link.truth is not None for link in alignment.links) and not alignment.is_known(at)
    return alignment.is_negative(word) or (word.text in NEGATIONS and not alignment.is_known(at))
