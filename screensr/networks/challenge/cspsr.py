"""Team IVCL (ICIP 2024): cross-stage partial blocks, in which half the channels bypass the work."""

import torch
from torch import Tensor, nn

from screensr.networks.challenge.initialisation import high_pass
from screensr.networks.layers import Residual, conv, shuffle_onto, tail
from screensr.networks.network import Network


class Partial(nn.Module):
    def __init__(self, half: int) -> None:
        super().__init__()
        self.work = Residual(conv(half, half), nn.ReLU(), conv(half, half))

    def forward(self, features: Tensor) -> Tensor:
        bypass, worked = features.chunk(2, 1)
        return torch.cat([bypass, self.work(worked)], 1)


class Cspsr(Network):
    def __init__(self, scale: int = 4, channels: int = 60, blocks: int = 8) -> None:
        super().__init__()
        self.scales, self.context = (scale,), 2 * blocks + 2
        body = [
            Residual(
                conv(channels, channels, 1),
                Partial(channels // 2),
                nn.ReLU(),
                conv(channels, channels, 1),
            )
            for _ in range(blocks)
        ]
        self.layers = nn.Sequential(high_pass(conv(3, channels)), *body, tail(channels, scale))

    def forward(self, small: Tensor, scale: int) -> Tensor:
        return shuffle_onto(small, self.layers(small), scale)
