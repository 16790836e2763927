"""Team ATHENA (ICIP 2024): three strided paths, two residual convolutions and a shuffle."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.challenge.initialisation import high_pass
from screensr.networks.layers import Residual, conv, shuffle_onto, tail
from screensr.networks.network import Network


class Athena(Network):
    context = 8

    def __init__(self, scale: int = 4, channels: int = 64) -> None:
        super().__init__()
        self.scales = (scale,)
        widths = {2: channels // 4, 4: channels // 4, 6: channels // 2}
        self.paths = nn.ModuleList(
            high_pass(nn.Conv2d(3, width, side, 2, side // 2 - 1, bias=False))
            for side, width in widths.items()
        )
        body = (Residual(conv(channels, channels, bias=False), nn.ReLU()) for _ in range(2))
        self.layers = nn.Sequential(*body, tail(channels, 2 * scale, bias=False))

    def forward(self, small: Tensor, scale: int) -> Tensor:
        features = torch.cat([path(small) for path in self.paths], 1)
        return shuffle_onto(small, functional.pixel_shuffle(self.layers(features), 2), scale)
