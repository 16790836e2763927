"""Draws a line's characters again, in the font that the blurred line still shows."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.alphabet import ALPHABET, STRIP_HEIGHT
from screensr.networks.ink import Ink
from screensr.networks.layers import Residual, conv

_STRIDE = 2
_ROWS = STRIP_HEIGHT // _STRIDE
_REACH = 8
"""How many pixels from its centre a character is still told to the network."""


class Redraw(nn.Module):
    """It works along the line with all of the rows at once, so that it can draw whole glyphs."""

    def __init__(self, channels: int = 16, blocks: int = 4) -> None:
        super().__init__()
        width = channels * _ROWS

        def along(step: int = 1) -> nn.Module:
            return nn.Conv2d(width, width, (1, 3), padding=(0, step), dilation=(1, step))

        self.stem = nn.Conv2d(1, channels, 6, _STRIDE, 2)
        self.characters = nn.Embedding(len(ALPHABET), 2 * width)
        self.characters.weight.data *= 0.3
        self.blocks = nn.Sequential(
            *(Residual(along(1 + n % 2), nn.ReLU(), along()) for n in range(blocks))
        )
        self.head = nn.Sequential(
            conv(2 * channels, 2 * channels), nn.ReLU(), conv(2 * channels, _STRIDE**2)
        )
        for parameter in self.head[-1].parameters():
            parameter.data *= 0.05

    def forward(self, strips: Tensor, ink: Ink, codes: Tensor, centres: Tensor) -> Tensor:
        """(N, 1, STRIP_HEIGHT, W) luma, W even, with each line's (N, L) characters and the columns
        of their centres, which may be off by a pixel or two. Code 0 is no character."""
        features = self.stem(ink.normalised(strips))
        columns = _STRIDE * (torch.arange(features.shape[3], device=strips.device) + 0.5)
        offsets = (columns[:, None] - centres[:, None]) / _REACH
        nearness = (1 - offsets.abs()).clamp_min(0) ** 2 * (codes > 0)[:, None]
        level, slope = self.characters(codes).chunk(2, 2)
        told = nearness @ level + (4 * nearness * offsets) @ slope
        line = features.flatten(1, 2)[:, :, None] + told.transpose(1, 2)[:, :, None]
        line = self.blocks(line.contiguous(memory_format=torch.channels_last))
        change = self.head(torch.cat([features, line.reshape(features.shape)], 1))
        return strips + functional.pixel_shuffle(change.float(), _STRIDE) * ink.deviation
