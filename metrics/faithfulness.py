"""Checking that a question says what its form says."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from ..kb.forms.ast import ATTRIBUTE, And, Class, Compare, Count, Extreme, Form, Join, Named, Value
from ..kb.labels import find_phrase, fold
from ..kb.verbalize.english import FUNCTION_WORDS, label_of, singular, stems, words_of
from ..kb.verbalize.schema import is_about_time

_LEAK = re.compile(
    r"\b[mg]\.0?\w*\d\w*|\bsub(graph|question) ?\d|\^\^|\b\w+\.\w+_\w+|\b\w+_\w+\.\w|\((JOIN|AND|R) |^draft:", re.I
)
_NUMERAL = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_POSSESSIVE = re.compile(r"['’]s\b", re.I)
_ASKED = re.compile(r" (?:what|which|how many)(?: is the| are the)?(?= (.*))")
_CLASSIFIER = re.compile(r"(class|category|sort) of ")
_COUNT = re.compile(r"\b(how many|number|count|amount|quantity|total|how much)\b")
_NEGATION = re.compile(r"\b(not|never|without|except|(is|are|was|were|do|does|did|has|have)nt)\b")
_MORE = "more|greater|larger|bigger|higher|longer|taller|heavier|faster|wider|deeper|later|newer"
_LESS = "less|fewer|smaller|lower|shorter|lighter|slower|narrower|earlier"
# Longer wordings come first, since "no more than" holds "more than".
_COMPARISONS = {
    "ge": rf"(?:no|not) (?:{_LESS}|before|under|below)|at least|(?:{_MORE})(?: \w+){{0,3}} or equal"
    rf"|or (?:{_MORE}|above|over|after)|minimum of|since",
    "le": rf"(?:no|not) (?:{_MORE}|after|over|above|exceed\w*)|at most|(?:{_LESS})(?: \w+){{0,3}} or equal"
    rf"|or (?:{_LESS}|below|under|before)|maximum of|up to",
    "gt": rf"(?:{_MORE})(?: \w+){{0,4}}? than|over|above|after|exceed\w*",
    "lt": rf"(?:{_LESS})(?: \w+){{0,4}}? than|under|below|before|prior to",
}
_COMPARISON = re.compile("|".join(rf"\b(?P<{operator}>{pattern})\b" for operator, pattern in _COMPARISONS.items()))
_EXTREME = re.compile(
    r"\b(?:(?P<ARGMIN>least recent\w*|smallest|least|lowest|fewest|shortest|lightest|slowest|earliest|first|minimum|min"
    r"|narrowest|thinnest|weakest|closest|nearest|tiniest|cheapest)"
    r"|(?P<ARGMAX>most|largest|biggest|greatest|highest|longest|tallest|heaviest|fastest|latest|last|newest|maximum|max"
    r"|widest|deepest|strongest|farthest|furthest)|(?P<oldest>oldest)|(?P<youngest>youngest))\b"
)


def problems(question: str, form: Form, other_names: Iterable[str] = ()) -> list[str]:
    """What keeps a question from being faithful; nothing if it is. `other_names` are the demonstrations' entities."""
    if not fold(question):
        return ["it is empty"]
    found = [f"it lacks {form.name(mention)!r}" for mention in missing_mentions(question, form)]
    names = sorted(map(form.name, form.mentions), key=len, reverse=True)
    labels = [words_of(item.id, form.names.get(item.id)) for item in form.schema]
    bare = question
    for name in names:
        while span := find_phrase(bare, name):
            bare = f"{bare[: span[0]]} {bare[span[1] :]}"
    if leak := _LEAK.search(bare):
        found.append(f"{leak[0]!r} leaks in")
    own = f" {fold(' '.join([*names, *labels, *form.names.values(), *(item.id for item in form.schema)]))} "
    rest = _without(f" {fold(bare)} ", names)
    found += [
        f"{name!r} leaks in" for name in other_names if f" {fold(name)} " in rest and f" {fold(name)} " not in own
    ]
    known_numbers = _numbers(" ".join([*names, *labels, *(m.text for m in form.mentions if isinstance(m, Value))]))
    found += [f"the number {number:g} is not in the form" for number in _numbers(bare) - known_numbers]
    found += ["it asks for something else"] if _asks_for_another_part(rest, form) else []
    found += ["it turns a relation round"] if _reverses_a_relation(rest, form) else []
    return found + list(_operator_problems(_without(rest, labels), form, own))


