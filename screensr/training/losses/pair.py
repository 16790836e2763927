"""What a loss is given."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from screensr.models.network import split_planes
from screensr.models.rgb import to_rgb
from screensr.training.pool import Batch

_BORDER = 2
"""Input pixels at a patch's edge, which see too little around them to be judged."""


class Picture(NamedTuple):
    luma: Tensor
    chroma: Tensor

    def rgb(self) -> Tensor:
        chroma = functional.interpolate(self.chroma, scale_factor=2, mode="bilinear")
        return to_rgb(torch.cat([self.luma, chroma], 1))


class Pair(NamedTuple):
    made: Picture
    true: Picture
    area: Tensor
    """The share of a sphere that each luma pixel would cover in equirectangular video."""
    chroma_weight: float

    @classmethod
    def of(cls, large: Tensor, batch: Batch, chroma_weight: float) -> "Pair":
        margin = _BORDER * batch.scale

        def inside(luma: Tensor, chroma: Tensor) -> Picture:
            half = margin // 2
            return Picture(
                luma[..., margin:-margin, margin:-margin], chroma[..., half:-half, half:-half]
            )

        made = inside(*split_planes(large.float()))
        area = functional.interpolate(
            batch.area[..., _BORDER:-_BORDER, _BORDER:-_BORDER], made.luma.shape[2:]
        )
        return cls(made, inside(batch.luma, batch.chroma), area, chroma_weight)

    def over_planes(self, distance: Callable[[Tensor], Tensor]) -> Tensor:
        """The mean `distance` of the error in luma, plus that of the error in chroma, weighted."""
        luma, chroma = (distance(a - b).mean() for a, b in zip(self.made, self.true, strict=True))
        return luma + self.chroma_weight * chroma
