"""Pieces that several architectures share."""

from collections.abc import Callable

from torch import Tensor, nn
from torch.nn import functional


def conv(inputs: int, outputs: int, side: int = 3, bias: bool = True) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=bias)


def fixed_conv(weight: Tensor, bias: Tensor | None, stride: int, padding: int) -> nn.Conv2d:
    """A convolution with the given weights."""
    outputs, inputs, side, _ = weight.shape
    layer = nn.Conv2d(inputs, outputs, side, stride, padding)
    layer.weight = nn.Parameter(weight.detach())
    layer.bias = nn.Parameter(weight.new_zeros(outputs) if bias is None else bias.detach())
    return layer


def shuffle_onto(small: Tensor, change: Tensor, scale: int) -> Tensor:
    """The pixel-shuffled `change`, added to the input with each pixel repeated."""
    return functional.pixel_shuffle(change + small.repeat_interleave(scale**2, 1), scale)


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        change: Tensor = super().forward(input)  # type: ignore[no-untyped-call]
        return input + change


def tail(channels: int, scale: int, bias: bool = True) -> nn.Conv2d:
    """The convolution before a pixel shuffle. It starts near zero, at plain interpolation."""
    layer = conv(channels, 3 * scale**2, bias=bias)
    for parameter in layer.parameters():
        parameter.data *= 0.05
    return layer


def padded_to(step: int, layers: Callable[[Tensor], Tensor], features: Tensor) -> Tensor:
    """Apply layers that need sides divisible by `step`."""
    height, width = features.shape[2:]
    padded = functional.pad(features, (0, -width % step, 0, -height % step), "replicate")
    return layers(padded)[..., :height, :width]
