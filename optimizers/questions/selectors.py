"""Ways to pick demonstrations from a pool of forms. None of them sees a question."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...kb.forms.ast import Form
from ...lm.encoder import encode
from ...programs.questions.state import MapPoint
from . import hyperparameters as hp

Uncertainty = Callable[[Sequence[Form]], list[float]]


@dataclass(frozen=True)
class Pool:
    forms: Sequence[Form]
    k: int
    rng: random.Random
    uncertainty: Uncertainty

    def distinct(self, most: int) -> list[int]:
        """The positions of up to `most` different forms, in random order."""
        chosen: dict[str, int] = {}
        for at in self.rng.sample(range(len(self.forms)), len(self.forms)):
            chosen.setdefault(self.forms[at].text, at)
            if len(chosen) == most:
                break
        return list(chosen.values())


@dataclass(frozen=True)
class Selection:
    positions: list[int]
    clusters: Sequence[MapPoint] = ()


def at_random(pool: Pool) -> Selection:
    return Selection(pool.distinct(pool.k))


def by_uncertainty(pool: Pool) -> Selection:
    """Active-CoT: of some random forms, those on which the model's samples disagree most."""
    candidates = pool.distinct(hp.CANDIDATES_PER_PLACE * pool.k)
    doubt = dict(zip(candidates, pool.uncertainty([pool.forms[at] for at in candidates]), strict=True))
    doubtful = set(sorted(candidates, key=lambda at: -doubt[at])[: pool.k])
    return Selection([at for at in candidates if at in doubtful])


def by_text(pool: Pool) -> Selection:
    """Auto-CoT: cluster the whole forms, and take the one nearest to each centre."""
    candidates = pool.distinct(hp.FORMS_TO_CLUSTER)
    vectors = encode([pool.forms[at].text for at in candidates])
    labels = _clusters(vectors, pool.k, pool.rng)
    groups = [np.flatnonzero(labels == cluster) for cluster in np.unique(labels)]
    return Selection([candidates[group[(vectors[group] @ vectors[group].mean(0)).argmax()]] for group in groups])


def by_structure(pool: Pool) -> Selection:
    """KQG-CoT: cluster the structures, take one from each cluster, and from each of those the least similar form."""
    members: dict[str, list[int]] = defaultdict(list)
    for at, form in enumerate(pool.forms):
        members[form.structure].append(at)
    structures = sorted(members)
    vectors = encode(structures)
    labels = _clusters(vectors, pool.k, pool.rng)
    picked = []
    for cluster in np.unique(labels):
        inside = [structures[at] for at in np.flatnonzero(labels == cluster)]
        # Drawing through the forms favours the structures that the program will meet.
        picked += pool.rng.choices(inside, [len(members[structure]) for structure in inside])
    groups = []
    for structure in picked:
        sample = pool.rng.sample(members[structure], min(len(members[structure]), hp.FORMS_PER_STRUCTURE))
        groups.append({pool.forms[at].text: at for at in sample})
    chosen: dict[str, int] = {}
    # With fewer structures than k, the structures take turns.
    while len(chosen) < pool.k and any(groups):
        for group in filter(None, groups[:]):
            if len(chosen) < pool.k:
                texts = list(group)
                text = texts[(encode(texts) @ encode(list(chosen)).T).mean(1).argmin()] if chosen else texts[0]
                chosen[text] = group.pop(text)
    return Selection(list(chosen.values()), _map(structures, vectors, labels, members))


def mean_similarity(forms: Sequence[Form]) -> float | None:
    """The mean cosine similarity over all pairs, as in the paper's Table 8."""
    if len(forms) < 2:
        return None
    vectors = encode([form.text for form in forms])
    return round(float((vectors @ vectors.T)[np.triu_indices(len(forms), 1)].mean()), 3)


def _clusters(vectors: np.ndarray, k: int, rng: random.Random) -> np.ndarray:
    from sklearn.cluster import KMeans

    # Different texts can have one vector, since the encoder ignores case and cuts long texts.
    distinct = len(np.unique(vectors.round(5), axis=0))
    return KMeans(min(k, distinct), n_init=4, random_state=rng.getrandbits(32)).fit_predict(vectors)  # pyright: ignore


def _map(
    structures: list[str], vectors: np.ndarray, labels: np.ndarray, members: dict[str, list[int]]
) -> list[MapPoint]:
    from sklearn.decomposition import PCA

    plane = [[0.0, 0.0]] * len(structures)
    if len(np.unique(vectors, axis=0)) > 1:
        plane = PCA(2, random_state=0).fit_transform(vectors).astype(float).round(3).tolist()
    points = [
        MapPoint(structure, x, y, int(label), len(members[structure]))
        for structure, (x, y), label in zip(structures, plane, labels, strict=True)
    ]
    return sorted(points, key=lambda point: -point.forms)[: hp.MAPPED_STRUCTURES]
