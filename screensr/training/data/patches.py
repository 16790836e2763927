"""Pairs of degraded and sharp patches, cut where there is something to learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from torch import Tensor

from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Pixels, Size
from screensr.core.sphere import sphere_weights
from screensr.synth.page import Line
from screensr.training.data.batch import Batch
from screensr.training.data.captions import Captions, caption
from screensr.training.data.degrading import Degraded, degrade
from screensr.training.data.finder import Finder
from screensr.training.data.sources import Original, Shot, rendered_shot
from screensr.training.recipe import Data
from screensr.video.convert import crop, resize, with_full_chroma

BORDER = 2
"""Trunk positions at the edge of a patch, which see too little around them to be judged."""

_VARIANTS = 4
_MOVING_FRAMES = 3
_CAMERA_WEIGHT = 0.06
_FULL_CHROMA_SHARE = 0.2
_EDGE_CONTRAST = 10
_PIXELS_PER_EDGE = 5
_MOST_PIXELS = 240_000
_FLAT_WEIGHT = 0.004


class Patches(NamedTuple):
    small: Pixels
    """(N, P, P, 3·frames); for a restoring network, plainly enlarged to the size of `luma`."""
    luma: Pixels
    """(N, 1, scale·P, scale·P)"""
    chroma: Pixels
    """(N, 2, scale·P/2, scale·P/2)"""
    area: Pixels
    """(N, 1, P, 1): the cosine of each row's latitude, if the frame is equirectangular."""
    captions: Captions
    """(N, …): the lines of text in each."""


@dataclass(frozen=True)
class PatchSampler:
    data: Data
    frames: int = 1
    """How many the network looks at. Before a shot's first, the screen was still."""
    reads: bool = False
    """Whether the text's places are needed even if the sampling ignores them."""
    stride: int = 1
    """The network's. Above 1, the input is enlarged plainly first."""

    def __call__(self, original: Original | None, random: Random) -> list[tuple[np.ndarray, ...]]:
        data = self.data
        count = max(_MOVING_FRAMES, self.frames) if random.random() < data.moving else 1
        if original is None:
            return self._patches(rendered_shot(random, count, data.other_scripts), random)
        finds = (self.reads or data.text_rich) and data.finder != "none"
        finder = Finder(data.finder) if finds else None
        shot = original.shot(random, count, random.random() < data.inverted, finder)
        try:
            return self._patches(shot, random)
        except ScreensrError as error:
            raise ScreensrError(f"{original.path}: {error}") from None

    def batch(self, tensors: list[Tensor]) -> Batch:
        small, luma, chroma, area = (tensor / 255 for tensor in tensors[:-1])
        area = area.expand(-1, -1, -1, area.shape[2])
        return Batch(small.permute(0, 3, 1, 2), luma, chroma, area, tensors[-1])

    def share(self, shapes: tuple[tuple[int, ...], ...]) -> float:
        mixtures, scale = self.data.degradations, shapes[1][1] // shapes[0][1]
        weight = sum(mixture.weight for mixture in mixtures if mixture.scale == scale)
        return weight / sum(mixture.weight for mixture in mixtures) or 1

    def _patches(self, shot: Shot, random: Random) -> list[tuple[np.ndarray, ...]]:
        data = self.data
        if shot.degraded is not None:
            sharp = resize(shot.frames[-1], shot.frames[-1].size)
            samples = [Degraded(shot.degraded, sharp, shot.lines)]
        else:
            weights = [mixture.weight for mixture in data.degradations]
            samples = [
                degrade(shot, mix, data, random, (data.patch + 4) * max(mix.scale, self.stride))
                for mix in random.choices(data.degradations, weights, k=_VARIANTS)
            ]
        cut = (self._cut(sample, random) for sample in samples)
        return [patches for patches in cut if patches is not None]

    def _cut(self, sample: Degraded, random: Random) -> Patches | None:
        if self.stride > 1:
            sample = plainly_enlarged(sample, self.stride, random)
        smalls, sharp = (
            (sample.frames[:1] * self.frames + sample.frames)[-self.frames :],
            sample.sharp,
        )
        grid = smalls[-1].size.times(1 / self.stride)
        scale = round(sharp.size.width / grid.width)
        if grid.times(scale) != sharp.size or min(grid) < self.data.patch:
            raise ScreensrError(f"a degraded clip of {grid} does not fit its {sharp.size} source")
        luma = cv2.resize(smalls[-1].y, grid, interpolation=cv2.INTER_AREA)
        if not (boxes := _places(luma, sample, scale, self.data, random.getrandbits(63))):
            return None
        stacked = cv2.merge([plane for frame in smalls for plane in with_full_chroma(frame).planes])
        chroma = np.stack([sharp.u, sharp.v])
        area = np.rint(255 * sphere_weights(grid.height)).astype(np.uint8)
        return Patches(
            np.stack([stacked[box.scaled(self.stride).slices] for box in boxes]),
            np.stack([sharp.y[None, *box.scaled(scale).slices] for box in boxes]),
            np.stack([chroma[:, *box.scaled(scale / 2).slices] for box in boxes]),
            np.stack([area[None, box.top : box.bottom, None] for box in boxes]),
            caption([box.grown(-BORDER).scaled(scale) for box in boxes], sample.lines),
        )


