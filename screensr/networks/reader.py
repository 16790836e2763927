"""A small CTC recogniser, through which a loss can ask whether text reads."""

from torch import Tensor, nn

from screensr.networks.alphabet import ALPHABET, STRIP_HEIGHT
from screensr.networks.layers import Residual

STRIDE = 2


class Reader(nn.Module):
    """It sees about two characters to either side, so it must read shapes and cannot guess words.

    Maps normalised strips (N, 1, STRIP_HEIGHT, W) to log probabilities (N, W / STRIDE, alphabet).
    """

    def __init__(self, channels: int = 128, blocks: int = 2) -> None:
        super().__init__()

        def along() -> nn.Module:
            return nn.Conv2d(channels, channels, (1, 3), padding=(0, 1))

        self.features = nn.Sequential(
            nn.Conv2d(1, channels // 4, 6, STRIDE, 2),
            nn.ReLU(),
            nn.Conv2d(channels // 4, channels // 2, (4, 3), (2, 1), 1),
            nn.ReLU(),
            nn.Conv2d(channels // 2, channels, (STRIP_HEIGHT // 4, 3), padding=(0, 1)),
            *(Residual(nn.ReLU(), along(), nn.ReLU(), along()) for _ in range(blocks)),
            nn.ReLU(),
        )
        self.classes = nn.Linear(channels, len(ALPHABET))

    def forward(self, strips: Tensor) -> Tensor:
        logits: Tensor = self.classes(self.features(strips)[:, :, 0].transpose(1, 2))
        return logits.float().log_softmax(2)
