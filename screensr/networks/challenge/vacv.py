"""Team VACV (ICIP 2024): SAFMN, with the input repeated onto the features before the shuffle."""

from spandrel.architectures.SAFMN.__arch.safmn import AttBlock
from torch import Tensor, nn

from screensr.networks.challenge.initialisation import high_pass
from screensr.networks.layers import Residual, conv, padded_to, shuffle_onto, tail
from screensr.networks.network import Network


class Vacv(Network):
    def __init__(self, scale: int = 4, channels: int = 36, blocks: int = 11) -> None:
        super().__init__()
        self.scales = (scale,)
        body = Residual(*(AttBlock(channels, 2) for _ in range(blocks)))
        self.layers = nn.Sequential(high_pass(conv(3, channels)), body, tail(channels, scale))

    def forward(self, small: Tensor, scale: int) -> Tensor:
        return shuffle_onto(small, padded_to(8, self.layers, small), scale)
