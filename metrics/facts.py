"""Precision, recall and F1 of predicted objects, by the rules of each LM-KBC edition."""

import itertools
import string
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, NamedTuple

import dspy
import numpy as np

from ..data.facts.literals import canonical_gold
from ..data.facts.readers import require_gold, require_numbers
from ..data.facts.relations import EDITIONS, Catalogue, Relation, read_catalogue
from ..errors import InputError, unknown
from ..kb.dates import read_date
from ..kb.labels import fold, label_key
from ..kb.linking import Entity
from ..kb.values import read_number, within

Match = Literal["id", "label"]
_ASCII_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class FactScores:
    """Means over the scored `rows`, out of `gold_rows`. `known_rows` were no predictions, and are left out."""

    precision: float
    recall: float
    f1: float
    relations: dict[str, Score]
    rows: int
    gold_rows: int
    match: Match
    edition: str
    known_rows: int = 0


@dataclass(frozen=True)
class _Rules:
    match: Match
    mean_over: Literal["relations", "rows"]
    normalise: Callable[[str], str] = label_key
    words_for_empty: tuple[str, ...] = ()
    one_to_one: bool = True
    """Whether a label satisfies only one of the objects that it is an alias of."""


def _normalise_2022(text: str) -> str:
    return text.lower().translate(_ASCII_PUNCTUATION).strip()


_RULES = {
    "2022": _Rules("label", "relations", _normalise_2022, ("", "none", "null"), one_to_one=False),
    "2023": _Rules("id", "relations"),
    "2024": _Rules("id", "rows"),
    "2025": _Rules("label", "rows", str),
    "2026": _Rules("label", "rows", fold),
}


def row_score(right: int, predicted: int, gold: int) -> Score:
    """An empty prediction has precision 1, and empty gold has recall 1."""
    precision = min(right / predicted, 1.0) if predicted else 1.0
    recall = right / gold if gold else 1.0
    return Score(precision, recall, 2 * precision * recall / (precision + recall or 1))


def right_labels(
    labels: Sequence[str],
    gold: dspy.Example,
    tolerance: float | None = None,
    normalise: Callable[[str], str] = label_key,
) -> list[bool]:
    """Which labels name a gold object, each object counting once. With a tolerance, labels are numbers."""
    objects = _aliases(gold)
    if tolerance is None:
        by_alias = defaultdict(list)
        for position, aliases in enumerate(objects):
            for alias in aliases:
                by_alias[normalise(alias)].append(position)
        options = [by_alias.get(normalise(label), []) for label in labels]
    else:
        targets = [(at, number) for at, names in enumerate(objects) if (number := read_number(names[0])) is not None]
        values = map(read_number, labels)
        options = [[at for at, goal in targets if v is not None and within(v, goal, tolerance)] for v in values]
    owners: dict[int, int] = {}

    def claim(label: int, tried: set[int]) -> bool:
        # Two objects can share an alias, so an earlier label may have to move to its other object.
        for option in options[label]:
            if option not in tried:
                tried.add(option)
                if option not in owners or claim(owners[option], tried):
                    owners[option] = label
                    return True
        return False

    return [claim(label, set()) for label in range(len(labels))]


def right_objects(objects: Sequence[Entity], gold: dspy.Example, relation: Relation, *, by_id: bool) -> list[bool]:
    """Which objects are right. Even `by_id`, values and labels without an id are judged by label."""
    tolerance = relation.tolerance if relation.is_number else None
    by_label = right_labels([entity.label for entity in objects], gold, tolerance, _by_value(label_key, relation))
    if not by_id or relation.is_literal or not is_linked(gold):
        return by_label
    return [entity.id in gold.object_ids if entity.id else mark for entity, mark in zip(objects, by_label, strict=True)]


