"""Attention over a pack, by whichever way is faster for its length."""

from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

PACK_ATTENTION = "kbprompt_pack"
_SHORT_TOKENS = 384
"""Up to this length, plain products in bf16 are about twice as fast on a CPU as torch's fused kernel."""


def _pack_attention(
    _module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor, **options: Any
) -> tuple[torch.Tensor, None]:
    """An attention function for `transformers`. Tensors are shaped (1, head, token, dimension)."""
    scale = options["scaling"]
    if query.is_cpu and query.dtype == torch.bfloat16 and query.shape[2] <= _SHORT_TOKENS:
        mixed = _by_products(query * scale, key, value, mask)
    else:
        mixed = scaled_dot_product_attention(query, key, value, mask, scale=scale, enable_gqa=True)
    return mixed.transpose(1, 2), None


def _by_products(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    _, key_heads, key_tokens, width = key.shape
    # Query heads that share a key head go through as extra tokens, so that no key is copied.
    folded = query.reshape(key_heads, -1, width)
    scores = (folded @ key[0].mT).view(-1, query.shape[2], key_tokens)
    shares = (scores + mask[0]).softmax(-1)
    mixed = shares.view(key_heads, -1, key_tokens) @ value[0]
    return mixed.view(query.shape)


AttentionInterface.register(PACK_ATTENTION, _pack_attention)
