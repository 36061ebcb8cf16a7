"""The entries for a pool's relations: asking a model for them, and listing those in use."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import dspy

from ...data.questions.carried import answers_of
from ...kb.forms.ast import Form
from ...kb.verbalize.analysis import analyse
from ...kb.verbalize.descriptions import Link, Things
from ...kb.verbalize.lexicon import Entry, Lexicon
from ...lm.batching import answered, streamed
from ...programs.questions.describe import Wanted, describe, guessed_entries
from ..progress import announce
from . import hyperparameters as hp


def described(
    lm: dspy.BaseLM, rows: Sequence[dspy.Example], forms: Sequence[Form], lexicon: Lexicon
) -> dict[str, Entry]:
    """The model's entry for each relation of the pool that the lexicon would guess."""
    guessed: dict[str, Entry] = {}
    facts: dict[str, list[str]] = defaultdict(list)
    for row, form in zip(rows, forms, strict=True):
        asked = analyse(form, lexicon)
        for id, entry in guessed_entries(asked).items():
            # A form with a literal tells the type of the relation's objects.
            if entry.value_type or id not in guessed:
                guessed[id] = entry
        for link, fact in _facts(asked, _first_answer(row)):
            facts[link.id].append(fact)
    announce(f"Asking {lm.model} about {len(guessed):,} relations")
    wanted = [Wanted(id, entry, _most_telling(facts[id])) for id, entry in sorted(guessed.items())]
    entries = answered(streamed(partial(describe, lm, each) for each in wanted))
    return {each.id: entry for each, entry in zip(wanted, entries, strict=True) if entry}


def _facts(asked: Things, answer: str) -> Iterator[tuple[Link, str]]:
    for link in asked.all_links:
        if link.other.is_named and link.is_plain and not link.is_repeated:
            own = answer if link in asked.links and asked.is_plain and not asked.is_ask else "?"
            ends = (own, link.other.mentions[0].name)
            subject, object = ends if link.end == "s" else reversed(ends)
            yield link, f"({subject}, {link.entry.label}, {object})"


def _first_answer(row: dspy.Example) -> str:
    answers = answers_of(row)
    return answers[0].label if answers else "?"


def _most_telling(facts: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(dict.fromkeys(facts), key=lambda fact: "?" in fact)[: hp.SAMPLE_FACTS])


def used_entries(forms: Iterable[Form], lexicon: Lexicon) -> dict[str, Entry]:
    """The entries that these forms' questions rest on, and all of the user's own."""
    entries = dict(lexicon.own)
    distinct = {(form.structure, *form.schema): form for form in forms}
    for form in distinct.values():
        used = analyse(form, lexicon).entries
        entries |= {id: entry for id, entry in used.items() if not lexicon.is_own(id)}
    return entries
