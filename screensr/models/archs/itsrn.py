"""ITSRN (Yang et al., NeurIPS 2021), small: a residual encoder and an implicit transformer."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.models.folded import Folded
from screensr.models.layers import fixed_conv, shuffle_onto
from screensr.models.network import Network

_MID_GREY = 0.5
_INPUT_GAIN = 4


class Block(nn.Module):
    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.expand = nn.Conv2d(channels, hidden, 3, padding=1)
        self.project = nn.Conv2d(hidden, channels, 3, padding=1)
        self.project.weight.data *= 0.3

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.project(self.expand(features).relu_())
        return change + features


class Encoder(nn.Module):
    def __init__(self, channels: int, hidden: int, blocks: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, channels, 5, padding=2, padding_mode="replicate")
        self.blocks = nn.Sequential(*(Block(channels, hidden) for _ in range(blocks)))

    def forward(self, small: Tensor) -> Tensor:
        device = small.device.type
        # Faint detail on a bright page is lost if the first layer rounds to 16 bits.
        with torch.autocast(device, enabled=False):
            features: Tensor = self.stem((small - _MID_GREY) * _INPUT_GAIN)
        if torch.is_autocast_enabled(device):
            features = features.to(torch.get_autocast_dtype(device))
        encoded: Tensor = self.blocks(features)
        return encoded


class ImplicitTransformer(nn.Module):
    """Maps an output pixel's offset from the nearest feature, and the scale, to the matrix that
    turns that feature's 3×3 neighbourhood into the pixel's difference from the input."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        first, second = nn.Linear(4, width), nn.Linear(width, width)
        last = nn.Linear(width, 3 * channels * 9, bias=False)
        # Large early weights tell the offsets apart from the start; small late ones start near 0.
        first.weight.data *= 6
        second.weight.data *= 2
        last.weight.data *= 0.02
        self.mlp = nn.Sequential(first, nn.GELU(), second, nn.GELU(), last)

    def forward(self, offsets: Tensor, scale: float) -> Tensor:
        """(Q, 2) offsets, in half input pixels, to (Q, 3, channels, 3, 3) matrices."""
        with torch.autocast(offsets.device.type, enabled=False):
            queries = torch.cat([offsets, torch.full_like(offsets, 1 / scale)], 1)
            matrices: Tensor = self.mlp(queries) / 16
        return matrices.view(len(offsets), 3, -1, 3, 3)

    def kernel(self, scale: int) -> Tensor:
        """At a whole scale the offsets repeat, so the matrices are a convolution's weights."""
        steps = (2 * torch.arange(scale) + 1) / scale - 1
        offsets = torch.cartesian_prod(steps, steps).view(-1, 2).to(next(self.parameters()))
        return self.forward(offsets, scale).transpose(0, 1).flatten(0, 1)


class Itsrn(Network):
    scales = (2, 3, 4)
    context = 4

    def __init__(
        self, channels: int = 48, hidden: int = 64, blocks: int = 10, head_width: int = 48
    ) -> None:
        super().__init__()
        self.encoder = Encoder(channels, hidden, blocks)
        self.head = ImplicitTransformer(channels, head_width)

    def forward(self, small: Tensor, scale: int) -> Tensor:
        change = functional.conv2d(self.encoder(small), self.head.kernel(scale), padding=1)
        return shuffle_onto(small, change, scale)

    def fold(self, scale: int) -> Folded:
        stem = self.encoder.stem
        assert stem.bias is not None
        weight = stem.weight * _INPUT_GAIN
        bias = stem.bias - weight.sum((1, 2, 3)) * _MID_GREY
        blocks = [
            (b.expand, b.project)
            for b in copy.deepcopy(self.encoder.blocks)
            if isinstance(b, Block)
        ]
        return Folded(fixed_conv(weight, bias, 1, 0), blocks, self.head.kernel(scale), scale)
