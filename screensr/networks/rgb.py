"""Between the networks' Y'CbCr and the RGB, from 0 to 1, that outside networks expect."""

import torch
from torch import Tensor

_RED, _BLUE = 0.2126, 0.0722
_LUMA = torch.tensor([_RED, 1 - _RED - _BLUE, _BLUE])
_FROM_RGB = torch.stack([
    _LUMA * 219,
    (torch.eye(3)[2] - _LUMA) * 112 / (1 - _BLUE),
    (torch.eye(3)[0] - _LUMA) * 112 / (1 - _RED),
]) / 255  # fmt: skip
_TO_RGB = _FROM_RGB.inverse()
_BLACK = torch.tensor([16, 128, 128]).view(3, 1, 1) / 255


def to_rgb(pictures: Tensor) -> Tensor:
    return torch.einsum("oc,nchw->nohw", _TO_RGB.to(pictures), pictures - _BLACK.to(pictures))


def from_rgb(pictures: Tensor) -> Tensor:
    return torch.einsum("oc,nchw->nohw", _FROM_RGB.to(pictures), pictures) + _BLACK.to(pictures)
