"""The forward pass of a Llama-style model, over the packed tokens of many prompts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch.nn.functional import rms_norm, scaled_dot_product_attention

from .linear import fused_linear

_ARCHITECTURES = {"llama", "mistral", "qwen2", "qwen3"}

Attend = Callable[[int, torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]
"""Takes a layer's number and its queries, keys and values. They and the result are shaped (head, token, dimension)."""


def is_llama_style(config: Any) -> bool:
    """Whether its weights are plain and every layer is plain causal attention, which is all that we compute."""
    is_special = getattr(config, "sliding_window", None) or getattr(config, "quantization_config", None)
    return config.model_type in _ARCHITECTURES and not is_special


class Transformer:
    """Takes over the weights of a `transformers` model, fusing the products that share an input.

    Args:
        model: A Llama-style causal model, on the CPU.
        device: Where it runs.
        dtype: Of the weights. With int8, all else is in 32 bits, and `calibrate` must come first.
    """

    def __init__(self, model: Any, device: torch.device, dtype: torch.dtype) -> None:
        self.device = device
        self.dtype = torch.float32 if dtype == torch.int8 else dtype
        self.layers: int = model.config.num_hidden_layers
        self.heads: int = model.config.num_attention_heads
        self.key_heads: int = model.config.num_key_value_heads
        self.head_width: int = model.model.layers[0].self_attn.head_dim
        # A copy, so that the checkpoint's pages can leave the memory.
        self._embeddings = model.model.embed_tokens.weight.data.to(device, copy=True)
        self._rotary = model.model.rotary_emb.to(device)
        self._blocks = [_Block(layer, self, dtype) for layer in model.model.layers]
        self._norm = _norm(model.model.norm, self)
        self._head = fused_linear([model.lm_head], device, dtype)

    def logits(
        self, tokens: Sequence[int], positions: Sequence[int], outputs: Sequence[int], attend: Attend
    ) -> torch.Tensor:
        """A row for each of `outputs`, which are indices into `tokens`."""
        hidden = self._embeddings[torch.tensor(tokens, device=self.device)].to(self.dtype)
        cosines, sines = self._rotary(hidden, torch.tensor([positions], device=self.device))
        half = self.head_width // 2
        signed_sines = torch.cat([-sines[..., :half], sines[..., half:]], -1)

        def place(heads: torch.Tensor) -> torch.Tensor:
            return torch.addcmul(heads * cosines, heads.roll(half, -1), signed_sines)

        for number, block in enumerate(self._blocks):
            mixed = attend(number, *block.heads(hidden, place)).transpose(0, 1).flatten(1)
            if number == self.layers - 1:
                # Nothing reads the other tokens' last states.
                hidden = hidden[outputs]
                mixed = mixed[outputs]
            hidden = block.update(hidden, mixed)
        return self._head(self._norm(hidden))

    def calibrate(self, tokens: Sequence[int]) -> None:
        """Show the layers a typical text."""

        def attend(_layer: int, *heads: torch.Tensor) -> torch.Tensor:
            query, key, value = heads
            return scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)

        everywhere = list(range(len(tokens)))
        self.logits(tokens, everywhere, everywhere, attend)


class _Block:
    def __init__(self, layer: Any, owner: Transformer, dtype: torch.dtype) -> None:
        attention = layer.self_attn
        fuse = partial(fused_linear, device=owner.device, dtype=dtype)
        self._head_counts = [owner.heads, owner.key_heads, owner.key_heads]
        self._attention_norm = _norm(layer.input_layernorm, owner)
        self._query_key_value = fuse([attention.q_proj, attention.k_proj, attention.v_proj])
        self._query_norm = _norm(getattr(attention, "q_norm", None), owner)
        self._key_norm = _norm(getattr(attention, "k_norm", None), owner)
        self._output = fuse([attention.o_proj])
        self._mlp_norm = _norm(layer.post_attention_layernorm, owner)
        self._gate_and_up = fuse([layer.mlp.gate_proj, layer.mlp.up_proj])
        self._activation = layer.mlp.act_fn
        self._down = fuse([layer.mlp.down_proj])

    def heads(
        self, hidden: torch.Tensor, place: Callable[[torch.Tensor], torch.Tensor]
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The queries, keys and values. `place` turns a head by its token's position."""
        stacked = self._query_key_value(self._attention_norm(hidden))
        heads = stacked.unflatten(1, (sum(self._head_counts), -1)).transpose(0, 1)
        query, key, value = heads.split(self._head_counts)
        return place(self._query_norm(query)), place(self._key_norm(key)), value

    def update(self, hidden: torch.Tensor, mixed: torch.Tensor) -> torch.Tensor:
        hidden = self._output(mixed).add_(hidden)
        gate, up = self._gate_and_up(self._mlp_norm(hidden)).chunk(2, 1)
        return self._down(self._activation(gate).mul_(up)).add_(hidden)


def _norm(module: Any, owner: Transformer) -> Callable[[torch.Tensor], torch.Tensor]:
    if module is None:
        return torch.nn.Identity()
    weight = module.weight.data.to(owner.device, owner.dtype, copy=True)
    return partial(rms_norm, normalized_shape=weight.shape, weight=weight, eps=module.variance_epsilon)
