"""RT4KSR (Zamfir et al., 2023): wide linear blocks in training, single convolutions to run."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.challenge.initialisation import high_pass
from screensr.networks.layers import conv, fixed_conv, shuffle_onto, tail
from screensr.networks.network import AtScale, Network


class ChannelNorm(nn.LayerNorm):
    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class WideConv(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.expand = nn.Conv2d(channels, 2 * channels, 1, padding=1)
        self.filter = nn.Conv2d(2 * channels, 2 * channels, 3)
        self.reduce = nn.Conv2d(2 * channels, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        wide = self.expand(features)
        change: Tensor = self.reduce(self.filter(wide) + wide[..., 1:-1, 1:-1])
        return features + change

    def merged(self) -> nn.Conv2d:
        """All of it is linear, so its response to zero and to impulses is its bias and kernel."""
        channels = self.expand.in_channels
        impulses = torch.eye(9 * channels).to(self.expand.weight).view(-1, channels, 3, 3)
        bias = self.forward(impulses[:1] * 0)[0, :, 1, 1]
        weight = (self.forward(impulses)[..., 1, 1] - bias).T.reshape(channels, channels, 3, 3)
        return fixed_conv(weight, bias, 1, 1)


class Rt4ksr(Network):
    def __init__(self, scale: int = 4, channels: int = 24, blocks: int = 4) -> None:
        super().__init__()
        self.scales, self.context = (scale,), 2 * blocks + 8

        def block() -> nn.Sequential:
            return nn.Sequential(ChannelNorm(channels), WideConv(channels), nn.GELU())

        self.head = nn.Sequential(nn.PixelUnshuffle(2), high_pass(conv(12, channels)))
        self.body = nn.Sequential(*(block() for _ in range(blocks)))
        self.detail = block()
        self.tail = nn.Sequential(block(), tail(channels, 2 * scale), nn.PixelShuffle(2))

    def forward(self, small: Tensor, scale: int) -> Tensor:
        high = small - functional.avg_pool2d(small, 5, 1, 2, count_include_pad=False)
        features = self.body(self.head(small)) + self.detail(self.head(high))
        return shuffle_onto(small, self.tail(features), scale)

    def fold(self, scale: int) -> nn.Module:
        network = copy.deepcopy(self)
        for parent in list(network.modules()):
            for name, child in parent.named_children():
                if isinstance(child, WideConv):
                    setattr(parent, name, child.merged())
        return AtScale(network.eval(), scale)
