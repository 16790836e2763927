"""Distances between pixels."""

import torch
from torch import Tensor
from torch.nn import functional

from screensr.training.losses.pair import Pair


def patch_rms(error: Tensor) -> Tensor:
    return (error.square().mean((1, 2, 3)) + 1e-6).sqrt()


def rms(pair: Pair) -> Tensor:
    """The root keeps a few hopeless patches from outweighing the many that can be read."""
    return pair.over_planes(patch_rms)


def teacher(pair: Pair) -> Tensor:
    """A better model's output is a steadier target than a truth that cannot all be recovered."""
    assert pair.taught is not None
    return rms(pair._replace(true=pair.taught))


def l1(pair: Pair) -> Tensor:
    return pair.over_planes(torch.abs)


def charbonnier(pair: Pair) -> Tensor:
    return pair.over_planes(lambda error: (error.square() + 1e-6).sqrt())


def weighted_l1(pair: Pair) -> Tensor:
    return pair.over_planes(lambda e: e.abs() * functional.interpolate(pair.area, e.shape[2:]))


def fft(pair: Pair) -> Tensor:
    return pair.over_planes(lambda error: torch.view_as_real(torch.fft.rfft2(error)).abs())


def edge(pair: Pair) -> Tensor:
    return pair.over_planes(lambda e: e.diff(dim=2).abs().mean() + e.diff(dim=3).abs().mean())
