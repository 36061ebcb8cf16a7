"""Laying several rows out side by side, with their common beginnings computed once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch

from ..local.prefix_attention import shared_length

PACK_TOKENS = 512
"""Attention costs the square of a pack's length, and matrix products gain little beyond this."""
PACK_MULTIPLE = 16
"""oneDNN compiles and keeps a kernel for each shape, so lengths are rounded up to few distinct ones."""
NO_TARGET = -100
"""The target of a slot that is only padding."""


class TokenRow(NamedTuple):
    prompt: list[int]
    completion: list[int]

    @property
    def context(self) -> list[int]:
        """The tokens that predict nothing to be learnt."""
        return self.prompt[:-1]

    @property
    def reply(self) -> list[int]:
        """The tokens that predict the completion, one for one."""
        return self.prompt[-1:] + self.completion[:-1]


@dataclass
class Segment:
    """The tokens of one forward pass, each in a slot."""

    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)
    """Each row's slots."""

    def add(self, shared_slots: list[int], tokens: list[int], first_position: int) -> None:
        own_slots = range(len(self.tokens), len(self.tokens) + len(tokens))
        self.paths.append([*shared_slots, *own_slots])
        self.tokens += tokens
        self.positions += range(first_position, first_position + len(tokens))

    def pad(self) -> None:
        filler = [0] * (-len(self.tokens) % PACK_MULTIPLE)
        self.tokens += filler
        self.positions += filler

    def visible(self) -> torch.Tensor:
        """Which of these slots each of them attends to. Padding attends only to itself."""
        visible = torch.eye(len(self.tokens), dtype=torch.bool)
        for path in self.paths:
            slots = torch.tensor(path, dtype=torch.long)
            visible[slots[:, None], slots] = True
        # Along any path, slots come in the order of their tokens.
        return visible.tril()


class Pack:
    """Some rows' contexts as a prefix tree, and their replies one after another."""

    def __init__(self) -> None:
        self.contexts = Segment()
        self.replies = Segment()
        self.targets: list[int] = []
        self._last_context: list[int] = []

    def has_room_for(self, row: TokenRow) -> bool:
        shared = shared_length(self._last_context, row.context)
        added = len(row.context) - shared + len(row.reply)
        length = len(self.contexts.tokens) + len(self.replies.tokens) + added
        # The common beginning does not count, since a new pack would only compute it again.
        return not self.targets or length - shared <= PACK_TOKENS

    def add(self, row: TokenRow) -> None:
        shared = shared_length(self._last_context, row.context)
        shared_slots = self.contexts.paths[-1][:shared] if shared else []
        self.contexts.add(shared_slots, row.context[shared:], shared)
        self.replies.add([], row.reply, len(row.context))
        self.targets += row.completion
        self._last_context = row.context

    def pad(self) -> None:
        self.contexts.pad()
        self.replies.pad()
        self.targets += [NO_TARGET] * (len(self.replies.tokens) - len(self.targets))

    def visible_to_replies(self) -> torch.Tensor:
        """Which slots each slot of the replies attends to: the contexts' first, and then the replies' own."""
        visible = torch.zeros(len(self.replies.tokens), len(self.contexts.tokens), dtype=torch.bool)
        for reply, context in zip(self.replies.paths, self.contexts.paths, strict=True):
            visible[reply[0] : reply[-1] + 1, context] = True
        return torch.cat([visible, self.replies.visible()], dim=1)


def shared_packs(rows: Sequence[TokenRow]) -> Iterator[Pack]:
    """For models whose attention a tree's mask can express."""
    pack = Pack()
    # In sorted order, a row has most in common with the one before it.
    for row in sorted(rows):
        if not pack.has_room_for(row):
            pack.pad()
            yield pack
            pack = Pack()
        pack.add(row)
    pack.pad()
    yield pack


def single_packs(rows: Sequence[TokenRow]) -> Iterator[Pack]:
    """For any model: one row at a time, which needs no mask."""
    for row in rows:
        pack = Pack()
        pack.add(row)
        yield pack
