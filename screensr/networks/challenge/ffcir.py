"""Team FFCIR (ICIP 2024): SAFMN without LayerNorm, with GRN and a Fourier branch."""

import torch
from spandrel.architectures.SAFMN.__arch.safmn import CCM, SAFM
from torch import Tensor, nn

from screensr.networks.challenge.initialisation import high_pass
from screensr.networks.layers import Residual, conv, padded_to, shuffle_onto, tail
from screensr.networks.network import Network


class GlobalResponseNorm(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gain, self.bias = (nn.Parameter(torch.zeros(channels)) for _ in range(2))

    def forward(self, features: Tensor) -> Tensor:
        energy = (features.float().square().mean((2, 3), keepdim=True) + 1e-12).sqrt()
        share = (energy / energy.mean(1, keepdim=True)).to(features)
        return features * (1 + self.gain[:, None, None] * share) + self.bias[:, None, None]


class Spectral(nn.Module):
    """A 1×1 convolution of the spectrum, as in fast Fourier convolution."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mix = nn.Sequential(conv(2 * channels, 2 * channels, 1), nn.LeakyReLU(0.2))

    def forward(self, features: Tensor) -> Tensor:
        spectrum = torch.fft.rfft2(features.float(), norm="ortho")
        mixed = self.mix(torch.cat([spectrum.real, spectrum.imag], 1).to(features)).float()
        spectrum = torch.complex(*mixed.chunk(2, 1))
        change: Tensor = torch.fft.irfft2(spectrum, features.shape[2:], norm="ortho")
        return features + change.to(features)


class Branches(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // 2
        self.spatial = SAFM(channels)
        self.frequency = nn.Sequential(
            conv(channels, channels), nn.LeakyReLU(0.2), conv(channels, half, 1),
            Spectral(half), conv(half, channels, 1),
        )  # fmt: skip

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([self.spatial(features), self.frequency(features)], 1)


class Ffcir(Network):
    def __init__(self, scale: int = 4, channels: int = 36, blocks: int = 8) -> None:
        super().__init__()
        self.scales = (scale,)
        body = Residual()
        for _ in range(blocks):
            body.append(Residual(Branches(channels), conv(2 * channels, channels, 1)))
            body.append(Residual(CCM(channels, 2)))
        self.layers = nn.Sequential(
            high_pass(conv(3, channels)), GlobalResponseNorm(channels), body, tail(channels, scale)
        )

    def forward(self, small: Tensor, scale: int) -> Tensor:
        return shuffle_onto(small, padded_to(8, self.layers, small), scale)
