"""What labelled questions teach about wording."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..kb.english import stems
from ..kb.forms import Form
from ..kb.frames import Frame, frame_of, is_chain, shape_of
from ..kb.splices import Splices
from ..metrics.faithfulness import problems
from .consensus import Consensus

# Weights in the consensus, where a labelled question with the same schema counts 1.
_FIRST_DRAFT, _NEXT_DRAFT = 0.1, 0.7
_SAME_SHAPE = 0.1
_SHARED_SCHEMA = 0.5
_SPLICED = 2.0
_NEIGHBOURS = 30
_ENTRIES_PER_ITEM = 400
_CHECKED = 12


@dataclass(frozen=True)
class Entry:
    form: Form
    question: str
    frame: Frame
    literal: Frame
    """The frame that keeps the schema's words, and so says what this entry's relations say."""


class Phrasebook:
    """Labelled questions, indexed by their forms' shapes and schema items."""

    def __init__(self, labelled: Iterable[tuple[Form, str]]) -> None:
        self._entries: list[Entry] = []
        self._by_shape: dict[str, list[Entry]] = defaultdict(list)
        self._by_item: dict[str, list[int]] = defaultdict(list)
        self._splices = Splices()
        self._uses: dict[tuple[str, str], set[tuple[str, ...]]] = defaultdict(set)
        for form, question in labelled:
            entry = Entry(form, question, frame_of(form, question), frame_of(form, question, with_schema=False))
            self._splices.learn(form, entry.literal)
            if (entry.frame.is_general or is_chain(form)) and entry.frame.names_all:
                self._by_shape[entry.frame.shape].append(entry)
            subjects = tuple(map(form.name, form.mentions))
            words = stems(" ".join(piece for piece in entry.literal.pieces if isinstance(piece, str)))
            for id in set(entry.frame.schema):
                self._by_item[id].append(len(self._entries))
                for word in words:
                    self._uses[id, word].add(subjects or (question,))
            self._entries.append(entry)

    def neighbours(self, form: Form) -> list[tuple[Entry, float]]:
        """The entries that share most of the form's classes and relations, each with its likeness up to 1."""
        ids = {item.id for item in form.schema}
        shared = Counter(at for id in sorted(ids) for at in self._by_item.get(id, ())[:_ENTRIES_PER_ITEM])
        scored = []
        for at, count in shared.most_common(5 * _NEIGHBOURS):
            entry = self._entries[at]
            likeness = count / len(ids.union(entry.frame.schema))
            scored.append((entry, likeness * (1 if entry.form.structure == form.structure else 0.8)))
        return sorted(scored, key=lambda pair: -pair[1])[:_NEIGHBOURS]

    def unfounded(self, text: str, form: Form, drafts: Sequence[str]) -> set[str]:
        """The words of a text that neither the form has, nor several questions about one of its relations."""
        own = stems(" ".join([*drafts, *(item.id.replace("_", " ") for item in form.schema)]))

        def is_usual(word: str, id: str) -> bool:
            return len(self._uses.get((id, word), ())) >= max(2, 0.03 * len(self._by_item.get(id, ())))

        return {word for word in stems(text) - own if not any(is_usual(word, item.id) for item in form.schema)}

    def wordings(self, form: Form, drafts: Sequence[str]) -> tuple[list[str], Consensus]:
        """Faithful wordings of a form, best first, from its drafts and from frames. Also the consensus on them."""
        weights: dict[str, float] = defaultdict(float)
        for rank, draft in enumerate(drafts):
            weights[draft] += _FIRST_DRAFT * _NEXT_DRAFT**rank
        shape, schema, hearsay = shape_of(form), tuple(item.id for item in form.schema), []
        # Another relation's frame may not suit this one's grammar, unless it only strings nouns together.
        general = self._by_shape.get(shape, [])[: 2 * _NEIGHBOURS]
        for entry in general:
            text, weight = entry.frame.fill(form), _SAME_SHAPE * min(1, 20 / len(general))
            if entry.frame.is_general and is_chain(form):
                weights[text] += weight
            else:
                hearsay.append((text, weight))
        for entry, likeness in self.neighbours(form):
            if entry.frame.schema == schema and entry.frame.shape == shape and entry.literal.names_all:
                weights[entry.literal.fill(form)] += 1
            else:
                frame = entry.frame if entry.frame.shape == shape else entry.literal
                hearsay.append((frame.fill(form), _SHARED_SCHEMA * likeness**3))
        for text, share in self._splices.wordings(form):
            weights[text] += _SPLICED * share
        consensus = Consensus([*weights.items(), *hearsay])
        ranked = sorted(weights, key=consensus.score, reverse=True)
        borrowed = [text for text in ranked[:_CHECKED] if text not in drafts]
        sound = {text for text in borrowed if not self.unfounded(text, form, drafts) and not problems(text, form)}
        return [text for text in ranked if text in drafts or text in sound], consensus
