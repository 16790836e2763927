"""Pairs of degraded and sharp patches, cut where there is something to learn."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from screensr.benchmark.degradation import CODECS, Degradation
from screensr.core.errors import ScreensrError
from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.core.sphere import sphere_weights
from screensr.synth.page import Line
from screensr.training.data.captions import Captions, caption
from screensr.training.data.sources import Shot
from screensr.training.recipe import Data, Mixture
from screensr.video.convert import crop, resize, with_full_chroma
from screensr.video.encoding import round_trip

BORDER = 2
"""Input pixels at a patch's edge, which see too little around them to be judged."""

_VARIANTS = 3
_LARGEST_VIEW = Size(1920, 1200)
_EDGE_CONTRAST = 10
_PIXELS_PER_EDGE = 5
_MOST_PIXELS = 240_000
_FLAT_WEIGHT = 0.004


class Patches(NamedTuple):
    small: Pixels
    """(N, P, P, 3·frames)"""
    luma: Pixels
    """(N, 1, scale·P, scale·P)"""
    chroma: Pixels
    """(N, 2, scale·P/2, scale·P/2)"""
    area: Pixels
    """(N, 1, P, 1): the cosine of each row's latitude, if the frame is equirectangular."""
    captions: Captions
    """(N, …): the lines of text in each."""

    @property
    def scale(self) -> int:
        return int(self.luma.shape[2] // self.small.shape[1])


def make_patches(shot: Shot, data: Data, frames: int, random: Random) -> list[Patches]:
    """`frames` is how many the network looks at. Before a shot's first, the screen was still."""
    if shot.degraded is not None:
        pairs = [(shot.degraded, resize(shot.frames[-1], shot.frames[-1].size), shot.lines)]
    else:
        weights = [mixture.weight for mixture in data.degradations]
        mixtures = random.choices(data.degradations, weights, k=_VARIANTS)
        pairs = [_degrade(shot, mixture, data, random) for mixture in mixtures]
    cut = (
        _cut((small[:1] * frames + small)[-frames:], sharp, lines, data, random)
        for small, sharp, lines in pairs
    )
    return [patches for patches in cut if patches is not None]


def _degrade(
    shot: Shot, mix: Mixture, data: Data, random: Random
) -> tuple[list[Frame], Frame, Sequence[Line]]:
    """The frames degraded, the last one sharp, and its lines, at a random phase to the codec."""
    shrink = 1 if mix.crisp else mix.scale
    limit = _LARGEST_VIEW.times(1 / mix.scale if mix.crisp else 1)
    view = [
        _span(*sides, shrink, data.patch, random)
        for sides in zip(shot.frames[0].size, limit, strict=True)
    ]
    frames = [_view(with_full_chroma(frame), *view) for frame in shot.frames]
    lines = [ln._replace(box=ln.box.moved(-view[0].start, -view[1].start)) for ln in shot.lines]
    if mix.crisp:
        lines = [Line(line.box.scaled(mix.scale), "", line.kind) for line in lines]
    codec = random.choice(mix.codecs)
    subsample = codec == "vp8" or random.random() >= mix.full_chroma
    if subsample:
        frames = [resize(frame, frame.size, "bicubic") for frame in frames]
    encoding = CODECS[codec](random.randint(*sorted(mix.qp)))
    degradation = Degradation(encoding, shrink, random.choice(mix.kernels), subsample)
    small = list(map(degradation.shrink, frames))
    if len(small) == 1 and random.random() < data.switched:
        # Encoders treat new content in a predicted frame far more roughly than in a key frame.
        shift = random.random(), random.random()
        planes = (
            np.roll(p, np.multiply(p.shape, shift).astype(int), (0, 1)) for p in small[0].planes
        )
        small.insert(0, small[0].with_planes(planes))
    small = list(round_trip(small, encoding))[-len(frames) :]
    size = small[0].size.times(mix.scale)
    return small, resize(frames[-1], size, "lanczos" if mix.crisp else "bicubic"), lines


def _span(length: int, limit: int, scale: int, patch: int, random: Random) -> range:
    """A stretch of an axis that shrinks to an even length. It may overhang either end."""
    start = random.randint(0, max(0, length - limit)) - random.randrange(8 * scale)
    pairs = max(-(-min(length - start, limit) // (2 * scale)), patch // 2, 32)
    return range(start, start + 2 * scale * pairs)


def _view(frame: Frame, columns: range, rows: range) -> Frame:
    box = Box(columns.start, rows.start, columns.stop, rows.stop)
    inside = box & frame.box
    padding = (
        (inside.top - box.top, box.bottom - inside.bottom),
        (inside.left - box.left, box.right - inside.right),
    )
    return frame.with_planes(np.pad(plane, padding, "edge") for plane in crop(frame, inside).planes)


def _interest(small: Frame, data: Data) -> np.ndarray:
    """How much each pixel deserves to be a patch's centre, from 0 to 1."""
    contrast = np.abs(cv2.Laplacian(small.y, cv2.CV_32F))
    if data.sampling == "edges":  # On a screen these are mostly text.
        return np.asarray(contrast > _EDGE_CONTRAST)
    if data.sampling == "laplacian":  # The tenth of the tiles with the strongest gradients.
        tiles = cv2.blur(contrast, (data.patch, data.patch))
        return np.asarray(tiles > np.quantile(tiles, 0.9))
    return np.full(contrast.shape, 0.1)


def _text_rich(lines: Sequence[Line], scale: int, shape: tuple[int, ...], data: Data) -> np.ndarray:
    """The centres of the patches that have enough text in them."""
    text = np.zeros(shape, np.float32)
    for line in lines:
        if (box := line.box.scaled(1 / scale) & Box(0, 0, shape[1], shape[0])).area:
            text[box.slices] = 1
    return np.asarray(cv2.blur(text, (data.patch, data.patch)) > data.text_threshold)


def _draw(weights: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    totals = np.cumsum(weights)
    places = totals.searchsorted(generator.random(count if totals[-1] else 0) * totals[-1])
    return np.stack(np.unravel_index(places, weights.shape), 1)


def _places(small: Frame, lines: Sequence[Line], scale: int, data: Data, seed: int) -> list[Box]:
    generator, patch, interest = np.random.default_rng(seed), data.patch, _interest(small, data)
    rich = interest * _text_rich(lines if data.text_rich else (), scale, interest.shape, data)

    def count(weights: np.ndarray, share: float) -> int:
        # The same page has fewer edge pixels at a larger scale, but deserves as many patches.
        pixels = min(weights.sum() * (scale / 3) ** 2 * _PIXELS_PER_EDGE, _MOST_PIXELS)
        return data.patches_in(share * pixels) if share else 0

    others = _draw(interest + _FLAT_WEIGHT, count(interest, 1 - data.text_rich), generator)
    others += generator.integers(-4, 5, others.shape)
    centres = np.concatenate([_draw(rich, count(rich, data.text_rich), generator), others])
    corners = (centres - patch // 2).clip(0, np.array(interest.shape) - patch) // 2 * 2
    return [Box.at(left, top, Size(patch, patch)) for top, left in corners.tolist()]


def _cut(
    smalls: list[Frame], sharp: Frame, lines: Sequence[Line], data: Data, random: Random
) -> Patches | None:
    small = smalls[-1]
    scale = round(sharp.size.width / small.size.width)
    if small.size.times(scale) != sharp.size or min(small.size) < data.patch:
        raise ScreensrError(f"a degraded clip of {small.size} does not fit its {sharp.size} source")
    if not (boxes := _places(small, lines, scale, data, random.getrandbits(63))):
        return None
    stacked = np.dstack([plane for frame in smalls for plane in with_full_chroma(frame).planes])
    chroma = np.stack([sharp.u, sharp.v])
    area = np.rint(255 * sphere_weights(small.size.height)).astype(np.uint8)
    return Patches(
        np.stack([stacked[box.slices] for box in boxes]),
        np.stack([sharp.y[None, *box.scaled(scale).slices] for box in boxes]),
        np.stack([chroma[:, *box.scaled(scale / 2).slices] for box in boxes]),
        np.stack([area[None, box.top : box.bottom, None] for box in boxes]),
        caption([box.grown(-BORDER).scaled(scale) for box in boxes], lines),
    )
