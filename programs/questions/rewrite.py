"""The default writer: the model rewrites a rule-made draft, and every question is checked against its form."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ...kb.forms.ast import Form
from ...kb.verbalize.english import stems
from ...kb.verbalize.questions import drafts
from ...metrics.faithfulness import problems
from ...signatures.questions import RewriteLayout
from ..calls import CompactPredict, Options, Plan, answered, ask, room_for
from .repair import restore_names, tidy
from .rerank import MBRReranker
from .state import DemoCache, WriterConfig, entity_names

Status = Literal["model", "repaired", "outvoted", "fallback", "template", "unchecked"]

_NEAR_ITS_DRAFT = 0.2
_SHARE_OF_BEST = 0.6
_NEW_WORDS = 1


class Written(NamedTuple):
    question: str
    status: Status


def rewrite(predictor: CompactPredict, repertoire: DemoCache, form: Form, n: int) -> Plan[list[Written]]:
    """Up to `n` distinct faithful questions, the best first."""
    recipe, phrasebook, made = repertoire.state.recipe, repertoire.phrasebook, drafts(form)
    wordings, consensus = phrasebook.wordings(form, made)
    wordings = [tidy(text, form) for text in wordings]
    near = (
        [entry for entry, _ in phrasebook.neighbours(form) if entry.form.text != form.text] if recipe.neighbours else []
    )
    near = [entry for entry in near if not problems(entry.question, entry.form)][: recipe.neighbours]
    demos = [*_shown(repertoire), *(_demonstration(entry.form, entry.question, recipe) for entry in reversed(near))]
    others = [*repertoire.names, *(name for entry in near for name in entity_names(entry.form))]

    def is_outvoted(text: str, draft: str) -> bool:
        """A weak model's errors of sense pass the check, but show as straying from what the others say."""
        if recipe.pick == "model":
            return False
        kept = stems(draft) & stems(text)
        strays = len(phrasebook.unfounded(text, form, made)) > _NEW_WORDS or len(stems(draft) - kept) > 2
        return strays or consensus.score(text) < _SHARE_OF_BEST * consensus.score(draft)

    def attempt(chosen: Sequence[str]) -> Plan[list[Written]]:
        options = Options(max_tokens=room_for(16 + max(len(draft.encode()) for draft in chosen) // 2))
        replies = yield from ask([predictor.call({"draft": draft}, demos, options) for draft in chosen])
        results = []
        for draft, reply in zip(chosen, replies, strict=True):
            text = answered(reply).question
            mended = restore_names(text, form)
            if problems(mended, form, others):
                results.append(Written(draft, "fallback"))
            elif is_outvoted(mended, draft):
                results.append(Written(draft, "outvoted"))
            else:
                results.append(Written(tidy(mended, form), "model" if mended == text else "repaired"))
        return results

    written = yield from attempt(wordings[:n])
    if written[0].status == "fallback" and len(wordings) > n:
        [second] = yield from attempt(wordings[n : n + 1])
        if second.status in ("model", "repaired"):
            written[0] = Written(second.question, "repaired")
    return [*written, *(Written(text, "template") for text in wordings)]


def _shown(repertoire: DemoCache) -> list[str]:
    if repertoire.shown is None:
        state = repertoire.state
        pairs = zip(repertoire.forms, state.demonstrations, strict=True)
        repertoire.shown = [_demonstration(form, demo.question, state.recipe) for form, demo in pairs]
    return repertoire.shown


def _demonstration(form: Form, question: str, recipe: WriterConfig) -> str:
    """The question beside its nearest draft. Under the consensus, one far from all drafts would only teach straying."""
    likeness = MBRReranker([(question, 1)]).score
    draft = max(drafts(form), key=likeness)
    is_far = recipe.pick == "consensus" and (likeness(draft) < _NEAR_ITS_DRAFT or problems(question, form))
    return RewriteLayout().demonstration({"draft": draft, "question": draft if is_far else tidy(question, form)})
