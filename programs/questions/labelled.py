"""Reading entries off labelled questions: "Who reports to Bob?" gives "{s} reports to {o}"."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ...kb.labels import find_phrase
from ...kb.verbalize import words
from ...kb.verbalize.descriptions import Link, Things
from ...kb.verbalize.english import (
    conjugate,
    is_noun,
    is_participle,
    lemmas,
    plural,
    singular,
    stems,
    verb_forms,
)
from ...kb.verbalize.lexicon import Entry
from ...kb.verbalize.lexicon.rules import implied_types
from ...kb.verbalize.sentences import End, Sentence, joined, opposite, read_sentence
from ...metrics.faithfulness.vocabulary import may_stand_for
from . import hyperparameters as hp
from .describe import compared

_PREPOSITION = "|".join(sorted(words.PREPOSITIONS))
_PHRASE = rf"(?P<verb>\w+)(?: (?P<preposition>{_PREPOSITION}))?"
_BE = "(?P<be>is|was|are|were)"
_ROLE = r"(?P<role>\w+(?: \w+)?)"
# ASKED is the wh-phrase, and NAME the entity. With each pattern, whether ASKED is the grammatical subject.
_PATTERNS = (
    (re.compile(rf"ASKED (?:{_BE} )?{_PHRASE} NAME"), True),
    (re.compile(rf"ASKED (?:(?P<do>do|does|did)|{_BE}) NAME {_PHRASE}"), False),
    (re.compile(rf"NAME (?:{_BE} )?{_PHRASE} ASKED"), False),
    (re.compile(rf"ASKED (?:is|was) the {_ROLE} of NAME"), True),
    (re.compile(rf"ASKED (?:is|was) NAME ?'s {_ROLE}"), True),
)
_SAYS_NOTHING = words.word_set("has have had is are was were do does did")


class _Seen(NamedTuple):
    link: Link
    name: str
    sentence: str
    """Empty if the question has no pattern of ours."""


def learn_entries(labelled: Iterable[tuple[Things, str]]) -> dict[str, Entry]:
    """Entries for the relations that rules had to guess, where the questions about that relation alone agree."""
    by_relation: dict[str, list[_Seen]] = defaultdict(list)
    for asked, question in labelled:
        if _is_simple(asked):
            [link] = asked.links
            by_relation[link.id].append(_Seen(link, link.other.mentions[0].name, _sentence(asked, question)))
    entries = {id: _agreed(seen) for id, seen in by_relation.items()}
    return {id: entry for id, entry in entries.items() if entry}


def _is_simple(asked: Things) -> bool:
    if len(asked.links) != 1 or not asked.is_plain or asked.is_ask or asked.columns:
        return False
    [link] = asked.links
    is_plain = link.is_plain and not (link.value_type or link.entry.value_type or link.qualifiers or link.is_repeated)
    return is_plain and len(link.other.mentions) == 1 and link.entry.is_guess


def _sentence(asked: Things, question: str) -> str:
    [link] = asked.links
    span = find_phrase(question, link.other.mentions[0].name)
    if not span:
        return ""
    text = " ".join(f"{question[: span[0]].lower()} NAME {question[span[1] :].lower()}".rstrip("?. ").split())
    text = re.sub(rf"(the )?({_any_words_of(link.other_type, link.other_role)} )*NAME", "NAME", text)
    text = re.sub(rf"\b(who|whom|(what|which)( {_any_words_of(asked.noun, link.role)})*)\b", "ASKED", text, count=1)
    for pattern, asked_leads in _PATTERNS:
        found = pattern.fullmatch(text)
        predicate = _predicate(found.groupdict("")) if found else ""
        if predicate:
            first: End = link.end if asked_leads else opposite(link.end)
            return f"{{{first}}} {predicate} {{{opposite(first)}}}"
    return ""


def _any_words_of(*nouns: str) -> str:
    """A pattern for one of their words, in either number."""
    parts = " ".join(nouns).lower().split()
    return "(?:" + "|".join(map(re.escape, ["\0", *parts, *map(plural, parts)])) + ")"


def _predicate(found: dict[str, str]) -> str:
    if "role" in found:
        is_role = all(is_noun(word) and word not in words.FUNCTION_WORDS for word in found["role"].split())
        return f"is the {singular(found['role'])} of" if is_role else ""
    verb = found["verb"]
    if verb in _SAYS_NOTHING or not verb_forms(verb):
        return ""
    if found["be"]:
        be = "was" if found["be"] in ("was", "were") else "is"
        return joined(be, verb, found["preposition"]) if is_participle(verb) and found["preposition"] else ""
    is_past = found.get("do") == "did" or (not found.get("do") and verb_forms(verb).isdisjoint(("VB", "VBZ")))
    return joined(conjugate(verb, "VBD" if is_past else "VBZ"), found["preposition"])


def _agreed(seen: list[_Seen]) -> Entry | None:
    guessed = seen[0].link.entry
    by_meaning: dict[tuple[object, ...], list[_Seen]] = defaultdict(list)
    for each in seen:
        if each.sentence:
            by_meaning[_meaning(read_sentence(each.sentence))].append(each)
    best = max(by_meaning.values(), key=len, default=[])
    if len(best) < hp.LEAST_AGREEMENT * len(seen):
        return None
    types = implied_types(read_sentence(best[0].sentence))
    is_sound = guessed.is_sure and all(lemmas(word) for word in re.findall(r"[a-z]+", guessed.label.lower()))
    entry = Entry(
        sentence=best[0].sentence,
        object_noun=guessed.role("o") if is_sound else "",
        subject_type=guessed.subject_type or types.get("s", ""),
        object_type=(guessed.type("o") if is_sound else "") or types.get("o", ""),
        several=guessed.several,
        source="labels",
        confidence=hp.LABELS_CONFIDENCE,
    )
    if not is_sound:
        return entry
    names = len({each.name for each in best})
    if _echoes_label(entry, guessed):
        return entry if names >= hp.FEWEST_NAMES and compared(entry, guessed).is_faithful else None
    # People repeat each other's mistakes, so even all of them do not settle a wording that the label does not bear out.
    is_unanimous = len(best) == len(seen) and names > hp.FEWEST_NAMES
    return entry.model_copy(update={"confidence": hp.DISPUTED_CONFIDENCE}) if is_unanimous else None


def _meaning(sentence: Sentence) -> tuple[End, frozenset[str], str]:
    """The same for an active and its passive, in any tense."""
    active = sentence.turned if sentence.is_copula and sentence.turned else sentence
    return active.first, frozenset(stems(f"{active.verb} {active.before}")), active.preposition


def _echoes_label(entry: Entry, guessed: Entry) -> bool:
    _, said, _ = _meaning(entry.parsed)
    return any(may_stand_for(word, wanted) for word in said for wanted in stems(guessed.label))
