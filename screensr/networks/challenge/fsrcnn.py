"""FSRCNN (Dong et al., 2016): extract, shrink, map, expand, deconvolve."""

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

    def forward(self, small: Tensor, scale: int) -> Tensor:
        large: Tensor = self.enlarge(self.layers(small - 0.5))
        return large.float() + 0.5
