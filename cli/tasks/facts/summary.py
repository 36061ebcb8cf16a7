"""What `optimize` tells the user afterwards."""

from ....programs.facts.state import EnsembleState
from ...console import table


def show_tuned(state: EnsembleState, members: str, is_demo: bool) -> None:
    if not (report := state.report):
        print("No score: there were no known facts to tune on.")
        return
    rows = f"{report.rows} {'model-labelled starter rows' if is_demo else 'rows'}"
    members = "no model" if report.method == "prior" else members
    print(f"\nF1 by {report.match}, cross-validated on {rows}, with {members}:")
    lines = []
    for config in state.configs:
        if scores := report.relations.get(config.relation.name):
            rule = {"vote": f"vote of {config.threshold}"}.get(config.rule, config.rule)
            f1 = [f"{value:.3f}" for value in (scores.f1, *scores.baselines.values())]
            lines.append([config.relation.name, *f1, rule, len(config.members), config.probing])
    means = [f"{value:.3f}" for value in (report.f1, *report.baselines.values())]
    lines.append(["mean", *means, "", report.members_per_row, ""])
    table(["relation", "F1", *report.baselines, "rule", "members", "probing"], lines)
    if report.answers_asked < report.answers_possible:
        saved = 1 - report.answers_asked / report.answers_possible
        print(f"Pruning saved {saved:.0%} of the {report.answers_possible:,} answers that asking every member takes.")
    for model, lost in state.dropped.items():
        print(f"{model} was tuned without {', '.join(lost)}.")
