"""A network at one scale, reduced to plain convolutions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.layers import fixed_conv


def _subsampled(kernel: Tensor, scale: int) -> Tensor:
    """Turn a kernel whose output is pixel-shuffled, then averaged 2×2, into one of stride 2."""
    kernel = kernel.unflatten(0, (-1, scale, scale))
    rows = [
        torch.cat([functional.pad(kernel, (x, 1 - x, y, 1 - y)) for x in (0, 1)], 2) for y in (0, 1)
    ]
    square: Tensor = torch.cat(rows, 1).unflatten(2, (scale, 2)).unflatten(1, (scale, 2))
    return square.mean((2, 4)).flatten(0, 2)


class Trunk(nn.Module):
    """A stem and residual blocks."""

    def __init__(
        self, stem: nn.Conv2d, blocks: list[tuple[nn.Conv2d, nn.Conv2d]], stride: int
    ) -> None:
        super().__init__()
        self.stem, self.blocks, self.stride = stem, blocks, stride
        self.layers = nn.ModuleList(layer for block in blocks for layer in block)
        self.margin = stem.kernel_size[0] // 2
        """How far the input's edge is repeated for the stem."""

    def start(self, small: Tensor) -> Tensor:
        folded = functional.pixel_unshuffle(small, self.stride)
        features: Tensor = self.stem(functional.pad(folded, (self.margin,) * 4, "replicate"))
        return features

    def forward(self, small: Tensor) -> Tensor:
        features = self.start(small)
        for expand, project in self.blocks:
            features = features + project(expand(features).relu_())
        return features


class FoldedDoubt(nn.Module):
    """`head` is convolutions with a ReLU between each two."""

    def __init__(self, trunk: Trunk, head: nn.Sequential) -> None:
        super().__init__()
        self.trunk, self.head = trunk, head

    def forward(self, small: Tensor) -> Tensor:
        return torch.sigmoid(self.head(self.trunk(small)))


class Folded(nn.Module):
    """A trunk, and heads whose pixel-shuffled output is added to the input's.

    `head` holds a 3×3 kernel for each of Y', Cb and Cr at each of the scale² offsets.
    """

    def __init__(self, trunk: Trunk, head: Tensor, scale: int) -> None:
        super().__init__()
        self.scale, self.trunk = scale, trunk
        offsets = scale**2
        inputs = torch.eye(3 * trunk.stride**2).to(head)
        repeat = inputs.repeat_interleave(offsets // trunk.stride**2, 0)[..., None, None]
        self.luma = fixed_conv(head[:offsets], None, 1, 1)
        self.luma_skip = fixed_conv(repeat[:offsets], None, 1, 0)
        self.chroma = fixed_conv(_subsampled(head[offsets:], scale), None, 2, 1)
        self.chroma_skip = fixed_conv(_subsampled(repeat[offsets:], scale), None, 2, 0)

    def forward(self, small: Tensor) -> tuple[Tensor, Tensor]:
        """Luma and 4:2:0 chroma. The input's sides must be even."""
        features = self.trunk(small)
        small = functional.pixel_unshuffle(small, self.trunk.stride)
        luma = self.luma(features) + self.luma_skip(small)
        chroma = self.chroma(features) + self.chroma_skip(small)
        shuffle = functional.pixel_shuffle
        return shuffle(luma, self.scale), shuffle(chroma, self.scale)
