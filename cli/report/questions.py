"""The figures and rows that the report shows for questions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import dspy

from ...data.questions.carried import answers_of, carried_text
from ...data.questions.lexicons import lexicon_of
from ...errors import UnusableRow
from ...kb.forms import is_sparql, parse
from ...kb.forms.ast import Class, Edge, Form, Join, Leaf, Named, Node, Value, write
from ...kb.forms.ids import canonical, domain_of, schema_words
from ...kb.verbalize.lexicon import Entry
from ...kb.verbalize.questions import subquestions, template_question
from ...metrics.questions import Checked, check_question, pair_questions, score_checked
from ...programs.questions.state import QuestionState

_MOST_ROWS = 3000
_MOST_STRUCTURES = 20

Shown = dict[str, Any]


def question_view(
    state: QuestionState | None, predictions: Sequence[dspy.Example], gold: Sequence[dspy.Example]
) -> dict[str, Any]:
    """`state` is that of the program which wrote the predictions, if it was kept."""
    paired = pair_questions(predictions, gold) if gold else [None] * len(predictions)
    own_entries = state.own_entries if state else {}
    rows = [_shown(row, wanted, own_entries) for row, wanted in zip(predictions, paired, strict=True)]
    by_structure = defaultdict(list)
    for row in rows:
        by_structure[row["form"].structure].append(row)
    largest = sorted(by_structure.items(), key=lambda item: -len(item[1]))
    chosen = defaultdict(list)
    for number, demo in enumerate(state.demonstrations if state else (), 1):
        chosen[demo.form.structure].append(number)
    return {
        "state": state,
        "chosen": chosen,
        "total": len(rows),
        "rows": rows[:_MOST_ROWS],
        "statuses": Counter(row["status"] for row in rows if row["status"]).most_common(),
        "to_review": _to_review(rows),
        "coverage": {
            "classes": _schema_coverage(rows, Class),
            "relations": _schema_coverage(rows, Edge),
            "structures": [{"name": structure, "rows": len(group)} for structure, group in largest],
        },
        "splits": _splits(rows),
        "overall": _scored(rows) if gold else None,
        "structures": {structure: _scored(group) for structure, group in largest[:_MOST_STRUCTURES]} if gold else {},
    }


def _shown(row: dspy.Example, gold: dspy.Example | None, own_entries: Mapping[str, Entry]) -> Shown:
    form = parse(row.logical_form, row.names)
    question = row.get("question", "")
    lexicon = lexicon_of(row, own_entries)
    checked = check_question(question, form, lexicon)
    try:
        phrases = row.get("steps") or subquestions(form, lexicon)
        # It is composed from the lexicon, and so needs no check.
        template = Checked(template_question(form, lexicon))
    except UnusableRow:
        phrases = []
        template = check_question("", form, lexicon)
    return {
        "id": row.get("id", ""),
        "form": form,
        "sparql": row.logical_form if is_sparql(row.logical_form) else "",
        "text": write(form.root, partial(_readable, form)),
        "steps": list(zip_longest(_steps(form), phrases[: len(form.subtrees)], fillvalue="")),
        "question": question,
        "answers": answers_of(row),
        "split": carried_text(row, "split"),
        "level": carried_text(row, "level"),
        "status": row.get("status", ""),
        "problems": list(dict.fromkeys([*row.get("problems", ()), *checked.problems])),
        "template": template.question,
        "checked": {"ours": checked, "template": template},
        "gold": gold,
    }


def _readable(form: Form, leaf: Leaf) -> str:
    """A leaf as a reviewer can read it. An IRI is too long, and a code such as P57 says nothing."""
    if isinstance(leaf, Named):
        return form.name(leaf)
    if isinstance(leaf, Value) or domain_of(leaf.id):
        return leaf.id
    return _words(form, leaf).replace(" ", "_")


def _words(form: Form, item: Class | Edge) -> str:
    return form.given_name(item.id) or schema_words(item.id) or item.id


def _steps(form: Form) -> list[str]:
    known: dict[Node, str] = {}
    steps = []
    for number, subtree in enumerate(form.subtrees, 1):
        steps.append(write(subtree, partial(_readable, form), known))
        known[subtree] = f"Subgraph{number}"
    return steps


def _to_review(rows: Sequence[Shown]) -> list[Shown]:
    """The rows that an export leaves out, then those whose question replaces a rejected one."""
    doubtful = [row for row in rows if row["problems"] or row["status"] == "unsure"]
    return doubtful + [row for row in rows if row["status"] == "fallback" and not row["problems"]]


def _schema_coverage(rows: Sequence[Shown], kind: type[Class | Edge]) -> list[Shown]:
    """How many rows use each class, or each relation, most used first."""
    counts: Counter[str] = Counter()
    names: dict[str, str] = {}
    for row in rows:
        form = row["form"]
        used = {canonical(item.id): item for item in _schema(form) if isinstance(item, kind)}
        counts.update(used.keys())
        for id, item in used.items():
            names.setdefault(id, _words(form, item))
    return [{"id": id, "name": names[id], "rows": count} for id, count in counts.most_common()]


def _schema(form: Form) -> list[Class | Edge]:
    """The form's classes and relations. Wikidata's classes are the entities that "instance of" leads to."""
    typings = [item for item in form.items if isinstance(item, Join) and canonical(item.path[0].id) == "P31"]
    return form.schema + [Class(join.target.id) for join in typings if isinstance(join.target, Named)]


def _splits(rows: Sequence[Shown]) -> list[Shown]:
    """How many rows each split has, by level."""
    if not any(row["split"] for row in rows):
        return []
    counts = Counter(", ".join(filter(None, (row["split"] or "no split", row["level"]))) for row in rows)
    return [{"name": name, "rows": count} for name, count in sorted(counts.items())]


def _scored(group: Sequence[Shown]) -> dict[str, Any]:
    gold = [row["gold"] for row in group]
    return {
        writer: score_checked([row["checked"][writer] for row in group], gold, with_meteor=False)
        for writer in ("ours", "template")
    }
