"""Faster frozen linear layers on x86 processors."""

import platform
from typing import Any

import torch

_TYPICAL_TOKENS = 512
"""oneDNN picks the weights' layout for inputs of about this length."""


def training_dtype() -> torch.dtype:
    """bf16 where the hardware computes in it. Emulated, it is slower than 32 bits."""
    if torch.cuda.is_available():
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = _has_onednn() and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32


def pack_frozen_layers(model: torch.nn.Module) -> None:
    """Replace each linear layer that is not trained with a `_FrozenLinear`, where that helps."""
    for name, child in model.named_children():
        if not isinstance(child, torch.nn.Linear):
            pack_frozen_layers(child)
        elif not child.weight.requires_grad and child.weight.is_cpu and _has_onednn():
            setattr(model, name, _FrozenLinear(child))


def _has_onednn() -> bool:
    return platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()


class _FrozenLinear(torch.nn.Module):
    """A linear layer with its weights laid out once for oneDNN, and once more, transposed, for the backward pass."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._dtype = layer.weight.dtype
        self._weight = _laid_out(layer.weight.data)
        self._bias = None if layer.bias is None else layer.bias.data
        self._transposed: torch.Tensor | None = None

    def forward(self, inputs: torch.Tensor) -> Any:
        return _FrozenProduct.apply(inputs.to(self._dtype), self)

    def outputs(self, inputs: torch.Tensor) -> torch.Tensor:
        return _product(inputs, self._weight, self._bias)

    def input_gradient(self, output_gradient: torch.Tensor) -> torch.Tensor:
        # The layers below the adapter never get here, and so keep one copy.
        if self._transposed is None:
            self._transposed = _laid_out(self._weight.to_dense().T)
        return _product(output_gradient, self._transposed, None)


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: torch.Tensor, layer: _FrozenLinear) -> torch.Tensor:
        ctx.layer = layer
        return layer.outputs(inputs)

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return ctx.layer.input_gradient(gradients[0]), None


def _laid_out(weight: torch.Tensor) -> torch.Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), _TYPICAL_TOKENS)


def _product(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")
