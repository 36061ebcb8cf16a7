"""The words by which a question can state a relation, and the direction that each of them has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ...kb.verbalize import words
from ...kb.verbalize.english import head, is_adjective, is_adverb, is_noun, is_participle, stem
from ...kb.verbalize.lexicon import Entry
from ...kb.verbalize.lexicon.labels import without_remark
from ...kb.verbalize.lexicon.rules import guess
from ...kb.verbalize.sentences import End, Sentence, opposite, read_sentence

_GRAMMAR = words.PREPOSITIONS | words.word_set("a an the is was are has have had be been than or and its this these")


@dataclass(frozen=True)
class Cue:
    """One way to say a relation.

    Args:
        word: Its main word: a verb, a noun, or for "is in" a preposition.
        kind: What that word is. A complement follows "is", and has no passive.
        holder: The end that does what the verb says, or is what the noun says. None if that is not known.
        stems: The stems of all its words.
        preposition: The one that follows a verb.
        is_passive: Whether its own sentence has the verb so.
    """

    word: str
    kind: Literal["verb", "noun", "complement"]
    holder: End | None
    stems: frozenset[str]
    preposition: str = ""
    is_passive: bool = False


@lru_cache(maxsize=16384)
def cues_of(entry: Entry) -> tuple[Cue, ...]:
    """The entry's own first. What a user wrote replaces the label, which may have misled."""
    cues = [_of_sentence(read_sentence(text)) for text in (entry.sentence, *entry.also)]
    roles: list[tuple[str, End]] = [(entry.subject_noun, "s"), (entry.object_noun, "o")]
    cues += [_of_noun(noun, end) for noun, end in roles if noun]
    if entry.label and entry.source != "user":
        cues.append(_of_sentence(guess(entry.label, entry.subject_type, entry.value_type).parsed))
    return (*cues, *(derived for cue in cues for derived in _derived(cue)))


def content_stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in re.findall(r"\w+", text.lower()) if word not in _GRAMMAR)


def _of_sentence(sentence: Sentence) -> Cue:
    if sentence.role:
        return _of_noun(sentence.role, sentence.first)
    said = f"{sentence.verb} {sentence.before} {sentence.after}".lower()
    stems = content_stems(said)
    parts = [word for word in re.findall(r"\w+", said) if word not in _GRAMMAR and not is_adverb(word)]
    if not parts:
        return Cue(sentence.preposition or sentence.verb, "complement", sentence.first, stems)
    word = parts[0]
    if word == sentence.verb.rpartition("-")[2] or (sentence.verb == "has" and is_participle(word)):
        return Cue(word, "verb", sentence.first, stems, sentence.preposition)
    if sentence.is_copula and is_participle(word):
        return Cue(word, "verb", opposite(sentence.first), stems, sentence.preposition, is_passive=True)
    is_role = sentence.is_copula and is_noun(parts[-1]) and not is_adjective(parts[-1]) and " than" not in said
    return Cue(parts[-1], "noun" if is_role else "complement", sentence.first, stems, sentence.preposition)


def _of_noun(noun: str, holder: End) -> Cue:
    plain = without_remark(noun).lower()
    word = re.findall(r"\w+", head(plain)) or [plain]
    return Cue(word[-1], "noun", holder, content_stems(plain))


def _derived(cue: Cue) -> Iterator[Cue]:
    """An "author" wrote, what was written has an author, and a "child" has a parent."""
    if len(cue.stems) != 1 or not cue.holder:
        return
    for doer, deed in words.DOERS.items():
        if cue.word == doer:
            yield Cue(deed, "verb", cue.holder, frozenset([stem(deed)]))
        elif cue.kind == "verb" and stem(cue.word) == stem(deed):
            yield _of_noun(doer, cue.holder)
    if cue.word in words.INVERSES:
        yield _of_noun(words.INVERSES[cue.word], opposite(cue.holder))
