"""Learning in which style a pool's questions are put."""

import itertools
from collections.abc import Iterable

from ...kb.verbalize.descriptions import Things
from ...kb.verbalize.questions import draft
from ...kb.verbalize.styles import Style
from ...metrics.overlap import bleu4
from . import hyperparameters as hp


def best_style(labelled: Iterable[tuple[Things, str]]) -> Style:
    """Each choice goes to the option whose drafts are closest to the labelled questions."""
    sample = list(itertools.islice(labelled, hp.LABELS_FOR_STYLE))
    questions = [question for _, question in sample]

    def closeness(style: Style) -> float:
        score = bleu4([draft(asked, style) for asked, _ in sample], questions)
        return score - hp.TERSE_HANDICAP * (style.owners == "terse")

    best = Style()
    for choice in dict(best.variations()) if sample else ():
        options = [style for name, style in best.variations() if name == choice]
        best = max([best, *options], key=closeness)
    return best
