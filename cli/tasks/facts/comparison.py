"""Running and showing a comparison of ensemble settings."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

import dspy

from ....errors import InputError, UnusableReplies
from ....optimizers import EnsembleSearch
from ....optimizers.progress import announce
from ....programs import PromptEnsemble
from ....programs.facts.state import EnsembleState, SearchReport
from ...console import say, table

_PAPER = "paper"


def compare_settings(
    base: EnsembleSearch,
    ensemble: PromptEnsemble,
    trainset: Sequence[dspy.Example],
    valset: Sequence[dspy.Example],
    shots: Sequence[int],
) -> dict[str, EnsembleState]:
    """The paper's method with one setting changed at a time, and the default method."""
    usual = 10 if 10 in shots else max(shots)
    paper = replace(base, method="paper", shots=usual)
    searches = {_PAPER: paper}
    if ensemble.sources.lms:
        searches |= {f"paper, {count} shots": replace(paper, shots=count) for count in shots if count != usual}
        searches["paper, no probing"] = replace(paper, probing=False)
        searches["paper, no elicitation"] = replace(paper, elicitation=False)
    searches["default"] = replace(base, shots=usual)
    states = {}
    for name, search in searches.items():
        announce(f"Setting: {name}")
        try:
            states[name] = search.compile(ensemble, trainset=trainset, valset=valset).learned.state
        except UnusableReplies as error:
            # That a small model gives no lists without examples is a finding, and must not cost the other rows.
            if name == _PAPER:
                raise
            say(f"The table lacks {name!r}, where {error}")
    return states


def show(states: Mapping[str, EnsembleState], members: str, *, as_json: bool) -> None:
    reports = {name: state.report for name, state in states.items() if state.report}
    if not reports:
        raise InputError("there are too few known facts to compare on")
    paper = reports[_PAPER]
    if as_json:
        print(
            json.dumps(
                {"prior": {"f1": paper.baselines["prior"]}} | {name: r.model_dump() for name, r in reports.items()}
            )
        )
        return
    print(f"F1 by {paper.match}, cross-validated, with {members}")
    lines = [
        [name, r.rows, f"{r.baselines['best prompt']:.3f}", f"{r.f1:.3f}", r.members_per_row]
        for name, r in reports.items()
    ]
    table(
        ["setting", "rows", "best prompt", "ensemble", "members"],
        [["prior", paper.rows, None, f"{paper.baselines['prior']:.3f}", 0], *lines],
    )
    print("\nEach relation's best and worst prompt, on all its tuning rows")
    table(["relation", "", "F1", "prompt"], _extremes(paper, states[_PAPER]))


def _extremes(report: SearchReport, state: EnsembleState) -> list[list[str]]:
    lines = []
    for config in state.configs:
        if scores := getattr(report.relations.get(config.relation.name), "members", None):
            for rank, pick in (("best", max), ("worst", min)):
                name = pick(scores, key=scores.__getitem__)
                lines.append([config.relation.name, rank, f"{scores[name]:.3f}", state.wording_of(config, name)])
    return lines
