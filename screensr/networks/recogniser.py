"""A CTC recogniser for damaged lines of screen text."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.alphabet import STEP, STRIP_HEIGHT, SYMBOLS
from screensr.networks.ink import Ink
from screensr.networks.layers import conv

_STRIDE = 4


class LineBlock(nn.Module):
    """A ConvNeXt block along a line, on features of shape (N, 1, positions, channels)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.along = nn.Conv2d(
            channels, channels, (1, 7), padding=(0, 3), groups=channels, bias=False
        )
        self.mix = nn.Sequential(
            nn.LayerNorm(channels, elementwise_affine=False),
            nn.Linear(channels, 2 * channels),
            nn.GELU(),
            nn.Linear(2 * channels, channels, bias=False),
        )

    def forward(self, line: Tensor) -> Tensor:
        change: Tensor = self.mix(self.along(line.permute(0, 3, 1, 2)).permute(0, 2, 3, 1))
        return line + change


class Recogniser(nn.Module):
    """It sees about 12 characters to either side: enough for the font, and for the word."""

    def __init__(self, channels: int = 320, blocks: int = 7, features: int = 48) -> None:
        super().__init__()
        self.stem = nn.Conv2d(2, features, 6, 2, 2)
        self.down = nn.Conv2d(features, 2 * features, 4, 2, 1)
        self.shapes = conv(2 * features, 2 * features)
        self.columns = nn.Linear(2 * features * STRIP_HEIGHT // _STRIDE, channels)
        self.blocks = nn.ModuleList(LineBlock(channels) for _ in range(blocks))
        self.classes = nn.Linear(channels, len(SYMBOLS) * _STRIDE // STEP)
        for layer in (self.stem, self.down, self.shapes, self.columns):
            nn.init.kaiming_normal_(layer.weight)

    def forward(self, strips: Tensor, inside: Tensor | None = None) -> Tensor:
        """Log probabilities (N, W / STEP, SYMBOLS).

        Args:
            strips: (N, 2, STRIP_HEIGHT, W) luma from 0 to 1, plainly enlarged and restored, with W
                a multiple of 4.
            inside: (N, W), true for the first columns of each strip, a multiple of 4. A line then
                reads as if its strip ended there, so that lines of any length can share a batch.
        """

        def cut(features: Tensor, stride: int, axis: int = 3) -> Tensor:
            if inside is None:
                return features
            return features * inside[:, None, None, ::stride].transpose(3, axis)

        ink = Ink.of(strips[:, :1], torch.ones_like(strips[:, 0, 0]) if inside is None else inside)
        features = cut(self.stem(cut(ink.normalised(strips), 1)).relu(), 2)
        features = cut(self.down(features).relu(), _STRIDE)
        features = features + self.shapes(features).relu()
        line = self.columns(features.permute(0, 3, 2, 1).flatten(2))[:, None]
        for block in self.blocks:
            line = block(cut(line, _STRIDE, axis=2))
        logits: Tensor = self.classes(functional.layer_norm(line, [self.classes.in_features]))
        return logits.reshape(strips.shape[0], -1, len(SYMBOLS)).float().log_softmax(2)
