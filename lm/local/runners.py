"""The two ways to run an embedded model: over prefix trees for Llama-style models, and `generate` for the rest."""

import platform
from collections import deque
from collections.abc import Iterator
from typing import Any

import torch
from transformers import AttentionInterface, LogitsProcessorList

from .decoding import Decoder, Generation
from .prefix_attention import Prefix, PrefixTreeBatch, prefix_tree_attention, shared_length

_PREFIX_TREE_MODELS = {"llama", "mistral", "qwen2", "qwen3"}
_TREE_GENERATIONS = 32
_TREE_TOKENS = 400
_RUNNING_GENERATIONS = 160
_CPU_STATE_BYTES = 640 * 2**20
_GENERATE_BATCH = 8

AttentionInterface.register("kbprompt_prefix_tree", prefix_tree_attention)


def fits_prefix_trees(config: Any) -> bool:
    """Whether every layer is plain causal attention, which is all that a tree's mask expresses."""
    return config.model_type in _PREFIX_TREE_MODELS and not getattr(config, "sliding_window", None)


class PrefixTreeRunner:
    """Continuous batching: each step starts at most one tree, and extends every running generation by a token."""

    def __init__(self, model: Any, decoder: Decoder) -> None:
        config = model.config
        model.set_attn_implementation("kbprompt_prefix_tree")
        self._model, self._decoder, self._device = model, decoder, model.device
        self._heads_per_key = config.num_attention_heads // config.num_key_value_heads
        width = model.model.layers[0].self_attn.head_dim
        shape = (config.num_hidden_layers, 2, config.num_key_value_heads, 0, width)
        self._nothing = Prefix([], torch.empty(shape, dtype=model.dtype, device=model.device))
        self._prefixes: deque[Prefix] = deque()
        token_bytes = shape[0] * 2 * shape[2] * width * model.dtype.itemsize
        room = torch.cuda.mem_get_info()[0] // 3 if model.device.type == "cuda" else _CPU_STATE_BYTES
        self._token_budget = max(room // token_bytes, 4096)
        if model.device.type == "cpu" and platform.machine() in ("x86_64", "AMD64"):
            _pack_linear_layers(model)

    def run(self, generations: list[Generation]) -> None:
        waiting = deque(_similar_groups(generations))
        trees: list[PrefixTreeBatch] = []
        while waiting or trees:
            running = sum(len(tree.generations) for tree in trees)
            has_room = running < _RUNNING_GENERATIONS and sum(tree.capacity for tree in trees) < self._token_budget
            # One new tree a step, so that the next can begin from this one's prefix.
            if opening := bool(waiting and has_room):
                group = waiting.popleft()
                trees.append(PrefixTreeBatch(group, self._closest_prefix(group[0].prompt), self._heads_per_key))
            self._step(trees)
            if opening:
                self._remember(trees[-1].first_prompt())
            trees = [tree for tree in trees if tree.next_step()]

    def _step(self, trees: list[PrefixTreeBatch]) -> None:
        tokens, positions, outputs = [], [], []
        for tree in trees:
            outputs += [len(tokens) + at for at in tree.outputs]
            tokens += tree.tokens
            positions += tree.positions
        hidden = self._model.model(
            input_ids=torch.tensor([tokens], device=self._device),
            position_ids=torch.tensor([positions], device=self._device),
            use_cache=False,
            trees=trees,
        ).last_hidden_state
        generations = [generation for tree in trees for generation in tree.generations]
        self._decoder.advance(generations, self._model.lm_head(hidden[0, outputs]))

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
            own_tokens += len(generation.prompt) - shared
            if len(group) == _TREE_GENERATIONS or own_tokens > max(_TREE_TOKENS, shared // 2):
                yield group
                group, own_tokens = [], 0
        group.append(generation)
    if group:
        yield group


class _PackedLinear(torch.nn.Module):
    """A linear layer with its weights laid out once for oneDNN: the same arithmetic, two to three times as fast."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.data, 64)
        self._bias = None if layer.bias is None else layer.bias.data

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, "none", [], "")


def _pack_linear_layers(module: torch.nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, torch.nn.Linear):
            setattr(module, name, _PackedLinear(child))
        else:
            _pack_linear_layers(child)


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
