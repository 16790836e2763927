"""A recogniser grown from the trained `Reader`, so that a CPU can finish it in half an hour."""

import unicodedata

import torch
from torch import Tensor, nn

from screensr.networks.alphabet import ALPHABET, STEP, SYMBOLS
from screensr.networks.checkpoint import load_helper
from screensr.networks.ink import Ink
from screensr.networks.reader import Reader
from screensr.networks.recogniser import LineBlock

_ACCENT_BIAS, _NEW_BIAS = -4, -6


class SmallRecogniser(nn.Module):
    """The reader's layers, with a second input, every symbol, and a wider view along the line."""

    def __init__(self, blocks: int = 3) -> None:
        super().__init__()
        reader = load_helper("reader", Reader)
        channels = reader.classes.in_features
        self.features = Reader(channels).features
        self.features[0] = nn.Conv2d(2, channels // 4, 6, STEP, 2)
        self.down = nn.Linear(2 * channels, channels)
        self.blocks = nn.ModuleList(LineBlock(channels) for _ in range(blocks))
        self.up = nn.Linear(channels, 2 * channels, bias=False)
        self.up.weight.data *= 0.05
        self.classes = nn.Linear(channels, len(SYMBOLS))
        self._start_from(reader)

    @torch.no_grad()
    def _start_from(self, reader: Reader) -> None:
        """Read the restored picture as `reader` does, and an accented letter as its plain one."""
        state = reader.features.state_dict()
        state["0.weight"] = torch.cat([0 * state["0.weight"], state["0.weight"]], 1)
        self.features.load_state_dict(state)
        self.classes.bias.fill_(_NEW_BIAS)
        for code, symbol in enumerate(SYMBOLS):
            if (old := ALPHABET.find(unicodedata.normalize("NFD", symbol or "\0")[0])) >= 0:
                self.classes.weight[code] = reader.classes.weight[old]
                self.classes.bias[code] = reader.classes.bias[old]
                self.classes.bias[code] += _ACCENT_BIAS * (not symbol.isascii())

    def forward(self, strips: Tensor, inside: Tensor | None = None) -> Tensor:
        """As `Recogniser.forward`."""
        inside = torch.ones_like(strips[:, 0, 0]) if inside is None else inside
        strips = Ink.of(strips[:, 1:], inside).normalised(strips) * inside[:, None, None]
        steps = self.features(strips.contiguous(memory_format=torch.channels_last)).permute(
            0, 2, 3, 1
        )
        line = self.down(steps.reshape(strips.shape[0], 1, -1, self.down.in_features))
        for block in self.blocks:
            line = block(line * inside[:, None, :: 2 * STEP, None])
        logits: Tensor = self.classes(steps + self.up(line).reshape(steps.shape))
        return logits[:, 0].float().log_softmax(2)
