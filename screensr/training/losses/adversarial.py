"""How easily a U-Net discriminator, trained alongside, tells the result from the truth."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm

from screensr.training.losses.pair import Pair


def _layer(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(spectral_norm(layer), nn.LeakyReLU(0.2))


class UNetDiscriminator(nn.Module):
    """Gives each pixel a logit of being real."""

    def __init__(self, channels: int = 64) -> None:
        super().__init__()
        widths = [channels, 2 * channels, 4 * channels]
        self.first = nn.Sequential(nn.Conv2d(3, channels, 3, padding=1), nn.LeakyReLU(0.2))
        self.down = nn.ModuleList(_layer(width, 2 * width, 2) for width in widths)
        self.up = nn.ModuleList(_layer(2 * width, width) for width in reversed(widths))
        self.last = nn.Sequential(_layer(channels, channels), nn.Conv2d(channels, 1, 3, padding=1))

    def forward(self, rgb: Tensor) -> Tensor:
        levels = [self.first(rgb)]
        for layer in self.down:
            levels.append(layer(levels[-1]))
        features = levels.pop()
        for layer, skip in zip(self.up, reversed(levels), strict=True):
            features = skip + layer(
                functional.interpolate(features, skip.shape[2:], mode="bilinear")
            )
        logits: Tensor = self.last(features)
        return logits


class Adversarial(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.discriminator = UNetDiscriminator()
        self._optimiser = torch.optim.Adam(self.parameters(), 1e-4, (0.9, 0.99))

    def forward(self, pair: Pair) -> Tensor:
        """Takes one step of the discriminator's own training first."""
        made = pair.made.rgb()
        fake, real = self.discriminator(torch.cat([made.detach(), pair.true.rgb()])).chunk(2)
        self._optimiser.zero_grad()
        (functional.softplus(fake) + functional.softplus(-real)).mean().backward()
        self._optimiser.step()
        return functional.softplus(-self.discriminator(made)).mean()

    def get_extra_state(self) -> Any:
        return self._optimiser.state_dict()

    def set_extra_state(self, state: Any) -> None:
        self._optimiser.load_state_dict(state)
