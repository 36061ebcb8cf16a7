"""The teleprompter for `PromptEnsemble`."""

import logging
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import dspy
from dspy.teleprompt.teleprompt import Teleprompter

from ...data.facts.ids import plain_id
from ...data.facts.relations import Relation
from ...errors import InputError, unknown
from ...lm.reader import DEFAULT_READERS
from ...metrics.facts import Match, is_linked
from ...programs.facts.members import members_to_tune, untuned_reading
from ...programs.facts.program import PromptEnsemble
from ...programs.facts.state import EnsembleState, Member, Reading, RelationConfig
from ...programs.learned import self_hosted
from ...programs.predictors import dropped_parameters
from ..nesting import compiled_copy
from ..progress import announce
from . import hyperparameters as hp
from .demos import ExampleChoice, best_prior, choose_examples, teachable
from .known import known_rows
from .review import judged_rows, reviewed_row, with_review
from .spellings import learn_spellings
from .splits import Rows, Split, by_relation, split

_log = logging.getLogger("kbprompt")
METHODS = ("default", "paper", "prior")


@dataclass(frozen=True, kw_only=True)
class EnsembleSearch(Teleprompter):
    """Asks each member once per tuning row, then searches the stored answers for each relation's configuration.

    Args:
        method: `default`; `paper` for subsets of four or more with thresholds and probing; `prior` for no model.
        relations: The relations to keep. By default those in the data, or all that the student was given.
        prompts: How many of each relation's prompts to try.
        tune_rows: The most tuning rows a relation. Without a `valset`, by default half the training rows, or with
            documents all but ten, up to 100.
        shots: Examples in each prompt.
        examples: How they are chosen.
        probing: Whether probes and gates are tried. Each is kept only where it helps.
        elicitation: Whether subjects are introduced, as in "the band Queen".
        budget: The most members that a row may ask.
        match: What counts as right. By default ids, if both the answers and the gold have them.
        links: The user's own ids by label, which go before any other.
        prune: Whether the default method stops asking members that fall behind.
        trials: How many choices the sampler proposes for a relation. With 0, only the warm start is tried.
        storage: A file that keeps the Optuna studies, so that a later run resumes them.
        readers: With documents, the extractive readers that join the members, each by its hub id or folder.
        unsupported: With documents, whether a fact that no passage supports may be stated.
        review: Judged predictions, as `read_review` returns them. They are tuned on, and the verdicts are kept.
        seed: Seeds every random choice.
    """

    method: Literal["default", "paper", "prior"] = "default"
    relations: Sequence[str] | None = None
    prompts: int | None = None
    tune_rows: int | None = None
    shots: int = 10
    examples: ExampleChoice = "covering"
    probing: bool = True
    elicitation: bool = True
    budget: int | None = None
    match: Match | None = None
    links: Mapping[str, str] = field(default_factory=dict)
    prune: bool = True
    trials: int | None = None
    storage: str | Path | None = None
    readers: Sequence[str] = DEFAULT_READERS
    unsupported: bool = False
    review: Sequence[dspy.Example] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)
        for name, least in {"prompts": 1, "tune_rows": 1, "shots": 0, "budget": 1, "trials": 0}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} must be {least} or more, not {value}")

    def compile[Student: dspy.Module](  # pyright: ignore[reportIncompatibleMethodOverride]
        self, student: Student, *, trainset: Sequence[dspy.Example], valset: Sequence[dspy.Example] | None = None
    ) -> Student:
        """A copy of `student` with each `PromptEnsemble` in it tuned. Its `learned.state.report` holds the scores.

        `trainset` supplies examples, frequencies and known labels, and `valset` is tuned on. Afterwards the program
        knows the facts of both.
        """
        return compiled_copy(student, PromptEnsemble, lambda program: self._tune(program, trainset, valset or ()))

    def _tune(self, program: PromptEnsemble, trainset: Sequence[dspy.Example], valset: Sequence[dspy.Example]) -> None:
        splits = self._splits(program, trainset, valset)
        lms = list(filter(None, program.sources.lms.values() or [program.list_objects.lm or dspy.settings.lm]))
        hosted = self_hosted(lms)
        links = {label: plain_id(id) for label, id in self.links.items()}
        reading = self._reading(program)
        recordings = list(program.sources.recordings)
        state = EnsembleState(self_hosted=hosted, recordings=recordings, links=links, reading=reading)
        untuned = self._untuned(program, [(each.relation, each.taught) for each in splits])
        program.learned.state = state.model_copy(update={"configs": untuned})

        tuning = {each.relation.name: each.tuning for each in splits if len(each.tuning) >= hp.FEWEST_TUNING_ROWS}
        bare = [each.relation.name for each in splits if each.relation.name not in tuning]
        if bare and self.method != "prior":
            _log.warning("too few known facts to tune %s; the majority of the prompts decides", ", ".join(bare))
        found = self._search(program, tuning) if tuning else {}
        by_majority = [untuned_reading(config, reading) for config in untuned] if reading else untuned
        within_budget = map(self._within_budget, by_majority)
        configs = {config.relation.name: config for config in (*within_budget, *found.pop("configs", ()))}
        # The tuning rows are known facts too, and are now free to teach.
        wholes = self._untuned(program, [(each.relation, each.known) for each in splits])
        for each, whole in zip(splits, wholes, strict=True):
            learned = {"known": whole.known, "prior": whole.prior, "spellings": whole.spellings}
            learned["reviewed"] = list(map(reviewed_row, each.reviewed))
            configs[each.relation.name] = configs[each.relation.name].model_copy(update=learned)
        dropped = {lm.model: sorted(lost) for lm in lms if (lost := dropped_parameters(lm))}
        program.learned.state = state.model_copy(update=found | {"configs": list(configs.values()), "dropped": dropped})

    def _reading(self, program: PromptEnsemble) -> Reading | None:
        if program.sources.documents is None:
            return None
        if self.method == "prior":
            raise InputError("the method prior reads no documents")
        return Reading(readers=list(self.readers), unsupported=self.unsupported)

    def _splits(
        self, program: PromptEnsemble, trainset: Sequence[dspy.Example], valset: Sequence[dspy.Example]
    ) -> list[Split]:
        catalogue = program.catalogue
        train, val = (by_relation(rows, catalogue, skip_unknown=bool(self.relations)) for rows in (trainset, valset))
        review = judged_rows(self.review, catalogue, skip_unknown=bool(self.relations))
        usual = [relation.name for relation in catalogue] if program.has_own_relations else [*train, *val, *review]
        if not (names := dict.fromkeys(catalogue[name].name for name in self.relations or usual)):
            raise InputError("there is nothing to optimize: give training facts or name the relations")
        changes = {} if self.elicitation else {"elicitation": ""}
        relations = [catalogue[name].model_copy(update=changes) for name in names]
        # Reading needs no examples, so nearly all rows are free to be tuned on.
        reads = program.sources.documents is not None and not valset
        tune_rows = self.tune_rows or (hp.USUAL_TUNING_ROWS if reads else None)
        splits = (
            split(relation, train[relation.name], val[relation.name] if valset else None, tune_rows, self.seed)
            for relation in relations
        )
        return [with_review(each, review[each.relation.name], self.seed) for each in splits]

    def _search(self, program: PromptEnsemble, tuning: Mapping[str, Rows]) -> dict[str, Any]:
        """The fields of the state that the tuning rows decide."""
        # Optuna, SciPy and scikit-learn are slow to import.
        from .choosers import DefaultChooser, VoteChooser
        from .collect import TuningRows, collect, mentioned
        from .report import prior_report, search_report
        from .studies import Studies, quiet_optuna
        from .tuning import tune

        by_id = self._scores_by_id(program, tuning)
        match = "id" if by_id else "label"
        collected = mentioned([TuningRows(program, name, rows, by_id=by_id) for name, rows in tuning.items()])
        if self.method == "prior":
            return {"report": prior_report(match, collected)}
        reads = program.sources.documents is not None
        is_paper = self.method == "paper"
        chooser, fewest = (VoteChooser, hp.PAPER_FEWEST_MEMBERS) if is_paper else (DefaultChooser, 1)
        with quiet_optuna():
            collect(collected, prune=self.prune and not is_paper, probing=self.probing and not reads)
            announce("Searching the stored answers")
            studies = Studies(hp.TRIALS[self.method] if self.trials is None else self.trials, self.storage, self.seed)
            choosers = [chooser(rows.labelled(rows.survivors), studies, fewest, self.budget) for rows in collected]
            tuned = tune(choosers, by_id=by_id, seed=self.seed)
            report = search_report(self.method, match, tuned, collected)
        return {"configs": tuned.configs(), "combiner": tuned.combiner, "report": report}

    def _untuned(self, program: PromptEnsemble, facts_of: Sequence[tuple[Relation, Rows]]) -> list[RelationConfig]:
        relations, rows = [relation for relation, _ in facts_of], [row for _, rows in facts_of for row in rows]
        known = defaultdict(list)
        literal = [relation.name for relation in relations if relation.is_literal]
        for row, linked in zip(rows, known_rows(rows, literal), strict=True):
            known[row.relation].append(linked)
        configs = []
        for relation in relations:
            facts, rng = known[relation.name], random.Random(f"{self.seed} {relation.name}")
            shared: dict[str, Any] = {"known": facts, "prior": best_prior(relation, facts)}
            if program.sources.documents:
                shared["spellings"] = learn_spellings(relation, facts, program.sources.documents)
            if self.method == "prior":
                configs.append(RelationConfig(relation=relation, rule="prior", **shared))
                continue
            members = self._members(program, relation)
            examples = choose_examples(teachable(relation, facts), self.shots, self.examples, rng)
            configs.append(RelationConfig.majority(relation, members, examples=examples, **shared))
        return configs

    def _within_budget(self, untuned: RelationConfig) -> RelationConfig:
        members = untuned.members[: self.budget]
        return untuned.model_copy(update={"members": members, "threshold": len(members) // 2 + 1})

    def _members(self, program: PromptEnsemble, relation: Relation) -> list[Member]:
        sources = program.sources
        lm = program.list_objects.lm or dspy.settings.lm
        models = list(sources.lms) or ([] if sources.recordings else [getattr(lm, "model", "")])
        if reading := self._reading(program):
            return [*map(Member, sources.recordings), *members_to_tune(relation, models, reading, self.prompts)]
        prompts = range(len(relation.prompts[: self.prompts]))
        return [*map(Member, sources.recordings), *(Member(model, prompt) for prompt in prompts for model in models)]

    def _scores_by_id(self, program: PromptEnsemble, tuning: Mapping[str, Rows]) -> bool:
        named = [row for name, rows in tuning.items() if not program.catalogue[name].is_literal for row in rows]
        gold_has_ids = any(any(row.object_ids) for rows in tuning.values() for row in rows) and all(
            map(is_linked, named)
        )
        if self.match == "id" and not gold_has_ids:
            raise InputError("some objects of the tuning rows have no id; match by label")
        sources = program.sources
        answers_have_ids = sources.search is not None or any(each.has_ids for each in sources.recordings.values())
        return self.match == "id" if self.match else gold_has_ids and answers_have_ids
