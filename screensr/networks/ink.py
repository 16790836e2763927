"""Strips of text brought to one polarity and contrast, as the text networks take them."""

from typing import NamedTuple

import torch
from torch import Tensor

_FAINTEST = 0.02
_LARGEST = 6


class Ink(NamedTuple):
    mean: Tensor
    deviation: Tensor
    """Negative for dark text on light."""

    @classmethod
    def of(cls, strips: Tensor, columns: Tensor) -> Ink:
        """Of (N, 1, H, W) strips, within the (N, W) columns that belong to their lines."""
        margin = strips.shape[2] // 6
        band = strips[:, :, margin:-margin]
        weights = columns[:, None, None].expand_as(band)

        def mean(values: Tensor) -> Tensor:
            return (values * weights).sum((2, 3), keepdim=True) / weights.sum((2, 3), keepdim=True)

        centred = band - mean(band)
        deviation = mean(centred.square()).sqrt().clamp_min(_FAINTEST)
        return cls(mean(band), torch.where(mean(centred**3) < 0, -deviation, deviation))

    def normalised(self, strips: Tensor) -> Tensor:
        return ((strips - self.mean) / self.deviation).clamp(-_LARGEST, _LARGEST)