def fact_f1(
    gold: dspy.Example,
    prediction: dspy.Prediction,
    trace: object = None,
    pred_name: str | None = None,
    pred_trace: object = None,
    *,
    catalogue: Catalogue | None = None,
) -> float | dspy.Prediction:
    """One row's F1 by label, as a DSPy metric.

    For bootstrapping, only a wholly right answer scores. GEPA is also told what was wrong and what was missed. For a
    known subject, what the ensemble itself chose is scored. A number's tolerance comes with an ensemble's prediction,
    and otherwise from `catalogue`, by default the built-in one.
    """
    relation = (catalogue or read_catalogue()).get(gold.get("relation", ""))
    gold = canonical_gold(gold, relation) if relation else gold
    rules = _for_relation(_RULES["2023"], relation)
    labels = prediction.get("predicted", prediction.objects)
    tolerance = prediction.get("tolerance")
    if "tolerance" not in prediction:
        tolerance = _tolerance(relation)
    f1 = _by_label(labels, gold, rules, tolerance).f1
    if pred_name is not None:
        return dspy.Prediction(score=f1, feedback=_feedback(labels, gold, tolerance, rules.normalise))
    return f1 if trace is None else float(f1 == 1)


def _feedback(
    labels: Sequence[str], gold: dspy.Example, tolerance: float | None, normalise: Callable[[str], str]
) -> str:
    marks = right_labels(labels, gold, tolerance, normalise)
    wrong = [label for label, is_right in zip(labels, marks, strict=True) if not is_right]
    missed = [names[0] for names in _aliases(gold) if not any(right_labels(labels, _only(names), tolerance, normalise))]
    lines = [f"{kind}: {'; '.join(found)}." for kind, found in (("Wrong", wrong), ("Missed", missed)) if found]
    return " ".join(lines) or "The answer is right."


def _aliases(gold: dspy.Example) -> list[list[str]]:
    return gold.get("aliases") or [[label] for label in gold.objects]


def _only(aliases: list[str]) -> dspy.Example:
    return dspy.Example(aliases=[aliases])


def score_facts(
    predictions: Sequence[dspy.Example],
    gold: Sequence[dspy.Example],
    *,
    match: Match | None = None,
    edition: str | None = None,
    catalogue: Catalogue | None = None,
) -> FactScores:
    """Score each prediction against its gold row. The edition is recognised from the gold unless it is given."""
    require_gold(list(gold), "the gold file")
    edition = edition or _edition_of(gold)
    if edition not in EDITIONS:
        raise unknown("edition", edition, EDITIONS)
    rules, catalogue = _RULES[edition], catalogue or read_catalogue()
    has_ids = any(any(row.get("object_ids") or ()) for row in gold)
    if match == "id" and not has_ids:
        raise InputError("the gold has no object ids; match by label")
    if (match or (rules.match if has_ids else "label")) != rules.match:
        rules = replace(rules, match=match or "label")
    scores = defaultdict(list)
    pairs = [pair for pair in pair_facts(predictions, gold) if not pair[0].get("known")]
    if not pairs:
        raise InputError("every subject was among the program's known facts, so there is no prediction to score")
    for prediction, row in pairs:
        scores[row.relation].append(_score(prediction, row, rules, catalogue.get(row.relation)))
    relations = {name: _mean(rows) for name, rows in sorted(scores.items())}
    rows = [score for rows in scores.values() for score in rows]
    overall = _mean(rows if rules.mean_over == "rows" else list(relations.values()))
    return FactScores(*overall, relations, len(rows), len(gold), rules.match, edition, len(predictions) - len(pairs))


def is_linked(gold: dspy.Example) -> bool:
    """Whether a row can be scored by id. Otherwise an object without one would look like no object."""
    ids = gold.get("object_ids") or []
    return not gold.objects or (bool(ids) and all(ids))


