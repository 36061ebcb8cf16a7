"""The teleprompter for `PromptEnsemble`."""

import logging
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Literal

import dspy
import numpy as np
from dspy.teleprompt.teleprompt import Teleprompter

from ...data.facts.relations import Relation
from ...errors import InputError, unknown
from ...metrics.facts import Match
from ...programs.base import self_hosted
from ...programs.drivers import announce
from ...programs.facts.priors import known_rows
from ...programs.facts.program import PromptEnsemble
from ...programs.facts.state import EnsembleState, Member, RelationConfig, RelationReport, SearchReport
from ..nesting import Student, compiled_copy
from .collect import Hearing
from .demos import Selection, best_prior, choose_examples
from .splits import Rows, Split, by_relation, split

_log = logging.getLogger("kbprompt")
METHODS = ("default", "paper", "prior")
_FEWEST_TUNING_ROWS = 4


@dataclass(frozen=True, kw_only=True)
class EnsembleSearch(Teleprompter):
    """Asks each member once per tuning row, then searches the stored answers for each relation's policy.

    Args:
        method: `default`; `paper` for subsets of four or more with thresholds and probing; `prior` for no model.
        relations: The relations to keep. By default those in the data, or all that the student was given.
        prompts: How many of each relation's prompts to try.
        tune_rows: The most tuning rows a relation. Without a `valset`, by default half the training rows, up to 100.
        shots: Examples in each prompt.
        examples: How they are chosen.
        probing: Whether probes and gates are tried. Each is kept only where it helps.
        elicitation: Whether subjects are introduced, as in "the band Queen".
        budget: The most members that a row may ask.
        match: What counts as right. By default ids, if both the answers and the gold have them.
        links: The user's own ids by label, which go before any other.
        trials: Trials in a study that has too many members to score every combination.
        storage: A file that keeps the Optuna studies, so that a later run resumes them.
    """

    method: Literal["default", "paper", "prior"] = "default"
    relations: Sequence[str] | None = None
    prompts: int | None = None
    tune_rows: int | None = None
    shots: int = 10
    examples: Selection = "covering"
    probing: bool = True
    elicitation: bool = True
    budget: int | None = None
    match: Match | None = None
    links: Mapping[str, str] = field(default_factory=dict)
    trials: int = 200
    storage: str | Path | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)
        for name, least in {"prompts": 1, "tune_rows": 1, "shots": 0, "budget": 1, "trials": 1}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} must be {least} or more, not {value}")

    def compile(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, student: Student, *, trainset: Sequence[dspy.Example], valset: Sequence[dspy.Example] | None = None
    ) -> Student:
        """A copy of `student` with each `PromptEnsemble` in it tuned. Its `learned.state.report` holds the scores.

        `trainset` supplies examples, frequencies and known labels, and `valset` is tuned on.
        """
        return compiled_copy(student, PromptEnsemble, lambda program: self._tune(program, trainset, valset or ()))

    def _tune(self, program: PromptEnsemble, trainset: Sequence[dspy.Example], valset: Sequence[dspy.Example]) -> None:
        splits = self._splits(program, trainset, valset)
        hosted = self_hosted(program.sources.lms.values() or [program.list_objects.lm or dspy.settings.lm])
        state = EnsembleState(self_hosted=hosted, recordings=list(program.sources.recordings), links=dict(self.links))
        untuned = self._untuned(program, [(each.relation, each.taught) for each in splits])
        program.learned.state = state.model_copy(update={"policies": untuned})

        tuning = {each.relation.name: each.tuning for each in splits if len(each.tuning) >= _FEWEST_TUNING_ROWS}
        bare = [each.relation.name for each in splits if each.relation.name not in tuning]
        if bare and self.method != "prior":
            _log.warning("too few known facts to tune %s; the majority of the prompts decides", ", ".join(bare))
        found = self._search(program, tuning) if tuning else {}
        policies = {policy.relation.name: policy for policy in (*untuned, *found.pop("policies", ()))}
        if not valset:
            # The rows set aside are training facts too, and are now free to teach.
            for whole in self._untuned(program, [(each.relation, each.train) for each in splits]):
                name = whole.relation.name
                policies[name] = policies[name].model_copy(update={"known": whole.known, "prior": whole.prior})
        program.learned.state = state.model_copy(update=found | {"policies": list(policies.values())})

    def _splits(
        self, program: PromptEnsemble, trainset: Sequence[dspy.Example], valset: Sequence[dspy.Example]
    ) -> list[Split]:
        catalogue = program.catalogue
        train, val = (by_relation(rows, catalogue, skip_unknown=bool(self.relations)) for rows in (trainset, valset))
        usual = [relation.name for relation in catalogue] if program.has_own_relations else [*train, *val]
        if not (names := dict.fromkeys(catalogue[name].name for name in self.relations or usual)):
            raise InputError("there is nothing to optimize: give training facts or name the relations")
        changes = {} if self.elicitation else {"elicitation": ""}
        relations = [catalogue[name].model_copy(update=changes) for name in names]
        return [
            split(relation, train[relation.name], val[relation.name] if valset else None, self.tune_rows, self.seed)
            for relation in relations
        ]

    def _search(self, program: PromptEnsemble, tuning: Mapping[str, Rows]) -> dict:
        from .cross_validation import PolicySearch
        from .studies import Studies

        by_id = self._scores_by_id(program, tuning)
        hearing = Hearing(program, tuning, by_id=by_id)
        if self.method == "prior":
            return {"report": _prior_report({g.name: g.prior_f1 for g in hearing.graded()}, by_id)}
        fresh = hearing.hear(drop_weak=self.method == "default", probing=self.probing)
        announce("Searching the stored answers")
        search = PolicySearch(
            hearing.graded(),
            Studies(self.storage, self.seed),
            paper=self.method == "paper",
            by_id=by_id,
            budget=self.budget,
            trials=self.trials,
            seed=self.seed,
        )
        policies, combiner = search.settle()
        return {"policies": policies, "combiner": combiner, "report": search.report(self.method, combiner, fresh)}

    def _untuned(self, program: PromptEnsemble, facts_of: Sequence[tuple[Relation, Rows]]) -> list[RelationConfig]:
        relations, rows = [relation for relation, _ in facts_of], [row for _, rows in facts_of for row in rows]
        known = defaultdict(list)
        numeric = [relation.name for relation in relations if relation.is_number]
        for row, linked in zip(rows, known_rows(rows, numeric), strict=True):
            known[row.relation].append(linked)
        policies = []
        for relation in relations:
            facts, rng = known[relation.name], random.Random(f"{self.seed} {relation.name}")
            shared = {"known": facts, "prior": best_prior(relation, facts)}
            if self.method == "prior":
                policies.append(RelationConfig(relation=relation, rule="prior", **shared))
                continue
            members = self._members(program, relation)
            examples = choose_examples(facts, self.shots, self.examples, rng)
            policies.append(RelationConfig.majority(relation, members, examples=examples, **shared))
        return policies

    def _members(self, program: PromptEnsemble, relation: Relation) -> list[Member]:
        sources = program.sources
        lm = program.list_objects.lm or dspy.settings.lm
        models = list(sources.lms) or ([] if sources.recordings else [getattr(lm, "model", "")])
        prompts = range(len(relation.prompts[: self.prompts]))
        return [*map(Member, sources.recordings), *(Member(model, prompt) for prompt in prompts for model in models)]

    def _scores_by_id(self, program: PromptEnsemble, tuning: Mapping[str, Rows]) -> bool:
        gold_has_ids = any(any(row.object_ids) for rows in tuning.values() for row in rows)
        if self.match == "id" and not gold_has_ids:
            raise InputError("the tuning rows have no object ids; match by label")
        sources = program.sources
        answers_have_ids = sources.search is not None or any(each.has_ids for each in sources.recordings.values())
        return self.match == "id" if self.match else gold_has_ids and answers_have_ids


def _prior_report(f1: Mapping[str, np.ndarray], by_id: bool) -> SearchReport:
    relations = {
        name: RelationReport(rows=len(rows), f1=rows.mean(), baselines={}, members={}, by_threshold=[], by_cost=[])
        for name, rows in f1.items()
    }
    return SearchReport(
        method="prior",
        match="id" if by_id else "label",
        rows=sum(map(len, f1.values())),
        f1=fmean(report.f1 for report in relations.values()),
        members_per_row=0,
        baselines={},
        relations=relations,
    )
