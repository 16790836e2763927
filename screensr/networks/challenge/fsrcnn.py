"""FSRCNN (Dong et al., 2016): extract, shrink, map, expand, deconvolve."""

import torch
from torch import Tensor, nn

from screensr.networks.layers import conv
from screensr.networks.network import Network


class Fsrcnn(Network):
    def __init__(
        self, scale: int = 4, channels: int = 56, narrow: int = 12, blocks: int = 4
    ) -> None:
        super().__init__()
        self.scales, self.context = (scale,), 4 + blocks + blocks % 2
        shapes = [(3, channels, 5), (channels, narrow, 1), *[(narrow, narrow, 3)] * blocks]
        self.layers = nn.Sequential()
        for inputs, outputs, side in [*shapes, (narrow, channels, 1)]:
            layer = conv(inputs, outputs, side)
            nn.init.kaiming_normal_(layer.weight, 0.25)
            self.layers.extend([layer, nn.PReLU(outputs)])
        self.enlarge = nn.ConvTranspose2d(channels, 3, 9, scale, 4, scale - 1)
        nn.init.normal_(self.enlarge.weight, std=1e-3)
        self._start_as_nearest_neighbour(scale)

    @torch.no_grad()
    def _start_as_nearest_neighbour(self, scale: int) -> None:
        """With no skip connection, it would spend thousands of steps learning to copy its input."""
        for layer in self.layers:
            if isinstance(layer, nn.PReLU):
                layer.weight[:3] = 1
            elif isinstance(layer, nn.Conv2d) and layer.bias is not None:
                nn.init.dirac_(layer.weight[:3])
                layer.bias[:3] = 0
        self.enlarge.weight[:3, :, 4 : 4 + scale, 4 : 4 + scale] += torch.eye(3)[..., None, None]

    def forward(self, small: Tensor, scale: int) -> Tensor:
        large: Tensor = self.enlarge(self.layers(small - 0.5))
        return large.float() + 0.5