def pair_facts(
    predictions: Sequence[dspy.Example], gold: Sequence[dspy.Example]
) -> list[tuple[dspy.Example, dspy.Example]]:
    """Each prediction with its gold row: by subject id where both have one, and otherwise by name, in order."""
    if not predictions:
        raise InputError("there are no predictions to score")
    by_id = defaultdict(list)
    by_name = defaultdict(list)
    for at, row in enumerate(gold):
        by_id[row.get("subject_id"), row.relation.casefold()].append(at)
        by_name[row.subject, row.relation.casefold()].append(at)
    taken: set[int] = set()
    found = {}
    # Predictions with an id choose first, so that one without cannot take a namesake's row.
    for number in sorted(range(len(predictions)), key=lambda number: not predictions[number].get("subject_id")):
        prediction = predictions[number]
        id = prediction.get("subject_id")
        relation = prediction.relation.casefold()
        named = (at for at in by_name[prediction.subject, relation] if not (id and gold[at].get("subject_id")))
        fitting = itertools.chain(by_id[id, relation] if id else (), named)
        at = next((at for at in fitting if at not in taken), None)
        if at is None:
            place = prediction.get("place", "a prediction")
            raise InputError(f"{place}: the gold has no row left for {prediction.subject!r}, {prediction.relation}")
        taken.add(at)
        found[number] = gold[at]
    return [(prediction, found[number]) for number, prediction in enumerate(predictions)]


def calibration(probabilities: np.ndarray, right: np.ndarray) -> list[tuple[float, float, int]]:
    """Mean confidence, share right and count, for each tenth of confidence that holds a fact."""
    tenths = np.minimum(probabilities * 10, 9).astype(int)
    bins = [tenths == tenth for tenth in np.unique(tenths)]
    return [(round(fmean(probabilities[facts]), 4), round(fmean(right[facts]), 4), int(facts.sum())) for facts in bins]


def _score(prediction: dspy.Example, gold: dspy.Example, rules: _Rules, relation: Relation | None) -> Score:
    tolerance = _tolerance(relation)
    # The challenge gives a count itself for its id, and scores that.
    has_no_ids = relation is not None and (relation.answer in ("date", "text") or bool(relation.unit))
    if rules.match == "id" and is_linked(gold) and not tolerance and not has_no_ids:
        return _by_id(prediction, gold)
    gold = canonical_gold(gold, relation) if relation else gold
    return _by_label(prediction.objects, gold, _for_relation(rules, relation), tolerance)


def _for_relation(rules: _Rules, relation: Relation | None) -> _Rules:
    return replace(rules, normalise=_by_value(rules.normalise, relation))


def _by_value(normalise: Callable[[str], str], relation: Relation | None) -> Callable[[str], str]:
    """`normalise`, but equal for the spellings of a date. Where the relation is not known, bare digits are no date."""
    if relation and relation.answer != "date":
        return normalise

    def key(label: str) -> str:
        date = read_date(label) if relation or not label.isdecimal() else None
        return date.label if date else normalise(label)

    return key


def _by_id(prediction: dspy.Example, gold: dspy.Example) -> Score:
    predicted, right = set(prediction.get("object_ids") or ()), set(gold.object_ids) - {""}
    if not right and not any(predicted):
        return Score(1.0, 1.0, 1.0)
    return row_score(len(predicted & right), len(predicted), len(right))


def _by_label(labels: Sequence[str], gold: dspy.Example, rules: _Rules, tolerance: float | None) -> Score:
    if tolerance is not None:
        require_numbers(gold)
    distinct = list({label if tolerance is not None else rules.normalise(label): label for label in labels}.values())
    if len(distinct) == 1 and rules.normalise(distinct[0]) in rules.words_for_empty:
        distinct = []
    if rules.one_to_one:
        right = sum(right_labels(distinct, gold, tolerance, rules.normalise))
    else:
        right = sum(any(right_labels(distinct, _only(names), tolerance, rules.normalise)) for names in _aliases(gold))
    return row_score(right, len(distinct), len(gold.objects))


def _tolerance(relation: Relation | None) -> float | None:
    return relation.tolerance if relation and relation.is_number else None


def _mean(scores: Sequence[Score]) -> Score:
    return Score(*map(fmean, zip(*scores, strict=True)))


def _edition_of(gold: Sequence[dspy.Example]) -> str:
    """Relations of one's own are scored by the rules of 2023."""
    names = {row.relation for row in gold}
    fitting = [edition for edition in EDITIONS if names <= {relation.name for relation in read_catalogue(edition)}]
    preferred = ("2026", "2022") if any(row.get("has_aliases") for row in gold) else ("2023", "2024", "2025", "2022")
    return next((edition for edition in preferred if edition in fitting), "2023")
