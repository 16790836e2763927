"""ITSRN (Yang et al., NeurIPS 2021): an encoder and an implicit transformer, at any size."""

import copy
from typing import Literal

from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.encoders import INPUT_GAIN, MID_GREY, Block, Rdn, ResidualEncoder
from screensr.networks.export.folded import Folded, FoldedDoubt, Trunk
from screensr.networks.gain import FoldedGain, GainPredictor
from screensr.networks.implicit import ImplicitTransformer, PositionEncoding
from screensr.networks.layers import conv, fixed_conv, shuffle_onto
from screensr.networks.network import Network


def _doubt_head(channels: int, width: int = 16) -> nn.Sequential:
    return nn.Sequential(
        conv(channels, width), nn.ReLU(), conv(width, width), nn.ReLU(), conv(width, 1)
    )


class Itsrn(Network):
    """`scale` may be any real number. At a whole one, the transformer runs as a convolution.

    With a `stride` it is blind: it restores a plain enlargement, whatever that was made from. The
    transformer then decodes at the scale of the stride. `context` is in the trunk's pixels.
    """

    def __init__(
        self,
        channels: int = 48,
        hidden: int = 64,
        blocks: int = 10,
        head_width: int = 48,
        head_layers: int = 2,
        encoder: Literal["residual", "rdn"] = "residual",
        ensemble: bool = False,
        position_encoding: bool = False,
        doubt: bool = False,
        context: int = 4,
        stride: int = 1,
    ) -> None:
        super().__init__()
        if encoder not in ("residual", "rdn") or context % 2 or context < 0:
            raise ValueError("the encoder is residual or rdn, and the context an even number")
        if stride not in (1, 3) or (stride > 1 and encoder == "rdn"):
            raise ValueError("the stride is 1, or 3 with the residual encoder")
        self.scales = (2, 3, 4) if stride == 1 else (1,)
        self.context, self.stride = context * stride, stride
        self.encoder: Rdn | ResidualEncoder
        if encoder == "rdn":
            self.encoder = Rdn(channels, hidden, blocks)
        else:
            self.encoder = ResidualEncoder(channels, hidden, blocks, stride)
            self.reach = stride * (2 * blocks + 3 + ensemble + position_encoding)
        self.head = ImplicitTransformer(channels, head_width, head_layers, ensemble)
        self.position = PositionEncoding(head_width) if position_encoding else None
        self.doubt = _doubt_head(channels) if doubt else nn.Sequential()
        self.gain = GainPredictor() if stride > 1 else None

    def forward(self, small: Tensor, scale: float) -> Tensor:
        return self._decode(self.encoder(small), small, scale, scale == int(scale))

    def unfolded(self, small: Tensor, scale: float) -> Tensor:
        """As the paper computes it, whatever the scale."""
        return self._decode(self.encoder(small), small, scale, folded=False)

    def estimate(self, small: Tensor, scale: int) -> tuple[Tensor, Tensor | None]:
        features = self.encoder(small)
        # Detached, so that doubting costs the picture nothing.
        doubt = self.doubt(features.detach()) if self.doubt else None
        return self._decode(features, small, scale, folded=True), doubt

    def _decode(self, features: Tensor, small: Tensor, scale: float, folded: bool) -> Tensor:
        if self.stride > 1:
            kernel = self.head.kernel(self.stride)
            change = functional.conv2d(features, kernel, padding=kernel.shape[-1] // 2)
            large = small + functional.pixel_shuffle(change, self.stride)
        elif folded:
            kernel = self.head.kernel(int(scale))
            change = functional.conv2d(features, kernel, padding=kernel.shape[-1] // 2)
            large = shuffle_onto(small, change, int(scale))
        else:
            large = self.head.query(features, small, scale)
        return large if self.position is None else self.position(large, scale)

    def predict_gain(self, small: Tensor) -> Tensor | None:
        return self.gain(small[:, :1]) if self.gain else None

    def fold_gain(self) -> FoldedGain | None:
        return FoldedGain(copy.deepcopy(self.gain)) if self.gain else None

    def _trunk(self) -> Trunk | None:
        """Where the whole network is a chain of plain convolutions, which int8 needs."""
        if isinstance(self.encoder, Rdn) or self.head.score or self.position:
            return None
        stem = self.encoder.stem
        assert stem.bias is not None
        weight = stem.weight * INPUT_GAIN
        bias = stem.bias - weight.sum((1, 2, 3)) * MID_GREY
        blocks = [b for b in copy.deepcopy(self.encoder.blocks) if isinstance(b, Block)]
        layers = [(block.expand, block.project) for block in blocks]
        return Trunk(fixed_conv(weight, bias, 1, 0), layers, self.stride)

    def fold(self, scale: int) -> nn.Module:
        trunk, steps = self._trunk(), scale * self.stride
        return Folded(trunk, self.head.kernel(steps), steps) if trunk else super().fold(scale)

    def fold_doubt(self) -> FoldedDoubt | None:
        trunk = self._trunk()
        return FoldedDoubt(trunk, copy.deepcopy(self.doubt)) if trunk and self.doubt else None
