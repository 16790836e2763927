"""What every architecture provides."""

import copy

from torch import Tensor, nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

from screensr.networks.card import Card

_PROBE_SIDE = 32


class Network(nn.Module):
    """Maps (N, 3·frames, H, W) to (N, 3, scale·H, scale·W), with H and W even.

    Pictures are Y'CbCr 4:4:4, as 8-bit codes over 255. The current frame comes last.
    """

    scales: tuple[int, ...]
    """The factors that it can enlarge by."""

    context: int | None = None
    """How many input pixels around a changed area are enough to compute it again, an even number;
    or None if every output pixel may depend on the whole frame."""

    reach: int | None = None
    """How many input pixels away one can still change the output at all, where that is known."""

    stride: int = 1
    """Above 1, it restores a picture that was plainly enlarged already, so its only scale is 1, and
    its trunk runs at this fraction of the size. H and W are then multiples of twice this."""

    frames: int = 1
    """How many frames it looks at: the current one and those before it."""

    half_precision: bool = True
    """Whether a GPU may run it in 16 bits."""

    def forward(self, small: Tensor, scale: int) -> Tensor:
        raise NotImplementedError

    def estimate(self, small: Tensor, scale: int) -> tuple[Tensor, Tensor | None]:
        """The picture and, if the network has any, the logit of its doubt at each trunk pixel."""
        return self(small, scale), None

    def fold_doubt(self) -> nn.Module | None:
        """From the input to the doubt alone, from 0 to 1."""
        return None

    def predict_gain(self, small: Tensor) -> Tensor | None:
        """What its `GainPredictor` gives, if it has one."""
        return None

    def fold_gain(self) -> nn.Module | None:
        """From uint8 luma to the fall in squared error that each 12×12 cell can expect."""
        return None

    def fold(self, scale: int) -> nn.Module:
        """The same function at one scale, in the form that is run: to luma and 4:2:0 chroma."""
        return AtScale(copy.deepcopy(self).eval(), scale)

    def card(self, scale: int) -> Card:
        folded, side = self.fold(scale), _PROBE_SIDE * self.stride
        with FlopCounterMode(display=False) as counter:
            folded(next(self.parameters()).new_zeros(1, 3 * self.frames, side, side))
        return Card(
            scale=scale,
            context=self.context,
            frames=self.frames,
            parameters=sum(parameter.numel() for parameter in self.parameters()),
            macs_per_pixel=counter.get_total_flops() // (2 * side**2),
            stride=self.stride,
            reach=self.reach,
        )


def split_planes(large: Tensor) -> tuple[Tensor, Tensor]:
    """Luma and 4:2:0 chroma."""
    return large[:, :1], functional.avg_pool2d(large[:, 1:], 2)


class AtScale(nn.Module):
    def __init__(self, network: Network, scale: int) -> None:
        super().__init__()
        self.network, self.scale = network, scale

    def forward(self, small: Tensor) -> tuple[Tensor, Tensor]:
        return split_planes(self.network(small, self.scale))
