"""What one step of training learns from."""

from typing import NamedTuple

from torch import Tensor


class Batch(NamedTuple):
    """`Patches` on the device: (N, C, H, W) from 0 to 1, and their captions."""

    small: Tensor
    luma: Tensor
    chroma: Tensor
    area: Tensor
    captions: Tensor

    @property
    def scale(self) -> int:
        """Output pixels for each of the input's, which is 1 for a restoring network."""
        return self.luma.shape[-1] // self.small.shape[-1]

    @property
    def magnification(self) -> int:
        """Output pixels for each position of the network's trunk."""
        return self.luma.shape[-1] // self.area.shape[-1]
