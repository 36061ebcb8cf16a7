"""Telling names from other words, where no quotes mark them."""

import re
import unicodedata

from ...kb.numerals import is_unspaced
from .listed import Doubtful, is_code, meaning
from .vocabulary import (
    CHATTER,
    CONJUNCTIONS,
    DOUBT,
    EITHER,
    ENDINGS,
    GRAMMAR,
    PARTICLES,
    REFUSAL,
    ROLES,
    casts_doubt,
    is_language,
    is_place,
    parts_of_speech,
    sentences,
)

_MOST_WORDS = 12
_MOST_COMMON_WORDS = 3
_LONGEST_UNSPACED_WORD = 6
_LONGEST_ADDRESS = 3
_PIECE = re.compile(r'(?:"[^"]*"|\([^()]*\)|(?<=\d),(?=\d{3})|[^,、，،])+')
_QUOTED = re.compile(r'["“„«「『《]([^"“”«»「」『』《》]+)["”“»」』》]')
_BRACKETED_REMARK = re.compile(r"(.+?)(?: \(|（)([^()]*)[)）]")
_CONJUNCTION = re.compile(rf" (?:{CONJUNCTIONS.pattern}) ")


def is_name(text: str) -> bool:
    """Whether this is a proper name or a short term, and so no sentence or remark."""
    words = text.split()
    if not words or len(words) > _MOST_WORDS or meaning(text) != "object" or not any(map(str.isalnum, text)):
        return False
    if (
        any(mark in text for mark in "?？。<>[]{}|=→;`~_•●")
        or text.endswith((":", "：", "!", "...", "…"))
        or "://" in text
    ):
        return False
    if " / " in text or text.startswith("# ") or len(sentences(text)) > 1:
        return False
    if any(unicodedata.category(each) == "Lo" for each in text):
        return _is_uncased_name(text)
    if len(words) == 1 and text.isupper():
        return text not in CHATTER and (is_code(text) or text not in EITHER)
    is_lone_remark = text in DOUBT or text in EITHER or (words[0] in DOUBT and words[0] not in PARTICLES)
    if is_lone_remark or (words[0] in CHATTER and not _has_proper_word(words[1:])) or REFUSAL.occur_in(text):
        return False
    common = [word for word in words if word.islower() and word[0].isalpha() and word not in PARTICLES]
    if not common:
        return words[-1] not in PARTICLES or words[-1][0].isupper() or words[-1] in ENDINGS
    # A term, such as "lung cancer". With a later capital, or a word that is not English, it may be a clause.
    is_short = len(words) <= _MOST_COMMON_WORDS and not any(word[0].isupper() for word in words[1:])
    return is_short and not casts_doubt(text) and _is_term(words)


def is_description(text: str) -> bool:
    """Whether this says something about a name, and so is not one itself."""
    return ROLES.occur_in(text) or not is_name(text) or not text[0].isupper()


def named(item: str) -> str:
    """An item's name, without its emphasis and the remarks after it."""
    item = item.strip()
    quoted = _QUOTED.fullmatch(item)
    if quoted:
        return quoted[1]
    name = _without_remarks(without_stop(item))
    quoted = _QUOTED.fullmatch(name)
    if quoted:
        return quoted[1]
    if not is_name(name) or _is_labelled(name):
        raise Doubtful
    return name


def listed_name(item: str) -> str:
    """The name on a line of a list. A comma in it may begin a remark, or a second name."""
    head, comma, tail = item.partition(", ")
    if comma and ROLES.occur_in(tail) and "(" not in head and not casts_doubt(tail) and not is_place(tail):
        return named(head)
    name = named(item)
    pieces = _comma_separated(name)
    is_marked = item.startswith("*") or not item.startswith(name)
    if name in ROLES or not (len(pieces) == 1 or is_marked or is_address(pieces) or " & " in pieces[-1]):
        raise Doubtful
    return name


def _is_labelled(name: str) -> bool:
    """A line such as "Note: Peru" labels something else than an object."""
    head, colon, _ = name.partition(":")
    return bool(colon) and (head in ROLES or head in DOUBT)


def without_stop(text: str) -> str:
    """Without a final full stop, unless that ends an abbreviation."""
    last = text.rpartition(" ")[2]
    is_abbreviated = re.fullmatch(r"(\w\.){2,}", last) or (last in ENDINGS and not last.isupper())
    return text if is_abbreviated or text.endswith("..") else text.rstrip(".。")


