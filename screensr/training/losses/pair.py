"""What a loss is given."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from screensr.networks.network import split_planes
from screensr.networks.rgb import to_rgb
from screensr.training.data.batch import Batch
from screensr.training.data.patches import BORDER


def inside(planes: Tensor, margin: int) -> Tensor:
    return planes[..., margin:-margin, margin:-margin]


class Picture(NamedTuple):
    luma: Tensor
    chroma: Tensor

    def judged(self, scale: int) -> Picture:
        margin = BORDER * scale
        return Picture(inside(self.luma, margin), inside(self.chroma, margin // 2))

    def rgb(self) -> Tensor:
        chroma = functional.interpolate(self.chroma, scale_factor=2, mode="bilinear")
        return to_rgb(torch.cat([self.luma, chroma], 1))


class Pair(NamedTuple):
    made: Picture
    true: Picture
    area: Tensor
    """The share of a sphere that each luma pixel would cover in equirectangular video."""
    chroma_weight: float
    captions: Tensor
    doubt: Tensor | None = None
    """The network's logit for each input pixel, if it has one."""
    taught: Picture | None = None
    """What the recipe's teacher made."""

    @classmethod
    def of(
        cls,
        large: Tensor,
        batch: Batch,
        chroma_weight: float,
        doubt: Tensor | None = None,
        taught: Picture | None = None,
    ) -> Pair:
        made = Picture(*split_planes(large.float())).judged(batch.magnification)
        area = functional.interpolate(inside(batch.area, BORDER), made.luma.shape[2:])
        return cls(
            made,
            Picture(batch.luma, batch.chroma).judged(batch.magnification),
            area,
            chroma_weight,
            batch.captions,
            None if doubt is None else inside(doubt.float(), BORDER),
            taught and taught.judged(batch.magnification),
        )

    def over_planes(self, distance: Callable[[Tensor], Tensor]) -> Tensor:
        """The mean `distance` of the error in luma, plus that of the error in chroma, weighted."""
        luma, chroma = (distance(a - b).mean() for a, b in zip(self.made, self.true, strict=True))
        return luma + self.chroma_weight * chroma
