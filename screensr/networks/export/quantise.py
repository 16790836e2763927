"""Choosing 8-bit ranges for activations, and rounding weights so that the errors cancel."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

# x86 without VNNI adds pairs of u8×s8 products in 16 bits, which 8-bit weights could overflow.
_LARGEST_WEIGHT = 63
_CLIPPED_SHARE = 2e-5
_POSITIONS = 24_000
_DAMPING = 1e-3


class IntegerLayer(NamedTuple):
    weight: Tensor
    weight_step: Tensor
    """What one unit of the accumulator is worth, for each output channel."""
    bias: Tensor


def channel_ranges(activations: Tensor) -> Tensor:
    """Each channel's largest magnitude, but for rare outliers. Never zero."""
    magnitudes = activations.transpose(0, 1).flatten(1).abs()
    ranges = magnitudes.topk(int(magnitudes.shape[1] * _CLIPPED_SHARE) + 1).values[:, -1]
    return ranges.clamp_min(float(ranges.max()) / 16 + 1e-6)


def quantise_layer(layer: nn.Conv2d, inputs: Tensor, input_step: Tensor) -> IntegerLayer:
    """Round one input's weights at a time, and let the rest make up for it (GPTQ).

    `inputs` are typical activations, and `input_step` what one level of each channel is worth.
    """
    assert layer.bias is not None
    step = input_step.view(1, -1, 1, 1)
    weight = (layer.weight * step).flatten(1).double()
    windows = _sample_windows(inputs / step, layer.kernel_size[0])
    mean = windows.mean(0)
    covariance = ((windows - mean).T @ (windows - mean) / len(windows)).double()
    order = covariance.diagonal().argsort(descending=True)
    # The inputs' own rounding noise has a variance of a twelfth.
    ridge = (_DAMPING * covariance.diagonal().mean() + 1 / 12) * torch.eye(len(order))
    factor = torch.linalg.cholesky((covariance[order][:, order] + ridge).inverse(), upper=True)
    weight_step = (weight.abs().amax(1) / _LARGEST_WEIGHT).clamp_min(1e-9)
    pending = weight[:, order] / weight_step[:, None]
    rounded = torch.empty_like(pending)
    for index, column in enumerate(order.tolist()):
        rounded[:, column] = pending[:, index].round().clamp(-_LARGEST_WEIGHT, _LARGEST_WEIGHT)
        error = (pending[:, index] - rounded[:, column]) / factor[index, index]
        pending[:, index:].addr_(error, factor[index, index:], alpha=-1)
    bias = (layer.bias + weight @ mean.double()) / weight_step - rounded @ mean.double()
    return IntegerLayer(
        rounded.view(layer.weight.shape).to(torch.int8),
        weight_step.float(),
        bias.round().clamp(-(2**30), 2**30).to(torch.int32),
    )


def _sample_windows(inputs: Tensor, side: int) -> Tensor:
    """A fixed random choice of what a kernel of this side sees, one row for each position."""
    windows = inputs.unfold(2, side, 1).unfold(3, side, 1).permute(0, 2, 3, 1, 4, 5)
    generator = torch.Generator().manual_seed(0)
    picks = [torch.randint(n, (_POSITIONS,), generator=generator) for n in windows.shape[:3]]
    return windows[tuple(picks)].flatten(1)


def exact_layer(layer: nn.Conv2d, input_step: float) -> IntegerLayer:
    """For weights that are whole quarters, and no bias."""
    weight = (layer.weight * 4).round().to(torch.int8)
    bias = torch.zeros(len(weight), dtype=torch.int32)
    return IntegerLayer(weight, torch.full((len(weight),), input_step / 4), bias)