def missing_mentions(question: str, form: Form) -> list[Named | Value]:
    """The entities and literals that a question must state and does not."""
    folded = f" {fold(question)} {fold(_POSSESSIVE.sub(' ', question))} "

    def is_stated(mention: Named | Value) -> bool:
        name = form.name(mention)
        if isinstance(mention, Value):
            if mention.datatype == ATTRIBUTE or mention.text.upper() == "NOW":
                return True
            if re.fullmatch(r"-?[\d.]+", mention.text) and (wanted := _numbers(mention.text)):
                is_signed_alike = not mention.text.startswith("-") or re.search(r"(-|minus |negative )\d", question)
                if wanted <= _numbers(question) and is_signed_alike:
                    return True
                return name != mention.text and f" {fold(name)} " in folded
            return f" {fold(name)} " in folded or f" {fold(mention.text)} " in folded
        return f" {fold(name)} " in folded or (not any(map(str.isalnum, name)) and name in question)

    return [mention for mention in form.mentions if not is_stated(mention)]


def _asks_for_another_part(text: str, form: Form) -> bool:
    """Whether the noun after "which" is not the form's class, but is one of its inner relations."""
    if not form.schema or not isinstance(form.schema[0], Class) or len(asked := _ASKED.findall(text)) != 1:
        return False
    if _CLASSIFIER.match(asked[0]):
        # Like "what kind of engine", "what class of engine" may ask for any way of grouping them.
        return False
    words = list(takewhile(lambda word: word not in FUNCTION_WORDS, asked[0].split()))[:3]
    names = [stems(f"{words_of(item.id)} {words_of(item.id, form.names.get(item.id))}") for item in form.schema]
    # A reversed first relation names the answer too, as "the capital of" does.
    own = 2 if len(names) > 1 and getattr(form.schema[1], "reverse", False) else 1
    noun = stems(" ".join(words))
    return bool(noun) and noun.isdisjoint(set().union(*names[:own])) and any(noun <= other for other in names[own:])


def _reverses_a_relation(text: str, form: Form) -> bool:
    """Whether the answer "is the owner of" what it should "have the owner" of, or "was built by" what it built."""
    match form.root.of if isinstance(form.root, Count) else form.root:
        case And(Class(id), Join((edge,), _)):
            noun, label = words_of(id, form.names.get(id)), label_of(edge.id, form.names.get(edge.id))
        case _:
            return False
    if label.kind == "verb":
        return not edge.reverse and f" {fold(label.text)} by " in text
    if label.kind != "noun" or label.lists_members or stems(label.text) <= stems(noun):
        return False
    role = fold(singular(label.text))
    wrong = rf"(has|have) (the|an?) {role}s?" if edge.reverse else rf"(is|are) (the|an?) {role}s? of"
    return bool(re.search(rf" (what|which|many) {fold(noun)}s? {wrong} ", text))


def _numbers(text: str) -> set[float]:
    return {float(numeral.replace(",", "")) for numeral in _NUMERAL.findall(text)}


def _without(text: str, phrases: Iterable[str]) -> str:
    """A name or a label such as "maximum width" states no operator."""
    for phrase in phrases:
        text = text.replace(f" {fold(phrase)} ", " _ ", 1)
    return text


def _operator_problems(text: str, form: Form, own: str) -> Iterator[str]:
    if any(isinstance(item, Count) for item in form.items):
        if not _COUNT.search(text):
            yield "it does not ask for a count"
    elif " how many " in text and not re.search(r" (number|count|population|total|capacity|amount|floors|size) ", own):
        yield "it asks for a count"
    if (negation := _NEGATION.search(_COMPARISON.sub(" ", text))) and f" {negation[0]} " not in own:
        yield "it adds a negation"
    compared = {str(found.lastgroup): found[0] for found in _COMPARISON.finditer(text)}
    extremes = {str(found.lastgroup): found[0] for found in _EXTREME.finditer(_COMPARISON.sub(" ", text))}
    for item in form.items:
        if isinstance(item, Compare) and item.operator not in compared:
            yield f"it does not express the comparison {item.operator}"
        elif isinstance(item, Extreme):
            # The oldest has the earliest date, or the greatest age.
            by_age = "oldest" if is_about_time(form, item.path) == (item.operator == "ARGMIN") else "youngest"
            if item.operator not in extremes and by_age not in extremes:
                yield f"it does not express the superlative {item.operator}"
    operators = {item.operator for item in form.items if isinstance(item, Compare | Extreme)}
    # Without a literal to compare with, "under" and "after" are plain prepositions.
    has_literal = any(isinstance(mention, Value) for mention in form.mentions)
    added = [words for kind, words in compared.items() if kind not in operators and f" {words} " not in own]
    if any(has_literal or words.endswith(" than") for words in added):
        yield "it adds a comparison"
    if any(kind.isupper() and kind not in operators and f" {word} " not in own for kind, word in extremes.items()):
        yield "it adds a superlative"
