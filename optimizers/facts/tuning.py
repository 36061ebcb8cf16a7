"""From the stored answers to each relation's configuration, the combiner, and an honest account of both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from ...programs.facts.combiner import Combiner
from ...programs.facts.precision import PrecisionProof
from ...programs.facts.state import RelationConfig
from .calibration import calibrated, levels
from .choices import Choice, Outcome
from .choosers import VoteChooser
from .combiner_fit import CombinerFitter
from .cross_validation import CrossValidation


@dataclass(frozen=True)
class TunedRelation:
    chooser: VoteChooser
    choice: Choice
    """Made on all the tuning rows."""
    held_out: Outcome
    """What the same search did on rows that it had not seen."""

    def config(self, proof: PrecisionProof) -> RelationConfig:
        labelled = self.chooser.labelled
        strengths = labelled.member_f1.mean(0)
        # The cheapest and strongest are asked first, so that asking can stop early.
        everyone = labelled.config.members
        members = [
            everyone[at] for at in sorted(self.choice.members, key=lambda at: (everyone[at].cost, -strengths[at]))
        ]
        return labelled.config.model_copy(
            update=self.choice._asdict() | {"members": members, "tuned": True, "proof": proof}
        )

    def stated_facts(self, first_row: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities of the facts that were stated on held-out rows, and whether each was right."""
        labelled = self.chooser.labelled
        stated = self.held_out.chosen & labelled.judged & (labelled.matrix.row_of >= first_row)
        return self.held_out.probabilities[stated], labelled.right[stated]


@dataclass(frozen=True)
class Tuning:
    relations: list[TunedRelation]
    combiner: Combiner
    validation: CrossValidation

    def configs(self) -> list[RelationConfig]:
        facts = [self._backed_facts(relation) for relation in self.relations]
        pooled = levels(*map(np.concatenate, zip(*facts, strict=True)))
        return [
            relation.config(PrecisionProof(pooled=pooled, own=levels(*own)))
            for relation, own in zip(self.relations, facts, strict=True)
        ]

    def _backed_facts(self, relation: TunedRelation) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of each held-out fact that is no guess: its confidence, whether it was right, and a key for its row."""
        labelled = relation.chooser.labelled
        stated = relation.held_out.chosen & relation.held_out.backed & labelled.judged
        rows = np.array([f"{labelled.name} {row}" for row in labelled.matrix.row_of[stated]], dtype=str)
        return self.combiner.confidence(relation.held_out.probabilities[stated]), labelled.right[stated], rows


# The products are small, and NumPy's idle threads would spin against SciPy's.
@threadpool_limits.wrap(limits=1, user_api="blas")
def tune(choosers: Sequence[VoteChooser], *, by_id: bool, seed: int) -> Tuning:
    relations = [chooser.labelled for chooser in choosers]
    fitter = CombinerFitter(relations, by_id=by_id, seed=seed)
    validation = CrossValidation(relations, fitter, seed)
    all_rows = {labelled.name: np.ones(len(labelled.gold), dtype=bool) for labelled in relations}
    combiner = fitter.fit(all_rows)
    tuned = [
        TunedRelation(
            chooser,
            choice=chooser.choose(all_rows[chooser.labelled.name], validation),
            held_out=validation.held_out(chooser.labelled, partial(chooser.choose, validation=validation)),
        )
        for chooser in choosers
    ]
    probabilities, right = np.concatenate([relation.stated_facts() for relation in tuned], axis=1)
    return Tuning(tuned, calibrated(combiner, probabilities, right), validation)
