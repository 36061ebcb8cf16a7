"""Bringing the learned state of an earlier release up to today's format."""

import math
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError, UnusableRow
from ..kb.forms import parse
from ..kb.verbalize.analysis import analyse
from ..kb.verbalize.descriptions import Things
from .questions.labelled import learn_entries
from .questions.style import best_style

FORMAT = 2


def migrated(state: dict[str, Any]) -> dict[str, Any]:
    version = state.get("format")
    if version == 1:
        return _questions_from_1(state) if state["program"] == "kqg_cot" else _facts_from_1(state)
    if version != FORMAT:
        raise InputError(f"the program has format {version!r}, and this release reads up to {FORMAT}; upgrade kbprompt")
    return state


def _questions_from_1(state: dict[str, Any]) -> dict[str, Any]:
    fields = dict(state)
    recipe = fields.pop("recipe")
    writer = {
        "prompt": recipe["writer"],
        "verified": recipe["writer"] in ("template", "rewrite"),
        "by_similarity": recipe["by_similarity"],
    }
    # What the labelled questions teach about wording now goes into the lexicon and the style.
    labelled = list(_analysed(fields["labelled"]))
    return fields | {"writer": writer, "learned_entries": learn_entries(labelled), "style": best_style(labelled)}


def _analysed(labelled: list[Any]) -> Iterator[tuple[Things, str]]:
    for logical_form, names, question in labelled:
        with suppress(UnusableRow):
            yield analyse(parse(logical_form, names)), question


def _facts_from_1(state: dict[str, Any]) -> dict[str, Any]:
    fields = dict(state)
    fields["configs"] = fields.pop("policies")
    pooled = _levels_from_1(fields["report"], fields["configs"]) if fields["report"] else []
    fields["configs"] = [each | {"proof": {"pooled": pooled}} if each["tuned"] else each for each in fields["configs"]]
    if fields["combiner"]:
        fields["combiner"] = _combiner_from_1(fields["combiner"], fields["configs"])
    return fields


def _levels_from_1(report: dict[str, Any], configs: list[dict[str, Any]]) -> list[tuple[float, float, float]]:
    """The held-out facts that the report counted by tenths of confidence, as evidence for the precision floor."""
    sizes = [len(objects) for config in configs for _, objects in config["known"] if objects] or [1]
    facts_per_subject = sum(sizes) / len(sizes)
    levels = []
    facts = right = 0
    for confidence, precision, count in reversed(report["calibration"]):
        facts += count
        right += precision * count
        tenth = min(math.floor(10 * confidence), 9) / 10
        levels.append((tenth, round(right / facts, 4), max(1, round(facts / facts_per_subject, 1))))
    return levels[::-1]


def _combiner_from_1(combiner: dict[str, Any], configs: list[dict[str, Any]]) -> dict[str, Any]:
    tables = tomllib.loads(Path(__file__).with_name("format1_features.toml").read_text("utf-8"))
    models = {
        name: {
            "pooled": _substituted(combiner[name]["pooled"], table),
            "relations": {relation: _substituted(own, table) for relation, own in combiner[name]["relations"].items()},
        }
        for name, table in tables.items()
    }
    # "usually empty" was the same for all rows of a relation, so it is part of that relation's bias.
    pooled = models["empty"]["pooled"].pop("usually empty", 0)
    for config in configs:
        own = models["empty"]["relations"].setdefault(config["relation"]["name"], {})
        share = (sum(not objects for _, objects in config["known"]) + 0.25) / (len(config["known"]) + 1)
        bounded = min(max(share, 0.01), 0.99)
        effect = (pooled + own.pop("usually empty", 0)) * math.log(bounded / (1 - bounded)) * 2 / 3
        own["bias"] = round(own.get("bias", 0) + effect, 3)
    return combiner | models


def _substituted(weights: dict[str, float], table: dict[str, dict[str, float]]) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for feature, weight in weights.items():
        for name, factor in table.get(feature, {feature: 1}).items():
            sums[name] += weight * factor
    return {name: round(weight, 3) for name, weight in sums.items()}
