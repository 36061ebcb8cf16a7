"""What labelled questions teach about wording."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ...kb.forms.ast import Form
from ...kb.forms.sexpr import parse
from ...kb.verbalize.english import stems
from ...kb.verbalize.splices import Splices, spliced
from ...kb.verbalize.templates import Template, is_chain, shape_of, template_of
from ...metrics.faithfulness import problems
from . import hyperparameters as hp
from .rerank import MBRReranker


@dataclass(frozen=True)
class Entry:
    form: Form
    question: str
    template: Template
    literal: Template
    """The template that keeps the schema's words, and so says what this entry's relations say."""


Neighbours = list[tuple[Entry, float]]


class Labelled(NamedTuple):
    """A labelled question. Its form is spelt as `Form.source` spells it."""

    logical_form: str
    names: dict[str, str]
    question: str


class TemplateIndex:
    """Labelled questions, indexed by their forms' words. Each is analysed when a query first needs it."""

    def __init__(self, labelled: Sequence[Labelled]) -> None:
        self._labelled = labelled
        self._by_skeleton: dict[str, list[int]] = defaultdict(list)
        self._by_item: dict[str, list[int]] = defaultdict(list)
        for at, row in enumerate(labelled):
            self._by_skeleton[_skeleton(row.logical_form)].append(at)
            for id in set(re.findall(r"[^ ()]+", row.logical_form)):
                if len(self._by_item[id]) < hp.ENTRIES_PER_SCHEMA_ITEM:
                    self._by_item[id].append(at)
        self._entry = cache(self._analyse)
        self._usual_words = cache(self._find_usual_words)
        self._splices = cache(self._learn_splices)
        self._alike = cache(self._find_alike)

    def _analyse(self, at: int) -> Entry:
        logical_form, names, question = self._labelled[at]
        form = parse(logical_form, names)
        return Entry(form, question, template_of(form, question), template_of(form, question, with_schema=False))

    def _entries_with(self, id: str) -> list[Entry]:
        return list(map(self._entry, self._by_item.get(id, ())))

    def _find_usual_words(self, id: str) -> set[str]:
        """The words that questions about several different subjects use with this class or relation."""
        entries, subjects = self._entries_with(id), defaultdict(set)
        for entry in entries:
            for word in stems(" ".join(piece for piece in entry.literal.pieces if isinstance(piece, str))):
                subjects[word].add(tuple(map(entry.form.name, entry.form.mentions)) or entry.question)
        return {word for word, seen in subjects.items() if len(seen) >= max(2, hp.USUAL_WORD_SHARE * len(entries))}

    def _learn_splices(self, id: str) -> Splices:
        return Splices((entry.form, entry.literal) for entry in self._entries_with(id))

    def _find_alike(self, skeleton: str, shape: str) -> list[Template]:
        """Templates of this shape that say something about wording whatever the relations."""
        entries = map(self._entry, self._by_skeleton.get(skeleton, [])[: hp.ENTRIES_PER_SCHEMA_ITEM])
        fitting = (
            e.template for e in entries if e.template.shape == shape and (e.template.is_general or is_chain(e.form))
        )
        return [template for template in fitting if template.names_all][: hp.NEIGHBOURS]

    def neighbours(self, form: Form) -> Neighbours:
        """The entries that share most of the form's classes and relations, each with its likeness up to 1."""
        ids = {item.id for item in form.schema}
        shared = Counter(at for id in sorted(ids) for at in self._by_item.get(id, ()))
        scored = []
        for at, count in shared.most_common(4 * hp.NEIGHBOURS):
            entry = self._entry(at)
            likeness = count / len(ids.union(entry.template.schema))
            scored.append(
                (entry, likeness * (1 if entry.form.structure == form.structure else hp.OTHER_STRUCTURE_LIKENESS))
            )
        return sorted(scored, key=lambda pair: -pair[1])[: hp.NEIGHBOURS]

    def unfounded(self, text: str, form: Form, drafts: Sequence[str]) -> set[str]:
        """The words of a text that neither the form has, nor several questions about one of its relations."""
        words = stems(text) - stems(" ".join([*drafts, *(item.id.replace("_", " ") for item in form.schema)]))
        return words and words.difference(*(self._usual_words(item.id) for item in form.schema))

    def nearest_faithful(self, form: Form, neighbours: Neighbours, count: int) -> list[Entry]:
        """The first few of the neighbours that are about another form and pass the check."""
        others = (entry for entry, _ in neighbours if entry.form.text != form.text)
        return list(itertools.islice((entry for entry in others if not problems(entry.question, entry.form)), count))

    def wordings(self, form: Form, drafts: Sequence[str], neighbours: Neighbours) -> tuple[list[str], MBRReranker]:
        """Faithful wordings of a form, best first, from its drafts and from templates; and their reranker."""
        weights: dict[str, float] = defaultdict(float)
        for rank, draft in enumerate(drafts):
            weights[draft] += hp.FIRST_DRAFT_WEIGHT * hp.DRAFT_DECAY**rank
        # These have a say in the ranking, but may not fit the form well enough to be chosen.
        voters: list[tuple[str, float]] = []
        shape = shape_of(form)
        schema = tuple(item.id for item in form.schema)
        # Another relation's template may not suit this one's grammar, unless it only strings nouns.
        alike = self._alike(_skeleton(form.source), shape)
        for template in alike:
            text, weight = template.fill(form), hp.SAME_SHAPE_WEIGHT * min(1, hp.SAME_SHAPE_TEMPLATES / len(alike))
            if template.is_general and is_chain(form):
                weights[text] += weight
            else:
                voters.append((text, weight))
        for entry, likeness in neighbours:
            if entry.template.schema == schema and entry.template.shape == shape and entry.literal.names_all:
                weights[entry.literal.fill(form)] += 1
            else:
                template = entry.template if entry.template.shape == shape else entry.literal
                voters.append((template.fill(form), hp.SHARED_SCHEMA_WEIGHT * likeness**3))
        for text, share in spliced(form, self._splices):
            weights[text] += hp.SPLICED_WEIGHT * share
        reranker = MBRReranker([*weights.items(), *voters])
        ranked = sorted(weights, key=reranker.score, reverse=True)
        borrowed = [text for text in ranked[: hp.CHECKED_WORDINGS] if text not in drafts]
        sound = {text for text in borrowed if not self.unfounded(text, form, drafts) and not problems(text, form)}
        return [text for text in ranked if text in drafts or text in sound], reranker


def _skeleton(logical_form: str) -> str:
    """Only the operators, which can be read off the text far faster than it can be parsed."""
    return "".join(re.findall(r"\((?:[A-Z]+|[lg][te]) ", logical_form))
