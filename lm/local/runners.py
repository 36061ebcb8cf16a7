"""The two ways to run an embedded model: over prefix trees for Llama-style models, and `generate` for the rest."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from transformers import LogitsProcessorList

from .decoding import Decoder, Generation
from .devices import free_bytes
from .guessing import guess
from .prefix_attention import Prefix, PrefixTreeBatch, attend_in_trees, shared_length
from .transformer import Transformer

_TREE_GENERATIONS = 32
_TREE_TOKENS = 400
_RUNNING_GENERATIONS = 160
_CPU_STATE_BYTES = 640 * 2**20
_CHEAP_TOKENS = 32
"""Up to this many, a step's time goes into reading the weights, so a wrong guess costs next to nothing."""
_GENERATE_BATCH = 8


class PrefixTreeRunner:
    """Continuous batching: each step starts at most one tree, and extends every running generation."""

    def __init__(self, model: Transformer, decoder: Decoder) -> None:
        self._model = model
        self._decoder = decoder
        shape = (model.layers, 2, model.key_heads, 0, model.head_width)
        self._nothing = Prefix([], torch.empty(shape, dtype=model.dtype, device=model.device))
        self._prefixes: deque[Prefix] = deque()
        token_bytes = model.layers * 2 * model.key_heads * model.head_width * model.dtype.itemsize
        room = free_bytes(model.device) // 3 if model.device.type == "cuda" else _CPU_STATE_BYTES
        self._token_budget = max(room // token_bytes, 4096)

    def run(self, generations: list[Generation]) -> None:
        waiting = deque(_similar_groups(generations))
        unfinished = len(generations)
        trees: list[PrefixTreeBatch] = []
        while unfinished:
            guess_within_room = partial(guess, room=_CHEAP_TOKENS // unfinished - 1)
            for tree in trees:
                tree.next_step(guess_within_room)
            # One new tree a step, so that the next can begin from this one's prefix.
            is_opening = bool(waiting) and self._has_room(trees)
            if is_opening:
                group = waiting.popleft()
                known = self._closest_prefix(group[0].prompt)
                trees.append(
                    PrefixTreeBatch(group, known, self._model.heads // self._model.key_heads, guess_within_room)
                )
            self._step(trees)
            if is_opening:
                self._remember(trees[-1].first_prompt())
            unfinished -= sum(generation.done for tree in trees for generation in tree.generations)
            trees = [tree for tree in trees if not all(generation.done for generation in tree.generations)]

    def _has_room(self, trees: list[PrefixTreeBatch]) -> bool:
        running = sum(len(tree.generations) for tree in trees)
        return running < _RUNNING_GENERATIONS and sum(tree.capacity for tree in trees) < self._token_budget

    def _step(self, trees: list[PrefixTreeBatch]) -> None:
        tokens: list[int] = []
        positions: list[int] = []
        outputs: list[int] = []
        for tree in trees:
            outputs += [len(tokens) + at for at in tree.outputs]
            tokens += tree.tokens
            positions += tree.positions
        logits = self._model.logits(tokens, positions, outputs, partial(attend_in_trees, trees))
        self._decoder.advance([generation for tree in trees for generation in tree.generations], logits)

    def _closest_prefix(self, prompt: list[int]) -> Prefix:
        return max(self._prefixes, key=lambda known: shared_length(known.tokens, prompt), default=self._nothing)

    def _remember(self, prefix: Prefix) -> None:
        """Keep a prefix in place of those that it nearly covers, and within half the budget."""
        distinct = (p for p in self._prefixes if shared_length(p.tokens, prefix.tokens) < 0.8 * len(p.tokens))
        self._prefixes = deque([*distinct, prefix])
        while len(self._prefixes) > 1 and sum(len(p.tokens) for p in self._prefixes) > self._token_budget // 2:
            self._prefixes.popleft()


def _similar_groups(generations: list[Generation]) -> Iterator[list[Generation]]:
    """Runs of prompts in sorted order, short enough that attending over all their tokens stays cheap."""
    group: list[Generation] = []
    own_tokens = 0
    for generation in sorted(generations, key=lambda generation: generation.prompt):
        if group:
            shared = shared_length(group[-1].prompt, generation.prompt)
            own_tokens += len(generation.prompt) - shared + len(generation.predicted)
            if len(group) == _TREE_GENERATIONS or own_tokens > max(_TREE_TOKENS, shared // 2):
                yield group
                group, own_tokens = [], 0
        group.append(generation)
    if group:
        yield group


class GenerateRunner:
    """Padded batches through the model's own `generate`, steered by the same decoder."""

    def __init__(self, model: Any, decoder: Decoder) -> None:
        self._model, self._decoder = model, decoder
        self._end = min(decoder.end_tokens)

    def run(self, generations: list[Generation]) -> None:
        ordered = sorted(generations, key=lambda generation: (generation.job.max_tokens, len(generation.prompt)))
        for start in range(0, len(ordered), _GENERATE_BATCH):
            self._generate(ordered[start : start + _GENERATE_BATCH])

    def _generate(self, batch: list[Generation]) -> None:
        def steer(_ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            running = [at for at, generation in enumerate(batch) if not generation.done]
            self._decoder.advance([batch[at] for at in running], logits[running])
            chosen = [self._end if generation.done else generation.tokens[-1] for generation in batch]
            forced = torch.full_like(logits, -torch.inf)
            forced[range(len(batch)), chosen] = 0
            return forced

        width, device = max(len(generation.prompt) for generation in batch), self._model.device
        prompts = [(width - len(generation.prompt), generation.prompt) for generation in batch]
        self._model.generate(
            torch.tensor([[self._end] * gap + prompt for gap, prompt in prompts], device=device),
            attention_mask=torch.tensor([[0] * gap + [1] * len(prompt) for gap, prompt in prompts], device=device),
            max_new_tokens=max(generation.job.max_tokens for generation in batch),
            do_sample=False,
            eos_token_id=self._end,
            pad_token_id=self._end,
            logits_processor=LogitsProcessorList([steer]),
        )
