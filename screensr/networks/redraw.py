"""Draws a line's characters again, in the font that the blurred line still shows."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.alphabet import DRAWN_HEIGHT, SYMBOLS
from screensr.networks.ink import Ink
from screensr.networks.layers import conv
from screensr.networks.recogniser import LineBlock

_STRIDE = 2
_ROWS = DRAWN_HEIGHT // _STRIDE
_REACH = 10
"""How many pixels from its centre a character is still told to the network."""


class Redraw(nn.Module):
    """It works along the line with all of the rows at once, so that it can draw whole glyphs."""

    def __init__(self, channels: int = 256, blocks: int = 8, features: int = 32) -> None:
        super().__init__()
        self.stem = nn.Conv2d(2, features, 6, _STRIDE, 2)
        self.shapes = conv(features, features)
        self.columns = nn.Linear(features * _ROWS, channels)
        self.characters = nn.Embedding(len(SYMBOLS), 2 * channels)
        self.characters.weight.data *= 0.3
        self.blocks = nn.Sequential(*(LineBlock(channels) for _ in range(blocks)))
        self.rows = nn.Linear(channels, features * _ROWS)
        self.head = nn.Sequential(
            conv(2 * features, features),
            nn.ReLU(),
            conv(features, features),
            nn.ReLU(),
            conv(features, _STRIDE**2),
        )
        for parameter in self.head[-1].parameters():
            parameter.data *= 0.05

    def forward(
        self, strips: Tensor, codes: Tensor, centres: Tensor, inside: Tensor | None = None
    ) -> Tensor:
        """The restored strips drawn again, as (N, 1, DRAWN_HEIGHT, W).

        Args:
            strips: (N, 2, DRAWN_HEIGHT, W) luma from 0 to 1, plain and restored. W is even.
            codes: (N, L) indexes into `SYMBOLS`, where 0 is no character. Words may be left out.
            centres: (N, L) the characters' columns, which may be off by a pixel or two.
            inside: (N, W), true for the columns that belong to the line, if not all do.
        """
        ink = Ink.of(strips[:, :1], torch.ones_like(strips[:, 0, 0]) if inside is None else inside)
        features = self.stem(ink.normalised(strips)).relu()
        features = features + self.shapes(features).relu()
        columns = _STRIDE * (torch.arange(features.shape[3], device=strips.device) + 0.5)
        offsets = (columns[:, None] - centres[:, None]) / _REACH
        nearness = (1 - offsets.abs()).clamp_min(0) ** 2 * (codes > 0)[:, None]
        level, slope = self.characters(codes).chunk(2, 2)
        told = nearness @ level + (4 * nearness * offsets) @ slope
        line = self.columns(features.permute(0, 3, 2, 1).flatten(2)) + told
        drawn = self.rows(self.blocks(line[:, None])[:, 0])
        drawn = drawn.reshape(strips.shape[0], -1, _ROWS, self.stem.out_channels).permute(
            0, 3, 2, 1
        )
        change = self.head(torch.cat([features, drawn], 1))
        return strips[:, 1:] + functional.pixel_shuffle(change.float(), _STRIDE) * ink.deviation
