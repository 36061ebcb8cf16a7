"""A compiled program with its models bound, as `predict` runs it here or on a worker."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...lm import default_model
from ...programs import KQGCoT, PromptEnsemble
from ..console import say
from ..inputs import recorded, wikidata_search
from ..options import ModelOptions
from ..session import Session


@dataclass(frozen=True)
class Setup:
    program: Path
    models: ModelOptions
    answers: tuple[Path, ...]
    wikidata: str | None
    wikidata_api: str | None
    n: int
    min_precision: float
    seed: int
    encoding: str

    def options(self, program: KQGCoT | PromptEnsemble) -> dict[str, Any]:
        """What goes with each row."""
        if isinstance(program, KQGCoT):
            if self.min_precision or self.answers or self.wikidata:
                raise InputError(
                    "--min-precision, --answers and --wikidata are for facts, and this program writes questions"
                )
            return {"n": self.n, "seed": self.seed}
        if self.n > 1:
            raise InputError("--n is for questions, and this program predicts facts")
        return {"min_precision": self.min_precision}

    def model_names(self, program: KQGCoT | PromptEnsemble) -> list[str]:
        """The models that the user named, or else those that the program was tuned on."""
        state = program.learned.state
        if self.models.lm:
            return self.models.lm
        if state.self_hosted and not self.models.api_base and (name := state.self_hosted[0]) in state.models:
            raise InputError(f"the program was tuned on {name} at an address of your own; pass --api-base, or --lm")
        return state.models or [default_model()]

    def bind(self, program: KQGCoT | PromptEnsemble, current: Session) -> None:
        lms, tuned_on = current.connect(self.model_names(program)), program.learned.state.models
        if isinstance(program, KQGCoT):
            current.one_model()
            program.set_lm(lm := next(iter(lms.values())))
            if tuned_on and lm.model not in tuned_on:
                say(f"Note: the program was compiled for {tuned_on[0]} and now runs on {lm.model}")
            return
        spare = [lm for name, lm in lms.items() if name not in tuned_on] or list(lms.values())
        unmatched = [name for name in (*tuned_on, "") if name not in lms]
        stand_ins = {name: spare[min(at, len(spare) - 1)] for at, name in enumerate(unmatched)}
        search = (
            None if self.models.dry_run else wikidata_search(self.wikidata, self.wikidata_api, self.models.cache_dir)
        )
        program.bind(lms=lms | stand_ins, answers=self._recordings(program), search=search)

    def _recordings(self, program: PromptEnsemble) -> dict:
        given, wanted = recorded(self.answers, self.encoding), program.learned.state.recordings
        if given and not wanted:
            raise InputError("the program was tuned on a model, not on --answers")
        if given and given.keys().isdisjoint(wanted) and len(given) == len(wanted):
            say("Note: the --answers files have other names than in tuning, so they are taken in the same order")
            return dict(zip(wanted, given.values(), strict=True))
        policies = program.learned.state.policies
        used = {member.model for policy in policies for member in policy.members if member.prompt is None}
        if lacking := [name for name in wanted if name in used and name not in given]:
            raise InputError(f"the program was tuned on recorded answers; pass --answers for {', '.join(lacking)}")
        return given
