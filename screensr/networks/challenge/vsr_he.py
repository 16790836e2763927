"""Team BVIVSR's VSR-HE (ICME 2025): transformer blocks whose windows form a pyramid."""

from torch import Tensor, nn

from screensr.networks.layers import Residual, conv, padded_to, shuffle_onto, tail
from screensr.networks.network import Network

_WINDOWS = (4, 8, 16, 8, 4)


class WindowBlock(nn.Module):
    def __init__(self, channels: int, window: int) -> None:
        super().__init__()
        self.window = window
        # Tells each token where its neighbours are, also across the windows' edges.
        self.position = Residual(nn.Conv2d(channels, channels, 3, padding=1, groups=channels))
        self.transformer = nn.TransformerEncoderLayer(
            channels, 4, 4 * channels, 0, "gelu", batch_first=True, norm_first=True
        )

    def forward(self, features: Tensor) -> Tensor:
        side = self.window
        grid = self.position(features).unflatten(3, (-1, side)).unflatten(2, (-1, side))
        windows = grid.permute(0, 2, 4, 3, 5, 1)
        tokens: Tensor = self.transformer(windows.reshape(-1, side**2, features.shape[1]))
        return tokens.view(windows.shape).permute(0, 5, 1, 3, 2, 4).reshape(features.shape)


class VsrHe(Network):
    def __init__(self, scale: int = 4, channels: int = 120, blocks: int = 5) -> None:
        super().__init__()
        self.scales = (scale,)
        pyramids = [
            Residual(*(WindowBlock(channels, side) for side in _WINDOWS), conv(channels, channels))
            for _ in range(blocks)
        ]
        body = Residual(*pyramids, conv(channels, channels))
        self.layers = nn.Sequential(conv(3, channels), body, tail(channels, scale))

    def forward(self, small: Tensor, scale: int) -> Tensor:
        return shuffle_onto(small, padded_to(max(_WINDOWS), self.layers, small), scale)
