"""Which words of a question state which part of its form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...kb.forms.ids import schema_words
from ...kb.verbalize.descriptions import Link, Things
from ...kb.verbalize.english import head, lemmas, stem
from .cues import Cue, content_stems, cues_of
from .reading import POSSESSIVE, Reading, Word
from .vocabulary import BE, FRAMING, MEASURING, NEGATIONS, SPELT_OUT, may_stand_for, vague_stems

_INSIDE_A_NOUN = ("of", "in", "per", "or", "the", "a", "at", "for", "to", "from", "on", "as")
_BEFORE_THE_ASKED_NOUN = BE | {"the", "a", "an", "all", "name", "names", "of", "other", "number"}
_SHORTEST_SLIP = 5
_CLASSIFIERS = ("kind", "kinds", "type", "types", "sort")


@dataclass(frozen=True)
class Statement:
    """Where a link is stated.

    Args:
        cue: The way that it is said.
        at: Its main word.
        span: All its words.
        lacking: The stems of the cue that are not there.
        is_exact: False if the main word is only a synonym.
    """

    cue: Cue
    at: int
    span: range
    lacking: frozenset[str]
    is_exact: bool


class Alignment:
    """Gives each link the words that state it. No word states two links.

    Args:
        reading: The question.
        asked: What the form asks for.
        taken: Words that are known to state an operator.
    """

    def __init__(self, reading: Reading, asked: Things, taken: Iterable[int]) -> None:
        self.reading = reading
        self.asked = asked
        self.links = [link for link in asked.all_links if link.comparison != "during"]
        self._stems = [self._respelt(word) for word in reading.words]
        self.operator_words = frozenset(taken)
        self._taken = set(self.operator_words)
        self.class_span = self._find_class()
        self._taken.update(self.class_span)
        self.statements: dict[Link, Statement] = {}
        # An inner link stands nearest to its name, so it chooses first.
        for link in reversed(self.links):
            statement = max(self._candidates(link), key=lambda each: self._merit(link, each), default=None)
            if statement:
                self.statements[link] = statement
                self._taken.update(statement.span)

    @cached_property
    def asked_noun(self) -> range:
        """The words after "which", "how many" or "what is the", up to the first that is no part of a noun."""
        reading = self.reading
        places = range(len(reading.words))
        # A later "which" begins a relative clause, unless the question began with a name.
        wh = next((at for at in places if reading.text(at) in ("what", "which", "who", "many", "whats")), None)
        if wh is None or self.asked.is_ask:
            return range(0)
        start = wh + 1
        is_copular = reading.text(start) in BE or reading.text(wh) == "whats"
        while is_copular and reading.text(start) in _BEFORE_THE_ASKED_NOUN:
            start += 1
        if reading.text(wh) == "who" and reading.text(start - 1) != "the":
            return range(0)
        if reading.text(start) in _CLASSIFIERS and reading.text(start + 1) == "of":
            start += 2
        end = start
        while reading.text(end).isalpha() and reading.text(end) not in FRAMING:
            end += 1
        return range(start, end)

    @cached_property
    def unexplained(self) -> list[int]:
        """The content words that nothing in the form accounts for."""
        unknown = [at for at in self.spare if not self.is_known(at) and self._stems[at] not in vague_stems()]
        return [at for at in unknown if not any(self.fits(at, each) for each in self._known_stems)]

    @cached_property
    def spare(self) -> list[int]:
        """The content words that state no link, class or operator."""
        operators = [self.asked.aggregate, *(link.comparison for link in self.links)]
        passed_over = FRAMING | MEASURING | NEGATIONS | {"", ",", POSSESSIVE, "now"}
        passed_over = passed_over.union(*(SPELT_OUT.get(operator, ()) for operator in operators))
        if self.asked.is_ask:
            passed_over |= {"true"}
        if any(link.is_repeated for link in self.links):
            passed_over |= {"directly", "indirectly"}
        words = enumerate(self.reading.words)
        return [at for at, word in words if at not in self._taken and word.text not in passed_over]

    def is_known(self, at: int) -> bool:
        """Whether the word itself is in the form's vocabulary."""
        return self._stems[at] in self._known_stems

    def has(self, stems: Iterable[str]) -> bool:
        """Whether the question has one of the stems, or a synonym."""
        return any(may_stand_for(said, wanted) for wanted in stems for said in self._stems)

    def has_spare(self, stems: Iterable[str]) -> bool:
        """Whether a word that states nothing else has one of the stems."""
        return any(self.fits(at, each) for each in stems for at in self.spare)

    @cached_property
    def _known_stems(self) -> frozenset[str]:
        texts = [noun for things in self.asked.walk() for noun in things.classes]
        for link in self.asked.all_links:
            entry = link.entry
            texts += [entry.sentence, entry.label, entry.subject_type, entry.object_type, entry.qualifier]
            texts += [entry.subject_noun, entry.object_noun, entry.unit, *entry.also]
            texts += [schema_words(part) for part in link.id.replace(" ", ".").split(".")[-3:] if "/" not in part]
        return content_stems(" ".join(texts)).union(*(cue.stems for link in self.links for cue in cues_of(link.entry)))

    def _respelt(self, word: Word) -> str:
        """The word's stem, or the form's own for which it is a slip of the pen."""
        if self.is_negative(word):
            return stem(word.text[2:])
        if len(word.text) < _SHORTEST_SLIP or word.stem in self._known_stems or lemmas(word.text):
            return word.stem
        near = process.extractOne(word.stem, sorted(self._known_stems), scorer=OSA.distance, score_cutoff=1)
        return near[0] if near else word.stem

    def is_negative(self, word: Word) -> bool:
        """As "unpaid" and "inactive" are, of the form's "paid" and "active"."""
        has_prefix = word.text.startswith(("un", "in")) and len(word.text) > _SHORTEST_SLIP
        return has_prefix and word.stem not in self._known_stems and stem(word.text[2:]) in self._known_stems

    @property
    def slips(self) -> list[str]:
        return [word.written for word, each in zip(self.reading.words, self._stems, strict=True) if word.stem != each]

    def _find_class(self) -> range:
        """The longest run of the words for what is asked. Of equals, the one after "which" wins."""
        noun = self.asked.classes[0] if self.asked.classes else ""
        if not noun and not any(link.role for link in self.asked.links):
            noun = self.asked.noun
        stems = content_stems(noun)
        runs = [self._run(at, stems) for at, each in enumerate(self._stems) if each in stems and at not in self._taken]
        main = stem(head(noun).lower())

        def merit(run: range) -> tuple[bool, bool, int]:
            return run.start in self.asked_noun, main in self._stems[run.start : run.stop], len(run)

        best = max(runs, key=merit, default=range(0))
        return best if self.asked.classes or best.start in self.asked_noun else range(0)

    def _run(self, at: int, stems: frozenset[str]) -> range:
        """The words round this one that have these stems, each once, with the small words between them."""
        left = set(stems) - {self._stems[at]}
        ends = [at, at]
        for side, step in ((0, -1), (1, 1)):
            place = at + step
            while 0 <= place < len(self._stems) and place not in self._taken and abs(place - ends[side]) <= 3:
                found = next((each for each in left if self.fits(place, each)), None)
                if found:
                    left.remove(found)
                    ends[side] = place
                elif self.reading.text(place) not in _INSIDE_A_NOUN:
                    break
                place += step
        return range(ends[0], ends[1] + 1)

    def fits(self, at: int, wanted: str) -> bool:
        """Whether the word has this stem, or may stand for it."""
        return may_stand_for(self._stems[at], wanted)

    def _candidates(self, link: Link) -> Iterator[Statement]:
        for cue in cues_of(link.entry):
            main = stem(cue.word)
            for at, each in enumerate(self._stems):
                is_synonym = self.reading.text(at) not in FRAMING and self.fits(at, main)
                if at in self._taken or not (each == main or each in cue.stems or is_synonym):
                    continue
                span = self._run(at, cue.stems)
                lacking = frozenset(wanted for wanted in cue.stems if not self.has([wanted]))
                yield Statement(cue, at, span, lacking, each == main)

    def _merit(self, link: Link, statement: Statement) -> tuple[bool, bool, int, bool, bool, int]:
        names = self.reading.places(link.other)
        distance = min((abs(statement.at - at) for at in names), default=0)
        is_same_word = self.reading.text(statement.at).removesuffix("s") == statement.cue.word.removesuffix("s")
        is_whole = bool(statement.cue.stems) and not statement.lacking
        size = sum(self._stems[at] in statement.cue.stems for at in statement.span)
        is_as_listed = is_whole and is_same_word and statement.cue == cues_of(link.entry)[0]
        return is_whole, is_as_listed, size, statement.is_exact, is_same_word or distance == 1, -distance
