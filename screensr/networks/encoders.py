"""The two encoders of ITSRN: a small residual one, and the paper's RDN."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.layers import conv

MID_GREY = 0.5
INPUT_GAIN = 4
_DENSE_LAYERS = 8


class Block(nn.Module):
    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.expand = conv(channels, hidden)
        self.project = conv(hidden, channels)
        self.project.weight.data *= 0.3

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.project(self.expand(features).relu_())
        return change + features


def _stem(layer: nn.Conv2d, small: Tensor) -> Tensor:
    device = small.device.type
    # Faint detail on a bright page is lost if the first layer rounds to 16 bits.
    with torch.autocast(device, enabled=False):
        features: Tensor = layer((small - MID_GREY) * INPUT_GAIN)
    if torch.is_autocast_enabled(device):
        return features.to(torch.get_autocast_dtype(device))
    return features


class ResidualEncoder(nn.Module):
    def __init__(self, channels: int, hidden: int, blocks: int, stride: int = 1) -> None:
        """With a `stride`, each block of that side is folded into the channels of one position."""
        super().__init__()
        self.stride, side = stride, 5 if stride == 1 else 3
        self.stem = nn.Conv2d(
            3 * stride**2, channels, side, padding=side // 2, padding_mode="replicate"
        )
        self.blocks = nn.Sequential(*(Block(channels, hidden) for _ in range(blocks)))

    def forward(self, small: Tensor) -> Tensor:
        features = _stem(self.stem, functional.pixel_unshuffle(small, self.stride))
        encoded: Tensor = self.blocks(features.contiguous(memory_format=torch.channels_last))
        return encoded


class DenseBlock(nn.Module):
    def __init__(self, channels: int, growth: int) -> None:
        super().__init__()
        widths = [channels + n * growth for n in range(_DENSE_LAYERS)]
        self.layers = nn.ModuleList(conv(width, growth) for width in widths)
        self.fuse = conv(widths[-1] + growth, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        stack = features
        for layer in self.layers:
            stack = torch.cat([stack, layer(stack).relu_()], 1)
        change: Tensor = self.fuse(stack)
        return change + features


class Rdn(nn.Module):
    """A residual dense network (Zhang et al., 2018) without its upsampler."""

    def __init__(self, channels: int, growth: int, blocks: int) -> None:
        super().__init__()
        self.stem, self.second = conv(3, channels), conv(channels, channels)
        self.blocks = nn.ModuleList(DenseBlock(channels, growth) for _ in range(blocks))
        self.fuse = nn.Sequential(conv(blocks * channels, channels, 1), conv(channels, channels))

    def forward(self, small: Tensor) -> Tensor:
        shallow = _stem(self.stem, small)
        stages = [self.second(shallow)]
        for block in self.blocks:
            stages.append(block(stages[-1]))
        change: Tensor = self.fuse(torch.cat(stages[1:], 1))
        return change + shallow