def split_names(line: str, *, several: bool = False) -> list[str]:
    """The names in a line. `several` says that its sentence promises more than one."""
    line = without_stop(line.strip())
    pieces = [piece.strip() for piece in line.split(";")] if ";" in line else _comma_separated(line)
    if not pieces or line.endswith((",", "、", ";")):
        raise Doubtful
    first_word, _, rest = pieces[-1].partition(" ")
    is_enumerated = len(pieces) > 1 and first_word in CONJUNCTIONS and first_word.islower()
    if is_enumerated:
        pieces[-1] = rest
    else:
        pieces[-1:] = _last_names(pieces[-1], several=several)
    names = [named(piece) for piece in pieces]
    # In "Eva Holm, 1987" the year is a remark.
    if len({name.isdecimal() for name in names}) > 1:
        raise Doubtful
    if ";" not in line and not (several or is_enumerated) and is_address(names):
        raise Doubtful
    return names


def is_address(names: list[str]) -> bool:
    """Whether these may be one place and where it is, as "Paris, Texas" is."""
    return 1 < len(names) <= _LONGEST_ADDRESS and not is_place(names[0]) and is_place(names[-1])


def _comma_separated(line: str) -> list[str]:
    pieces: list[str] = []
    for piece in _PIECE.findall(line):
        if pieces and piece in ENDINGS:
            pieces[-1] += f",{piece}"
        elif piece.strip():
            pieces.append(piece.strip())
    return pieces


def _last_names(piece: str, *, several: bool) -> list[str]:
    """An "and" may join two names, or stand inside one."""
    halves = _CONJUNCTION.split(piece)
    if " & " in piece and all(" " in half for half in piece.split(" & ")) and not _QUOTED.fullmatch(piece):
        raise Doubtful
    if len(halves) == 1 or _QUOTED.fullmatch(piece) or is_place(piece):
        return [piece]
    if len(halves) > 2:
        raise Doubtful
    are_known = all(is_place(half) or is_language(half) or _QUOTED.fullmatch(half) for half in halves)
    are_full_names = all(len(half.split()) == 2 and half.istitle() for half in halves)
    if several or are_known or (are_full_names and all(_has_proper_word(half.split()) for half in halves)):
        return halves
    raise Doubtful


def _without_remarks(item: str) -> str:
    emphasised = re.fullmatch(r"(\*{1,3})([^*]+)\1([^*]*)", item)
    if emphasised:
        return _emphasised_name(emphasised[2], emphasised[3].strip())
    if "*" in item.rstrip("*"):
        raise Doubtful
    head, *tail = re.split(r" [-–—] |—", item, maxsplit=1)
    if tail and (casts_doubt(tail[0]) or not is_description(tail[0]) or head in ROLES):
        raise Doubtful
    bracketed = _BRACKETED_REMARK.fullmatch(head)
    if bracketed:
        name, remark = bracketed.groups()
        if casts_doubt(remark):
            raise Doubtful
        # "Congo (DRC)" and "Paris (Texas)" need their brackets.
        tells_apart = remark[:1].isupper() and (is_place(name) or is_place(remark)) and remark not in ROLES
        return head if tells_apart else name
    name, colon, remark = head.partition(": ")
    if colon and is_description(remark):
        if casts_doubt(remark) or name in ROLES or not _has_proper_word(name.split()):
            raise Doubtful
        return name
    return head


def _emphasised_name(name: str, remark: str) -> str:
    if casts_doubt(remark) or (remark and not name.endswith(":") and remark[0] not in "(-–—:,"):
        raise Doubtful
    # In "**Capital:** Paris" the emphasis is on a heading.
    is_heading = name.endswith(":") or remark.startswith(":")
    if is_heading and (name in ROLES or not is_description(remark.lstrip(": "))):
        raise Doubtful
    return name.removesuffix(":")


def _has_proper_word(words: list[str]) -> bool:
    return any(word[0].isupper() and word not in PARTICLES and not parts_of_speech(word) for word in words)


def _is_term(words: list[str]) -> bool:
    kinds = [parts_of_speech(word) for word in words]
    return "NOUN" in kinds[-1] and all(kind & {"NOUN", "ADJ"} and "AUX" not in kind for kind in kinds)


def _is_uncased_name(text: str) -> bool:
    """Without capitals to go by, only a single short word or a known name is safe."""
    if is_place(text) or is_language(text):
        return True
    has_hiragana = any("\u3041" <= each <= "\u309f" for each in text)
    is_katakana = all("\u30a0" <= each <= "\u30ff" for each in text)
    is_long = is_unspaced(text) and len(text) > _LONGEST_UNSPACED_WORD and not is_katakana
    return not (" " in text or has_hiragana or is_long or casts_doubt(text) or GRAMMAR.occur_in(text))
