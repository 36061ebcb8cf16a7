"""Asking a model, once for each relation, how it is said."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import dspy
from dspy.utils.exceptions import LMError
from pydantic import ValidationError

from ...kb.forms.ast import Form
from ...kb.verbalize.analysis import analyse
from ...kb.verbalize.descriptions import Link, Mention, Things
from ...kb.verbalize.english import singular
from ...kb.verbalize.lexicon import Entry, Lexicon
from ...kb.verbalize.lexicon.entries import VALUE_TYPES
from ...kb.verbalize.questions import draft
from ...kb.verbalize.sentences import End
from ...lm.batching import answered, batched, concurrently
from ...metrics.faithfulness import Verdict, word_for_word
from ...signatures.relations import DESCRIBED, DescribeRelation
from ..predictors import ask_aside
from . import hyperparameters as hp


class Wanted(NamedTuple):
    """A relation that rules had to guess, with triples that show its direction."""

    id: str
    guessed: Entry
    facts: tuple[str, ...] = ()


def describe(lm: dspy.BaseLM, wanted: Wanted) -> Entry | None:
    """The model's entry, if questions can be made from it. Where it turns a sound guess round, it is unsure."""
    guessed = wanted.guessed
    known = [guessed.description]
    if guessed.subject_type:
        known.append(f"Its subjects are of the type {guessed.subject_type}.")
    shown = guessed.object_type if guessed.source == "graph" else guessed.value_type
    if shown:
        known.append(f"Its objects are of the type {shown}.")
    inputs = {"relation": guessed.label, "description": " ".join(known), "facts": "; ".join(wanted.facts)}
    reply = ask_aside(lm, DescribeRelation, DESCRIBED, inputs, max_tokens=64)
    object_type = _type(reply.object_type)
    try:
        entry = Entry(
            sentence=(reply.sentence or "").strip('"`'),
            subject_type=guessed.subject_type or _type(reply.subject_type),
            object_type=shown or ("" if object_type == "class" else object_type),
            several=guessed.several,
            symmetric=guessed.symmetric,
            source="model",
            confidence=hp.MODEL_CONFIDENCE,
        )
    except ValidationError:
        return None
    if not entry.sentence or (guessed.value_type == "boolean") == entry.parsed.is_binary:
        return None
    if is_turned(compared(entry, guessed)):
        return entry.model_copy(update={"confidence": hp.DISPUTED_CONFIDENCE})
    return entry


def compared(entry: Entry, other: Entry, end: End = "s") -> Verdict:
    """What the check makes of a question for the subjects by the one entry, if it should ask for the other's `end`."""
    name = Things(mentions=(Mention("Nordwind"),))
    question = draft(Things(links=(Link("", Entry(sentence=entry.sentence, object_type=entry.value_type), "s", name),)))
    return word_for_word(question, Things(links=(Link("", other, end, name),)))


def is_turned(verdict: Verdict) -> bool:
    return any(problem.endswith(" round") for problem in verdict.problems)


def _type(reply: str | None) -> str:
    noun = (reply or "").partition("\n")[0].strip('". ').lower()
    if noun in VALUE_TYPES:
        return noun
    return singular(noun) if noun.replace(" ", "").isalpha() and len(noun.split()) <= 3 and " or " not in noun else ""


def guessed_entries(asked: Things) -> dict[str, Entry]:
    return {id: entry for id, entry in asked.entries.items() if entry.is_guess}


class GrowingLexicon:
    """A lexicon that has a model describe each relation that it would otherwise guess."""

    def __init__(self, lexicon: Lexicon, lm: dspy.BaseLM) -> None:
        self._lexicon = lexicon
        self._lm = lm
        self._asked: set[str] = set()

    def covering(self, form: Form) -> Lexicon:
        # The form's own entities are left out of the prompt, so that an entry does not depend on the order of rows.
        guessed = guessed_entries(analyse(form, self._lexicon))
        new = [Wanted(id, entry) for id, entry in guessed.items() if id not in self._asked]
        answered(concurrently(partial(batched, self._learn, wanted) for wanted in new))
        return self._lexicon

    def _learn(self, wanted: Sequence[Wanted]) -> list[LMError | None]:
        distinct = {each.id: each for each in wanted}
        outcomes = dict(
            zip(distinct, concurrently(partial(describe, self._lm, each) for each in distinct.values()), strict=True)
        )
        errors = {id: outcome for id, outcome in outcomes.items() if isinstance(outcome, LMError)}
        entries: Mapping[str, Entry] = {id: outcome for id, outcome in outcomes.items() if isinstance(outcome, Entry)}
        self._lexicon = Lexicon(self._lexicon.own, {**self._lexicon.learned, **entries})
        self._asked |= outcomes.keys() - errors.keys()
        return [errors.get(each.id) for each in wanted]
