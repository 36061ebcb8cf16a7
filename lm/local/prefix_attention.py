"""Attention over prompts that share their beginnings.

A `PrefixTreeBatch` holds the keys and values of a few similar prompts as a tree: a token that several of them
begin with is stored and computed once, and a mask shows each prompt only its own path.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

from .decoding import Generation

_SPARE_STEPS = 12


@dataclass(frozen=True)
class Prefix:
    """Tokens with their keys and values, shaped (layer, 2, head, token, dimension)."""

    tokens: list[int]
    states: torch.Tensor


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """How many tokens two sequences begin with in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


class PrefixTreeBatch:
    """Generations that attend to one buffer. `tokens` and `positions` are what the next step must compute."""

    def __init__(self, generations: list[Generation], known: Prefix, heads_per_key: int) -> None:
        self.generations = generations
        self._heads_per_key = heads_per_key
        self.tokens: list[int] = []
        self.positions: list[int] = []
        self.outputs: list[int] = []
        """Where in `tokens` each generation's last token stands."""
        self._owners: list[int] = []
        self._stored = min(shared_length(known.tokens, generations[0].prompt), len(generations[0].prompt) - 1)

        paths, before, path = [], known.tokens, list(range(self._stored))
        for owner, generation in enumerate(generations):
            prompt = generation.prompt
            # The last token is always computed, because its logits are needed.
            shared = min(shared_length(before, prompt), len(prompt) - 1)
            first_slot = self._stored + len(self.tokens)
            path = [*path[:shared], *range(first_slot, first_slot + len(prompt) - shared)]
            self.tokens += prompt[shared:]
            self.positions += range(shared, len(prompt))
            self._owners += [owner] * (len(prompt) - shared)
            self.outputs.append(len(self.tokens) - 1)
            paths.append(path)
            before = prompt

        self._allocate(known.states[:, :, :, : self._stored], len(self.tokens))
        for owner, path in enumerate(paths):
            self._visible[owner, path] = True
        self._prepare_mask()

    @property
    def capacity(self) -> int:
        return self._states.shape[3]

    def first_prompt(self) -> Prefix:
        """A copy of the first prompt's states, for later trees to begin from. Valid after the first step."""
        prompt = self.generations[0].prompt
        return Prefix(prompt, self._states[:, :, :, : len(prompt)].clone())

    def attend(self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float):
        """Store this step's keys and values, and attend. Tensors are shaped (head, token, dimension)."""
        keys, values = self._states[layer, :, :, : self._stored + len(self.tokens)]
        keys[:, self._stored :] = key
        values[:, self._stored :] = value
        # Query heads that share a key head go through as extra tokens, so that no key is copied.
        folded = query.reshape(1, len(keys), -1, query.shape[-1])
        mixed = scaled_dot_product_attention(folded, keys[None], values[None], self._mask, scale=scale)
        return mixed.reshape(query.shape)

    def next_step(self) -> bool:
        """Queue the newest token of each unfinished generation. False if there is none."""
        self._stored += len(self.tokens)
        running = [at for at, generation in enumerate(self.generations) if not generation.done]
        if not running:
            return False
        self.generations = [self.generations[at] for at in running]
        self._visible = self._visible[running]
        if self._stored + len(running) > self.capacity:
            needed = self._visible.any(0).nonzero()[:, 0]
            visible, self._stored = self._visible[:, needed], len(needed)
            self._allocate(self._states.index_select(3, needed.to(self._states.device)), len(running))
            self._visible[:, : self._stored] = visible
        self.tokens = [generation.tokens[-1] for generation in self.generations]
        self.positions = [len(generation.prompt) + len(generation.tokens) - 1 for generation in self.generations]
        self.outputs = self._owners = list(range(len(running)))
        self._visible[:, self._stored : self._stored + len(running)] = torch.eye(len(running), dtype=torch.bool)
        self._prepare_mask()
        return True

    def _allocate(self, states: torch.Tensor, pending: int) -> None:
        layers, _, heads, stored, width = states.shape
        capacity = stored + pending + _SPARE_STEPS * (len(self.generations) + 2)
        self._states = states.new_empty(layers, 2, heads, capacity, width)
        self._states[:, :, :, :stored] = states
        self._visible = torch.zeros(len(self.generations), capacity, dtype=torch.bool)

    def _prepare_mask(self) -> None:
        # Along any path, slots come in the order of their tokens, so order in the buffer is causal order.
        allowed = self._visible[self._owners, : self._stored + len(self.tokens)].tril(self._stored)
        mask = torch.where(allowed, 0.0, -torch.inf).to(self._states)
        self._mask = mask.repeat(self._heads_per_key, 1)


def prefix_tree_attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, _mask: object, **options: Any
) -> tuple[torch.Tensor, None]:
    """An attention function for `transformers` that hands each tree its share of one packed sequence."""
    trees: list[PrefixTreeBatch] = options["trees"]
    sizes = [len(tree.tokens) for tree in trees]
    shares = zip(trees, *(tensor[0].split(sizes, dim=1) for tensor in (query, key, value)), strict=True)
    mixed = [tree.attend(module.layer_idx, q, k, v, options["scaling"]).transpose(0, 1) for tree, q, k, v in shares]
    return torch.cat(mixed)[None], None
