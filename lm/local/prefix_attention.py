"""Attention over prompts that share their beginnings.

A `PrefixTreeBatch` holds the keys and values of a few similar prompts as a tree: a token that several of them
begin with is stored and computed once, and a mask shows each prompt only its own path.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import scaled_dot_product_attention

from .decoding import Generation

_SPARE_STEPS = 12

Guess = Callable[[Generation], list[int]]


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
    """Generations that attend to one buffer. `tokens` and `positions` are what the next step must compute.

    Args:
        generations: In the order of their prompts.
        known: States that the first prompt may begin from.
        heads_per_key: How many query heads share a key head.
        guess: Gives the tokens to try after a generation's last.
    """

    def __init__(self, generations: list[Generation], known: Prefix, heads_per_key: int, guess: Guess) -> None:
        self.generations = generations
        self._heads_per_key = heads_per_key
        self.tokens: list[int] = []
        self.positions: list[int] = []
        self.outputs: list[int] = []
        """Where in `tokens` each generation's last token and its guesses stand."""
        self._owners: list[int] = []
        self._guess_slots: list[range] = []
        # A prompt's last token is always computed, because its logits are needed.
        self._stored = shared_length(known.tokens, generations[0].prompt[:-1])

        paths = []
        before = known.tokens
        path = list(range(self._stored))
        for owner, generation in enumerate(generations):
            shared = shared_length(before, generation.prompt[:-1])
            generation.guess = guess(generation)
            path = [*path[:shared], *self._queue(owner, generation.prompt[shared:], shared)]
            paths.append(path)
            before = generation.prompt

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

    def attend(self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
        """Store this step's keys and values, and attend. Tensors are shaped (head, token, dimension)."""
        keys, values = self._states[layer, :, :, : self._stored + len(self.tokens)]
        keys[:, self._stored :] = key
        values[:, self._stored :] = value
        # Query heads that share a key head go through as extra tokens, so that no key is copied.
        folded = query.reshape(1, len(keys), -1, query.shape[-1])
        return scaled_dot_product_attention(folded, keys[None], values[None], self._mask).reshape(query.shape)

    def next_step(self, guess: Guess) -> None:
        """Queue the newest token of each unfinished generation, of which there must be one."""
        self._stored += len(self.tokens)
        self._hide_wrong_guesses()
        running = [at for at, generation in enumerate(self.generations) if not generation.done]
        self.generations = [self.generations[at] for at in running]
        self._visible = self._visible[running]
        for generation in self.generations:
            generation.guess = guess(generation)
        self._make_room(sum(len(generation.guess) + 1 for generation in self.generations))
        for queued in (self.tokens, self.positions, self.outputs, self._owners, self._guess_slots):
            queued.clear()
        for owner, generation in enumerate(self.generations):
            slots = self._queue(owner, generation.tokens[-1:], generation.length - 1)
            self._visible[owner, slots.start : slots.stop] = True
        self._prepare_mask()

    def _queue(self, owner: int, known: list[int], position: int) -> range:
        """Add a generation's tokens and its guess to the step. Returns their slots."""
        guessed = self.generations[owner].guess
        tokens = known + guessed
        start = len(self.tokens)
        self.tokens += tokens
        self.positions += range(position, position + len(tokens))
        self._owners += [owner] * len(tokens)
        self.outputs += range(start + len(known) - 1, len(self.tokens))
        slots = range(self._stored + start, self._stored + len(self.tokens))
        self._guess_slots.append(slots[len(known) :])
        return slots

    def _hide_wrong_guesses(self) -> None:
        for owner, (generation, slots) in enumerate(zip(self.generations, self._guess_slots, strict=True)):
            self._visible[owner, slots.start + generation.guessed_right : slots.stop] = False

    def _make_room(self, pending: int) -> None:
        """If the buffer is full, move what is still needed to a new one."""
        if self._stored + pending <= self.capacity:
            return
        needed = self._visible.any(0).nonzero()[:, 0]
        visible = self._visible[:, needed]
        self._stored = len(needed)
        self._allocate(self._states.index_select(3, needed.to(self._states.device)), pending)
        self._visible[:, : self._stored] = visible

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


def attend_in_trees(trees: Sequence[PrefixTreeBatch], layer: int, *heads: torch.Tensor) -> torch.Tensor:
    """Hands each tree its share of the packed queries, keys and values."""
    sizes = [len(tree.tokens) for tree in trees]
    shares = zip(trees, *(tensor.split(sizes, dim=1) for tensor in heads), strict=True)
    return torch.cat([tree.attend(layer, *share) for tree, *share in shares], dim=1)
