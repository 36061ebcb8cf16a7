"""Learning how the documents write known objects: "US" for the United States of America."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ...data.documents.passages import Retriever
from ...data.facts.relations import Relation
from ...kb.labels import label_key
from ...kb.short_names import acronyms, short_names
from ...programs.facts.priors import KnownRow
from ...programs.facts.retrieve import retrieve
from . import hyperparameters as hp


def learn_spellings(relation: Relation, rows: Sequence[KnownRow], documents: Retriever) -> dict[str, str]:
    """Known labels by their short forms, where a subject's best passage has the short form in place of the label."""
    labels = {entity.label for row in rows for entity in row.objects} if not relation.is_literal else set()
    taken = set(map(label_key, labels))
    meanings: dict[str, list[str]] = defaultdict(list)
    for label in labels:
        for short in {*short_names(label), *acronyms(label)}:
            meanings[short].append(label)
    possible = {
        short: found[0] for short, found in meanings.items() if len(found) == 1 and label_key(short) not in taken
    }
    shortened = set(possible.values())
    telling = [row for row in rows if any(entity.label in shortened for entity in row.objects)]
    confirmed: Counter[str] = Counter()
    for subject, objects in telling[: hp.MOST_SPELLING_ROWS]:
        for retrieved in retrieve(documents, relation, subject.label)[:1]:
            missing = {entity.label for entity in objects if not retrieved.prose.find(entity.label)}
            confirmed.update(
                short for short in possible if possible[short] in missing and retrieved.prose.mentions(short)
            )
    return {short: possible[short] for short in sorted(confirmed)}
