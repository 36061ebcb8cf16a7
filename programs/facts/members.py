"""Which members a relation has where documents are read."""

from collections.abc import Sequence

from ...data.facts.relations import Relation
from . import hyperparameters as hp
from .state import READER, Member, Reading, RelationConfig


def members_to_tune(relation: Relation, models: Sequence[str], reading: Reading, prompts: int | None) -> list[Member]:
    """Memory, and each way of reading with one passage and with several, for the search to choose among."""
    wordings = range(len(relation.prompts[: prompts or hp.READING_PROMPTS]))
    readers = [READER + name for name in reading.readers] + list(models)
    members = [Member(model, prompt, 1) for prompt in wordings for model in readers]
    members += [Member(model, 0, hp.MOST_PASSAGES) for model in readers]
    return members + [Member(model, 0) for model in models]


def untuned_reading(config: RelationConfig, reading: Reading) -> RelationConfig:
    """The majority of one reader and the prompts that read. Nothing is known of memory, so it has no vote."""
    models = list(dict.fromkeys(member.model for member in config.members if member.is_prompted)) or [""]
    wordings = range(len(config.relation.prompts[: hp.READING_PROMPTS]))
    members = [Member(READER + name, 0, hp.MOST_PASSAGES) for name in reading.readers[:1]]
    members += [Member(model, prompt, hp.MOST_PASSAGES) for prompt in wordings for model in models]
    kept = {
        "examples": config.examples,
        "known": config.known,
        "spellings": config.spellings,
        "reviewed": config.reviewed,
    }
    return RelationConfig.majority(config.relation, members, **kept)
