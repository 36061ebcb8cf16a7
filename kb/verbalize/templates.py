"""Templates: labelled questions with their names taken out, ready to word other forms."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz

from ..forms.ast import ATTRIBUTE, Class, Compare, Edge, Extreme, Form, Join, Named
from ..labels import find_phrase
from .english import FUNCTION_WORDS, label_of, plural, singular, word_set, words_of

_OPERATOR_WORDS = word_set(
    "how many number amount count total quantity same most least more less than greater larger smaller equal or "
    "no not largest smallest biggest highest lowest maximum minimum"
)
_Slot = tuple[str, int, int]
"""A mention or a schema item, its position in the form, and which of its spellings was used."""


@dataclass(frozen=True)
class Template:
    """A question as text and slots. A general one has a slot for every schema item, and no content words of its own."""

    shape: str
    schema: tuple[str, ...]
    pieces: tuple[str | _Slot, ...]
    is_general: bool
    names_all: bool

    def fill(self, form: Form) -> str:
        """The question about another form. A slot that the form lacks stays empty."""
        words = []
        for piece in self.pieces:
            if isinstance(piece, str):
                words.append(piece)
            elif piece[0] == "mention":
                words.append(form.name(form.mentions[min(piece[1], len(form.mentions) - 1)]) if form.mentions else "")
            elif piece[1] < len(form.schema):
                words.append(spellings(form, form.schema[piece[1]])[piece[2]])
        return "".join(words)


def is_chain(form: Form) -> bool:
    """Whether a form only follows relations from an entity, as in "the capital of the country of X"."""
    return all(isinstance(item, Named | Join) or (isinstance(item, Edge) and item.reverse) for item in form.items)


def shape_of(form: Form) -> str:
    """The structure, with the kind of each mention and label: a template for a noun does not suit a verb."""
    if is_chain(form):
        return form.structure
    kinds = [label_of(item.id, form.names.get(item.id)).kind[0] for item in form.schema if isinstance(item, Edge)]
    return form.structure + "".join(kinds) + "".join("e" if isinstance(item, Named) else "v" for item in form.mentions)


def spellings(form: Form, item: Class | Edge) -> tuple[str, str, str, str]:
    """A schema item's words as given, in the singular and the plural, and as its id has them."""
    given = words_of(item.id, form.names.get(item.id))
    return given, singular(given), plural(given), words_of(item.id)


def template_of(form: Form, question: str, *, with_schema: bool = True) -> Template:
    """Take the form's names, and unless told otherwise its schema's words, out of its question."""
    pieces: list[str | _Slot] = [" ".join(question.replace("``", " ").replace("''", " ").split())]
    mentions = sorted(enumerate(map(form.name, form.mentions)), key=lambda pair: -len(pair[1]))
    found = [_cut_out(pieces, name, ("mention", at, 0), loosely=True) for at, name in mentions]
    required = [isinstance(form.mentions[at], Named) or ATTRIBUTE not in form.mentions[at].id for at, _ in mentions]
    options = [(text, at, way) for at, item in enumerate(form.schema) for way, text in enumerate(spellings(form, item))]
    slotted: set[int] = set()
    for text, at, way in sorted(options, key=lambda option: -len(option[0])) if with_schema else ():
        if at not in slotted and _cut_out(pieces, text, ("schema", at, way)):
            slotted.add(at)
    left = {word for piece in pieces if isinstance(piece, str) for word in re.findall(r"\w+", piece.lower())}
    own_words = left - FUNCTION_WORDS - (_OPERATOR_WORDS if _has_operator(form) else frozenset())
    is_general = len(slotted) == len(form.schema) and not own_words and not left & {"who", "whom"}
    stray_numbers = any(word.isdigit() or re.search(r"[a-z]\d$", word) for word in left)
    names_all = all(there or not needed for there, needed in zip(found, required, strict=True)) and not stray_numbers
    return Template(shape_of(form), tuple(item.id for item in form.schema), tuple(pieces), is_general, names_all)


def _has_operator(form: Form) -> bool:
    return form.structure.startswith("(COUNT") or any(isinstance(item, Extreme | Compare) for item in form.items)


def _cut_out(pieces: list[str | _Slot], text: str, slot: _Slot, *, loosely: bool = False) -> bool:
    """Put the slot where the text first stands; loosely, also where it is slightly misspelt."""
    for at, piece in enumerate(pieces):
        if isinstance(piece, str) and (span := _find(piece, text, loosely)):
            pieces[at : at + 1] = [piece[: span[0]], slot, piece[span[1] :]]
            return True
    return False


def _find(piece: str, text: str, loosely: bool) -> tuple[int, int] | None:
    if exact := find_phrase(piece, text):
        return exact
    piece, text = piece.lower(), text.lower()
    if loosely and len(piece) > len(text) > 7 and (near := fuzz.partial_ratio_alignment(text, piece, score_cutoff=85)):
        start, end = near.dest_start, near.dest_end
        start += piece[start] == " "
        return piece.rfind(" ", 0, start) + 1, len(piece[: end - 1]) + len(re.split("[ ?,]", piece[end - 1 :])[0])
    return None
