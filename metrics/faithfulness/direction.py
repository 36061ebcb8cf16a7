"""Which way round a question states a relation, from the order of its arguments and the voice of its verb."""

from typing import Literal

from ...kb.verbalize import words
from ...kb.verbalize.descriptions import Link
from ...kb.verbalize.english import is_adverb, is_noun, is_participle, is_person, singular, stem, verb_forms
from .alignment import Alignment, Statement
from .cues import content_stems
from .reading import POSSESSIVE
from .vocabulary import BE, DETERMINERS, HAVE, WH, is_interchangeable

Side = Literal["near", "far"]
"""The things that a link describes, or those at its other end."""

_DOER_ENDINGS = ("er", "or", "ant", "ist")


def is_right_way_round(alignment: Alignment, link: Link) -> bool | None:
    """None if the grammar does not tell."""
    statement = alignment.statements[link]
    names = alignment.reading.places(link.other)
    if link.entry.symmetric or link.value_type:
        return True
    is_main_word = is_interchangeable(alignment.reading.words[statement.at].stem, stem(statement.cue.word))
    if not names or not statement.cue.holder or not is_main_word or names[0] < statement.at < names[-1]:
        return None
    holder = _Clause(alignment, link, statement, names).holder()
    if holder is None:
        return None
    return (holder == "near") == (statement.cue.holder == link.end)


class _Clause:
    """A link's words, and the names at its far end."""

    def __init__(self, alignment: Alignment, link: Link, statement: Statement, names: list[int]) -> None:
        self._alignment = alignment
        self._text = alignment.reading.text
        self._link = link
        self._cue = statement.cue
        self._at = statement.at
        self._span = statement.span
        self._names = names
        self._word = self._text(statement.at)
        self._far_follows = names[0] > statement.at
        self._subject: Side = "near" if self._far_follows else "far"
        self._object: Side = "far" if self._far_follows else "near"

    def holder(self) -> Side | None:
        """Who does what the verb says, or is what the noun says."""
        if self._cue.kind == "complement":
            return self._of_complement()
        if self._is_used_as_noun():
            # "The supplier of X" supplies X, but "the location of X" does not locate it.
            is_doer = singular(self._word).endswith(_DOER_ENDINGS) or is_person(self._word)
            is_forced = not is_noun(self._word) or "VBG" in verb_forms(self._word)
            return self._of_noun() if self._cue.kind == "noun" or is_doer or is_forced else None
        if self._cue.kind == "noun" and not (self._cue.word.endswith(_DOER_ENDINGS) or is_person(self._cue.word)):
            return None
        return self._of_verb()

    def _of_complement(self) -> Side | None:
        # "In which country is Paris" puts the preposition with its object.
        if self._text(self._span.stop) in WH and self._far_follows:
            return "far"
        return self._subject

    def _is_used_as_noun(self) -> bool:
        before = self._text(self._span.start - 1)
        if not verb_forms(self._word) or (self._text(self._span.stop) == "of" and self._cue.preposition != "of"):
            return True
        if not is_noun(self._word):
            return False
        is_introduced = before in DETERMINERS - {"that"} or before in (POSSESSIVE, "whose")
        return is_introduced or (self._cue.kind == "noun" and singular(self._word) == self._cue.word)

    def _of_verb(self) -> Side | None:
        following = self._text(self._at + 1)
        if not is_participle(self._word):
            return self._subject
        is_never_active = self._cue.is_passive and self._cue.preposition != "by" and not following
        if following == "by" or is_never_active or self._follows_be():
            return self._object
        if following not in words.PREPOSITIONS:
            return self._subject
        # "Located in" is passive and "worked for" is active, and only the entry knows which.
        if following == self._cue.preposition:
            return self._object if self._cue.is_passive else self._subject
        return None

    def _follows_be(self) -> bool:
        """As in "was designed" and "was the director of Ran born", but not "is the film Ozu directed"."""
        at = self._at - 1
        while is_adverb(self._text(at)) or self._text(at) == "not":
            at -= 1
        if self._text(at) in BE:
            return True
        if self._far_follows:
            # "Was directed by Ozu and shot in Japan".
            return False
        statements = self._alignment.statements
        inner = [statements[link].span.start for link in self._link.other.all_links if link in statements]
        at = min([self._names[0], *inner]) - 1
        far_nouns = content_stems(" ".join([self._link.other_type, self._link.other.noun, self._link.entry.label]))
        while at >= 0 and at not in self._alignment.class_span:
            word = self._alignment.reading.words[at]
            if word.text not in ("the", "a", "an", "of") and word.stem not in far_nouns:
                break
            at -= 1
        return self._text(at) in BE

    def _of_noun(self) -> Side | None:
        start = self._span.start - 1
        while self._text(start) in DETERMINERS or self._text(start) in ("one", "of", "name"):
            start -= 1
        before = self._text(start)
        after = self._text(self._span.stop)
        if before == POSSESSIVE:
            return self._object
        if after in ("of", "for", "to", self._cue.preposition or "of"):
            # "The genre of jazz" may say what the genre is, but "the child of Ada" never says who the child is.
            is_predicate = before in BE or before in WH or self._span.start in self._alignment.asked_noun
            is_predicate = is_predicate or start in self._names
            may_be_apposition = after == "of" and not is_person(self._word)
            is_apart = self._far_follows and self._names[0] > self._span.stop + 2 and self._cue.holder == "s"
            if not may_be_apposition or is_apart or (is_predicate and self._far_follows):
                return self._subject
            if not self._far_follows:
                return "far" if is_predicate else None
            if before in HAVE and self._text(self._names[-1] + 1) != "as":
                return "far"
            return "near" if self._cue.holder == self._link.end else None
        if before in WH:
            return "near"
        if self._far_follows:
            is_named = self._span.stop in self._names or after in ("named", "called") or after in BE
            return (
                "far" if before in HAVE or (is_named and self._span.start not in self._alignment.asked_noun) else None
            )
        between = [self._text(at) for at in range(self._names[-1] + 1, self._span.start)]
        if not WH.isdisjoint(between):
            return None
        if not HAVE.isdisjoint(between):
            return "near"
        return "far" if before in ("as", "among") or before in BE else None
