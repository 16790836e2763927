"""A tiny network that predicts where a restoring network is worth running."""

from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.layers import conv

GAIN_CELL = 12
_STRIDE = GAIN_CELL // 2
_INPUT_GAIN = 64


class GainPredictor(nn.Module):
    """Maps plainly enlarged luma (N, 1, H, W), from 0 to 1, to (N, 1, H/12, W/12): the inverse
    hyperbolic sine of the fall in squared error, in levels², that restoring each cell brings."""

    def __init__(self, width: int = 24) -> None:
        super().__init__()
        self.filters = nn.Conv2d(1, width, GAIN_CELL, _STRIDE, bias=False)
        self.layers = nn.Sequential(
            nn.Conv2d(width, width, 4, 2, 1),
            *(layer for _ in range(2) for layer in (nn.ReLU(), conv(width, width))),
            nn.ReLU(),
            conv(width, 1, 1),
        )

    def kernel(self) -> Tensor:
        """With no response to a flat colour."""
        weight = self.filters.weight
        return (weight - weight.mean((2, 3), keepdim=True)) * _INPUT_GAIN

    def forward(self, luma: Tensor) -> Tensor:
        padded = functional.pad(luma, (_STRIDE // 2,) * 4, "replicate")
        # The bands' ratios tell blurred from sharp at any contrast; logarithms make them linear.
        energy = functional.conv2d(padded, self.kernel(), stride=_STRIDE).abs().log1p()
        gain: Tensor = self.layers(energy)
        return gain


class FoldedGain(nn.Module):
    """From uint8 luma to levels²."""

    def __init__(self, predictor: GainPredictor) -> None:
        super().__init__()
        self.predictor = predictor

    def forward(self, luma: Tensor) -> Tensor:
        gain: Tensor = self.predictor(luma.to(self.predictor.filters.weight.dtype) / 255)
        return gain.float().sinh()
