"""Team Zenith (ICME 2025): channel attention, and recurrent attention over past frames."""

import torch
from torch import Tensor, nn

from screensr.networks.layers import Residual, conv, shuffle_onto, tail
from screensr.networks.network import Network


class ChannelAttention(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(channels // 16, 2)
        self.gate = nn.Sequential(conv(channels, narrow, 1), nn.ReLU(), conv(narrow, channels, 1))

    def forward(self, features: Tensor) -> Tensor:
        return features * torch.sigmoid(self.gate(features.mean((2, 3), keepdim=True)))


def _blocks(channels: int, count: int) -> list[Residual]:
    return [
        Residual(
            conv(channels, channels),
            nn.ReLU(),
            conv(channels, channels),
            ChannelAttention(channels),
        )
        for _ in range(count)
    ]


class Zenith(Network):
    def __init__(
        self, scale: int = 4, channels: int = 96, blocks: int = 4, frames: int = 5
    ) -> None:
        super().__init__()
        self.scales, self.frames = (scale,), frames
        self.encode = nn.Sequential(conv(3, channels), *_blocks(channels, blocks))
        self.attend = conv(2 * channels, 2 * channels)
        self.propose = conv(2 * channels, channels)
        self.reconstruct = nn.Sequential(*_blocks(channels, blocks), tail(channels, scale))

    def forward(self, small: Tensor, scale: int) -> Tensor:
        state, *later = map(self.encode, small.split(3, 1))
        for features in later:
            recall, keep = self.attend(torch.cat([state, features], 1)).sigmoid().chunk(2, 1)
            proposal = features + self.propose(torch.cat([recall * state, features], 1)).tanh()
            state = keep * state + (1 - keep) * proposal
        return shuffle_onto(small[:, -3:], self.reconstruct(state), scale)