def plainly_enlarged(sample: Degraded, stride: int, random: Random) -> Degraded:
    """With one 4:4:4 frame of the size of `sharp`, as a restoring network is given it, and both cut
    to multiples of twice the stride. Cameras are to come out as they go in."""
    received, sharp = sample.frames[-1], sample.sharp
    plain = resize(received, sharp.size)
    if sample.cameras:
        sharp = sharp.with_planes(plane.copy() for plane in sharp.planes)
        for box in sample.cameras:
            for target, source, zoom in zip(sharp.planes, plain.planes, (1, 0.5, 0.5), strict=True):
                target[box.scaled(zoom).slices] = source[box.scaled(zoom).slices]
    if not received.subsampled or random.random() < _FULL_CHROMA_SHARE:
        plain = resize(with_full_chroma(received), sharp.size, subsample=False)
    else:
        u, v = (
            cv2.resize(p, sharp.size, interpolation=cv2.INTER_NEAREST) for p in plain.planes[1:]
        )
        plain = plain.with_planes([plain.y, np.asarray(u, np.uint8), np.asarray(v, np.uint8)])
    left, top = (0 if sample.is_aligned else 2 * random.randrange(stride) for _ in range(2))
    width, height = (
        (side - start) // (2 * stride) * 2 * stride
        for side, start in zip(sharp.size, (left, top), strict=True)
    )
    view = Box.at(left, top, Size(width, height))
    lines = [line._replace(box=line.box.moved(-left, -top)) for line in sample.lines]
    return sample._replace(frames=[crop(plain, view)], sharp=crop(sharp, view), lines=lines)


def _interest(luma: np.ndarray, data: Data) -> np.ndarray:
    """How much each pixel deserves to be a patch's centre, from 0 to 1."""
    contrast = np.abs(cv2.Laplacian(luma, cv2.CV_32F))
    if data.sampling == "edges":  # On a screen these are mostly text.
        return np.asarray(contrast > _EDGE_CONTRAST, np.float32)
    if data.sampling == "laplacian":  # The tenth of the tiles with the strongest gradients.
        tiles = cv2.blur(contrast, (data.patch, data.patch))
        return np.asarray(tiles > np.quantile(tiles, 0.9), np.float32)
    return np.full(contrast.shape, 0.1)


def _text_rich(lines: Sequence[Line], scale: int, shape: tuple[int, ...], data: Data) -> np.ndarray:
    """The centres of the patches that have enough text in them."""
    text = np.zeros(shape, np.float32)
    for line in lines:
        if (box := line.box.scaled(1 / scale) & Box(0, 0, shape[1], shape[0])).area:
            text[box.slices] = 1
    return np.asarray(cv2.blur(text, (data.patch, data.patch)) > data.text_threshold)


def _draw(weights: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    totals = np.cumsum(weights, dtype=float)
    places = totals.searchsorted(generator.random(count if totals[-1] else 0) * totals[-1])
    return np.stack(np.unravel_index(places, weights.shape), 1)


def _places(luma: np.ndarray, sample: Degraded, scale: int, data: Data, seed: int) -> list[Box]:
    generator, patch, interest = np.random.default_rng(seed), data.patch, _interest(luma, data)
    for box in sample.cameras:
        interest[box.scaled(1 / scale).slices] = _CAMERA_WEIGHT
    lines = sample.lines if data.text_rich else ()
    rich = interest * _text_rich(lines, scale, interest.shape, data)

    def count(weights: np.ndarray, share: float) -> int:
        # The same page has fewer edge pixels at a larger scale, but deserves as many patches.
        pixels = min(weights.sum() * (scale / 3) ** 2 * _PIXELS_PER_EDGE, _MOST_PIXELS)
        return data.patches_in(share * pixels) if share else 0

    others = _draw(interest + _FLAT_WEIGHT, count(interest, 1 - data.text_rich), generator)
    others += generator.integers(-4, 5, others.shape)
    centres = np.concatenate([_draw(rich, count(rich, data.text_rich), generator), others])
    corners = (centres - patch // 2).clip(0, np.array(interest.shape) - patch) // 2 * 2
    return [Box.at(left, top, Size(patch, patch)) for top, left in corners.tolist()]
