"""A linear layer in 8-bit integers, for x86 processors.

Plain rounding ruins a language model, because a few input channels are hundreds of times larger than the rest. Two
steps that leave the product unchanged even them out first: each channel's size is shared between inputs and weights
(as in SmoothQuant), and both are rotated, which spreads what remains over all channels (as in QuaRot).
"""

import math
from collections.abc import Sequence
from functools import cache

import torch

_INPUT_LEVELS = 127
_INPUT_ZERO = 128
_WEIGHT_LEVELS = 63
"""Seven bits: without VNNI, a processor adds pairs of products in 16 bits, which wider weights would overflow."""
_ROWS_AT_ONCE = 256
_TINY = 1e-12
# oneDNN's arguments: a scale and a zero point, and an output type with no operation after the product.
_UNSCALED = (1.0, 0)
_AS_FLOATS = (torch.float32, "none", [], "")


class Int8Linear:
    """Each token is rounded on a scale of its own, so that its result does not depend on the batch.

    Args:
        weights: Matrices shaped (output, input), whose outputs will stand side by side.
        bias: In 32 bits.
        sample: Typical inputs, shaped (token, input).
    """

    def __init__(self, weights: Sequence[torch.Tensor], bias: torch.Tensor | None, sample: torch.Tensor) -> None:
        self._bias = bias
        # Small pieces stay in the processor's cache, and no whole matrix is ever held in 32 bits.
        blocks = [rows for weight in weights for rows in weight.split(_ROWS_AT_ONCE)]
        self._balance = _balance(blocks, sample)
        pieces = [_rounded(_rotated(rows.float() / self._balance)) for rows in blocks]
        integers = torch.cat([integers for integers, _, _ in pieces])
        self._scales = torch.cat([scales for _, scales, _ in pieces])
        self._offsets = torch.cat([sums for _, _, sums in pieces]) * self._scales * -_INPUT_ZERO
        self._zeros = torch.zeros(len(integers), dtype=torch.long)
        self._weight = torch.ops.onednn.qlinear_prepack(integers, [64, integers.shape[1]])

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        rotated = _rotated(inputs * self._balance)
        steps = _steps(rotated, _INPUT_LEVELS)
        # The cast cuts off fractions, so half a step is added.
        integers = rotated.div_(steps).add_(_INPUT_ZERO + 0.5).to(torch.uint8)
        outputs = torch.ops.onednn.qlinear_pointwise(
            integers, *_UNSCALED, self._weight, self._scales, self._zeros, self._offsets, *_UNSCALED, *_AS_FLOATS
        )
        outputs *= steps
        return outputs if self._bias is None else outputs.add_(self._bias)


def _balance(blocks: Sequence[torch.Tensor], sample: torch.Tensor) -> torch.Tensor:
    """Factors that make each channel as large in the inputs as in the weights, which gives the least error."""
    in_inputs = torch.nn.functional.normalize(sample, dim=1).square().sum(0).sqrt()
    in_weights = torch.stack([rows.float().square().sum(0) for rows in blocks]).sum(0).sqrt()
    return (_floored(in_weights) / _floored(in_inputs)).sqrt()


def _floored(sizes: torch.Tensor) -> torch.Tensor:
    """A channel that the sample leaves silent may be loud in other text."""
    return sizes.clamp(min=max(float(sizes.median()) / 4, _TINY))


def _rounded(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The integers, and each row's scale and sum."""
    steps = _steps(weight, _WEIGHT_LEVELS)
    weight.div_(steps).round_()
    return weight.to(torch.int8), steps[:, 0], weight.sum(1)


def _steps(rows: torch.Tensor, levels: int) -> torch.Tensor:
    return rows.abs().amax(1, keepdim=True).clamp_(min=_TINY).div_(levels)


def _rotated(rows: torch.Tensor) -> torch.Tensor:
    """Each row as a grid, turned along both axes: one rotation of all channels, at the cost of two small ones."""
    width = math.gcd(rows.shape[1], 64)
    height = rows.shape[1] // width
    grids = rows.view(-1, height, width) @ _rotation(width)
    return torch.bmm(_rotation(height).T.expand(len(rows), -1, -1), grids).view_as(rows)


@cache
def _rotation(size: int) -> torch.Tensor:
    """Hartley's matrix, which is orthogonal and nearly flat at any size. Mixed signs spread a constant input too."""
    angles = torch.outer(torch.arange(size), torch.arange(size)) % size * (2 * math.pi / size)
    signs = torch.randint(2, (size, 1), generator=torch.Generator().manual_seed(size)) * 2 - 1
    return signs * (angles.cos() + angles.sin()) / math.sqrt(size)
