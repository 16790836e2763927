"""Frames as a network takes and gives them."""

from typing import NamedTuple

import cv2
import numpy as np

from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.inference.cells import CELL
from screensr.inference.engine import Engine, Planes
from screensr.inference.tiles import Tiler
from screensr.networks.card import Card
from screensr.video.convert import crop, pad, resize, with_full_chroma

LARGEST_FACTOR = 4
"""The most that a network of scale 1 has learnt to restore. Lanczos does the rest."""


class Layout(NamedTuple):
    """How a network enlarges frames of one size."""

    card: Card
    small: Size
    size: Size
    """Of its result."""

    @classmethod
    def of(cls, card: Card, small: Size, wanted: Size) -> Layout:
        if card.scale > 1:
            return cls(card, small, small.times(card.scale))
        most = small.times(LARGEST_FACTOR)
        return cls(
            card, small, Size(min(wanted.width, most.width), min(wanted.height, most.height))
        )

    @property
    def side(self) -> int:
        """Of a cell, in the result's pixels."""
        return CELL * self.card.stride * self.card.scale

    @property
    def grid(self) -> Size:
        return self.size.rounded_up(self.side).times(1 / self.side)

    def plain(self, small: Frame) -> Frame:
        """The Lanczos enlargement, 4:2:0, padded to whole cells."""
        return pad(resize(small, self.size), self.grid.times(self.side))

    def network_input(self, small: Frame, plain: Frame) -> Frame:
        if self.card.scale == 1:
            return plain
        return pad(with_full_chroma(small), self.grid.times(CELL * self.card.stride))

    def result(self, small: Frame, plain: Frame, planes: Planes, subsample: bool) -> Frame:
        """Without the padding. For 4:4:4, the network's change is added to full plain chroma."""
        box = Box.at(0, 0, self.size)
        if subsample:
            return crop(small.with_planes(planes), box)
        full = resize(small, self.size, subsample=False)
        u, v = (
            cv2.add(sharp, cv2.resize(change, plain.size)[box.slices], dtype=cv2.CV_8U)
            for sharp, new, old in zip(full.planes[1:], planes[1:], plain.planes[1:], strict=True)
            for change in [cv2.subtract(new, old, dtype=cv2.CV_16S)]
        )
        return small.with_planes([planes[0][box.slices], np.asarray(u), np.asarray(v)])


def packed(frame: Frame, window: Box) -> Pixels:
    """As (H, W, 3) Y'CbCr. Subsampled chroma is repeated, which a network can undo exactly."""
    y, *chroma = crop(frame, window).planes
    if frame.subsampled:
        nearest = cv2.INTER_NEAREST
        chroma = [np.asarray(cv2.resize(c, window.size, interpolation=nearest)) for c in chroma]
    return np.asarray(cv2.merge([y, *chroma]), np.uint8)


def run_tile(engine: Engine, frames: list[Frame], tile: Box) -> Planes:
    """The output for a tile of cells, from the network's input frames, the current one last."""
    tiler, scale = Tiler.of(engine.card), engine.card.scale
    window, inner = tiler.window(tile, frames[0].size.times(1 / tiler.side))
    parts = [packed(frame, window) for frame in frames]
    y, u, v = engine.run(np.concatenate(parts, 2) if len(parts) > 1 else parts[0])
    half = inner.scaled(scale / 2).slices
    return y[inner.scaled(scale).slices], u[half], v[half]


def copied(frame: Frame) -> Frame:
    return frame.with_planes(plane.copy() for plane in frame.planes)


def same_planes(first: Planes, second: Planes) -> bool:
    return len(first) == len(second) and all(
        a.shape == b.shape and cv2.norm(a, b, cv2.NORM_INF) == 0
        for a, b in zip(first, second, strict=True)
    )
