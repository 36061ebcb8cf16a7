"""Running and showing a comparison of question methods."""

import json
import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

import dspy
import numpy as np

from ....errors import InputError
from ....kb.forms import parse
from ....kb.verbalize.lexicon import Lexicon
from ....lm.batching import answered
from ....metrics import score_questions
from ....metrics.meteor import why_unavailable
from ....metrics.overlap import bleu_counts, bleu_gain
from ....optimizers import StructureClusteredFewShot
from ....optimizers.questions.methods import METHODS, method_name
from ....programs import KQGCoT
from ...console import say, shares, table
from ...session import Session

_MEANS = ("bleu4", "meteor", "rouge_l", "faithful", "names_kept", "tokens", "seconds", "similarity")


@dataclass(frozen=True)
class Result:
    """Means over the seeds. `tokens` and `seconds` are a question's; there is no time where the cache answered."""

    method: str
    k: int | None
    bleu4: float
    meteor: float | None
    rouge_l: float
    faithful: float
    names_kept: float
    tokens: float
    seconds: float | None
    similarity: float | None
    gain: tuple[float, float, float]
    """BLEU-4 over the template's, with a 95% paired bootstrap interval."""
    statuses: dict[str, int]


class Comparison:
    def __init__(
        self,
        pool: list[dspy.Example],
        test: list[dspy.Example] | None,
        limit: int,
        labels: int | None,
        demos: list[dspy.Example] | None,
        with_meteor: bool,
    ) -> None:
        labelled = [row for row in test or pool if row.get("question")]
        self.test = labelled[:limit] if test else random.Random(0).sample(labelled, min(limit, len(labelled) // 4))
        if not self.test:
            raise InputError("there are no labelled rows to score on; pass --test")
        tested = {parse(row.logical_form, row.names).text for row in self.test}
        self._pool = [row for row in pool if parse(row.logical_form, row.names).text not in tested]
        if test and len(self._pool) < len(pool):
            say(f"Left out {len(pool) - len(self._pool)} rows of the pool whose forms are among the test rows")
        if with_meteor and (reason := why_unavailable()):
            say(f"METEOR was skipped: {reason}")
        self._labels, self._demos, self._with_meteor = labels, demos, with_meteor

    def run(self, current: Session, methods: Sequence[str], ks: Sequence[int], seeds: Sequence[int]) -> list[Result]:
        every = [name for name in METHODS if name != "manual-cot" or self._demos]
        names = [
            name
            for name in dict.fromkeys(every if methods == ["all"] else map(method_name, methods))
            if name != "template"
        ]
        # Building these first finds a wrong setting before any call is made.
        optimizers = {("template", None): [StructureClusteredFewShot(method="template")]} | {
            (name, k): [
                StructureClusteredFewShot(k, name, self._labels, self._given(name, k), seed=seed) for seed in seeds
            ]
            for name in names
            for k in ks
        }
        results, template = [], None
        with dspy.context(lm=current.connect([current.one_model()])[current.one_model()]):
            for (name, k), seeded in optimizers.items():
                runs = [self._once(current, optimizer) for optimizer in seeded]
                counts = np.mean([run["counts"] for run in runs], axis=0)
                template = counts if template is None else template
                means = {
                    key: None if any(run[key] is None for run in runs) else fmean(run[key] for run in runs)
                    for key in _MEANS
                }
                statuses = dict(sum((run["statuses"] for run in runs), Counter()))
                results.append(Result(name, k, **means, gain=bleu_gain(counts, template), statuses=statuses))  # pyright: ignore
        return results

    def _given(self, method: str, k: int) -> list[dspy.Example] | None:
        return self._demos[:k] if self._demos and method == "manual-cot" else None

    def _once(self, current: Session, optimizer: StructureClusteredFewShot) -> dict:
        program = optimizer.compile(KQGCoT(), trainset=self._pool)
        current.stage(f"Writing questions: {optimizer.method}, k = {optimizer.k}, seed {optimizer.seed}")
        # One row first, so that loading the model and reading the demonstrations are not timed.
        answered(program.stream(self._pool[:1]))
        before, start = current.meter.used, time.perf_counter()
        predictions = answered(program.stream(self.test))
        seconds, used = time.perf_counter() - start, current.meter.used - before
        questions, rows = [prediction.question for prediction in predictions], len(self.test)
        with_meteor = self._with_meteor and not current.options.dry_run
        lexicons = [Lexicon(prediction.entries) for prediction in predictions]
        return asdict(score_questions(questions, self.test, with_meteor=with_meteor, lexicons=lexicons)) | {
            "tokens": (used.input_tokens + used.output_tokens + used.cached_tokens) / rows,
            "seconds": None if used.cached_tokens > (used.input_tokens + used.output_tokens) / 20 else seconds / rows,
            "similarity": program.learned.state.report.similarity,
            "counts": bleu_counts(questions, [row.question for row in self.test]),
            "statuses": Counter(prediction.status for prediction in predictions),
        }


def show(results: Sequence[Result], setting: str, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"setting": setting, "results": list(map(asdict, results))}))
        return
    print(setting)
    lines = [
        [
            *(r.method, r.k, f"{r.bleu4:.1f}", r.k and "{:+.1f} [{:+.1f}, {:+.1f}]".format(*r.gain)),
            *(r.meteor and f"{r.meteor:.1f}", f"{r.rouge_l:.1f}", f"{r.faithful:.0%}", f"{r.names_kept:.0%}"),
            *(
                f"{r.tokens:.0f}",
                "cached" if r.seconds is None else f"{r.seconds:.3f}",
                r.similarity and f"{r.similarity:.3f}",
            ),
        ]
        for r in results
    ]
    scores = ["BLEU-4", "over template, 95%", "METEOR", "ROUGE-L", "faithful", "names kept"]
    table(["method", "k", *scores, "tokens", "seconds", "similarity"], lines)
    for result in results:
        if result.method == "default":
            print(f"default, k = {result.k}, written by: {shares(result.statuses)}")


def draw(results: Sequence[Result], path: Path) -> None:
    """BLEU-4 and ROUGE-L against k, as in the paper's Figure 3."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (key, title) in zip(
        figure.subplots(1, 2), {"bleu4": "BLEU-4", "rouge_l": "ROUGE-L"}.items(), strict=True
    ):
        axes.axhline(getattr(results[0], key), color="grey", linestyle="--", label="template")
        for method in dict.fromkeys(result.method for result in results[1:]):
            points = sorted((result.k, getattr(result, key)) for result in results if result.method == method)
            axes.plot(*zip(*points, strict=True), marker="o", label=method)
        axes.set(xlabel="demonstrations (k)", ylabel=title, xticks=sorted({result.k or 0 for result in results[1:]}))
    figure.axes[0].legend()
    figure.savefig(path)
