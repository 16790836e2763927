"""Team Aimanga (ICME 2025): Real-ESRGAN's generator of residual-in-residual dense blocks."""

from spandrel.architectures.ESRGAN import ESRGAN
from torch import Tensor

from screensr.networks.network import Network


class Rrdb(Network):
    def __init__(self, scale: int = 4, channels: int = 64, blocks: int = 23) -> None:
        super().__init__()
        self.scales = (scale,)
        self.generator = ESRGAN(num_filters=channels, num_blocks=blocks, scale=scale)

    def forward(self, small: Tensor, scale: int) -> Tensor:
        large: Tensor = self.generator(small - 0.5)
        return large.float() + 0.5
