"""Linear layers for inference, each in the fastest form that its device has."""

from collections.abc import Callable, Sequence
from functools import partial

import torch

from .devices import has_bfloat16, has_onednn
from .int8 import Int8Linear

Linear = Callable[[torch.Tensor], torch.Tensor]


def fused_linear(layers: Sequence[torch.nn.Linear], device: torch.device, dtype: torch.dtype) -> Linear:
    """One product for layers that take the same input. Their outputs stand side by side."""
    weights = [layer.weight.data for layer in layers]
    bias = None if layers[0].bias is None else torch.cat([layer.bias.data for layer in layers])
    if dtype == torch.int8:
        return _CalibratedByFirstCall(weights, None if bias is None else bias.float())
    weight = torch.cat(weights).to(device, dtype)
    bias = None if bias is None else bias.to(weight)
    if can_pack(device, dtype):
        return partial(packed_product, weight=packed(weight, typical_tokens=64), bias=bias)
    return partial(torch.nn.functional.linear, weight=weight, bias=bias)


def can_pack(device: torch.device, dtype: torch.dtype) -> bool:
    return has_onednn(device) and (dtype == torch.float32 or (dtype == torch.bfloat16 and has_bfloat16(device)))


def packed(weight: torch.Tensor, typical_tokens: int) -> torch.Tensor:
    """Weights laid out once for oneDNN: the same arithmetic, up to three times as fast."""
    return torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), typical_tokens)


def packed_product(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")


class _CalibratedByFirstCall:
    """Quantizing takes a sample of the inputs. So the model's first pass converts it, a layer at a time."""

    def __init__(self, weights: Sequence[torch.Tensor], bias: torch.Tensor | None) -> None:
        self._weights = weights
        self._bias = bias
        self._quantized: Int8Linear | None = None

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        if self._quantized is None:
            self._quantized = Int8Linear(self._weights, self._bias, sample=inputs)
            self._weights = ()
        return self._quantized(inputs)
