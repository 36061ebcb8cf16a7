"""Faster frozen linear layers on x86 processors."""

from typing import Any

import torch

from ..local.linear import can_pack, packed, packed_product

_TYPICAL_TOKENS = 512
"""oneDNN picks the weights' layout for inputs of about this length."""


def pack_frozen_layers(model: torch.nn.Module) -> None:
    """Replace each linear layer that is not trained with a `_FrozenLinear`, where that helps."""
    for name, child in model.named_children():
        if not isinstance(child, torch.nn.Linear):
            pack_frozen_layers(child)
        elif not child.weight.requires_grad and can_pack(child.weight.device, child.weight.dtype):
            setattr(model, name, _FrozenLinear(child))


class _FrozenLinear(torch.nn.Module):
    """A linear layer with its weights laid out once for oneDNN, and once more, transposed, for the backward pass."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._dtype = layer.weight.dtype
        self._weight = packed(layer.weight.data, _TYPICAL_TOKENS)
        self._bias = None if layer.bias is None else layer.bias.data
        self._transposed: torch.Tensor | None = None

    def forward(self, inputs: torch.Tensor) -> Any:
        return _FrozenProduct.apply(inputs.to(self._dtype), self)

    def outputs(self, inputs: torch.Tensor) -> torch.Tensor:
        return packed_product(inputs, self._weight, self._bias)

    def input_gradient(self, output_gradient: torch.Tensor) -> torch.Tensor:
        # The layers below the adapter never get here, and so keep one copy.
        if self._transposed is None:
            self._transposed = packed(self._weight.to_dense().T, _TYPICAL_TOKENS)
        return packed_product(output_gradient, self._transposed, None)


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: torch.Tensor, layer: _FrozenLinear) -> torch.Tensor:
        ctx.layer = layer
        return layer.outputs(inputs)

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return ctx.layer.input_gradient(gradients[0]), None
