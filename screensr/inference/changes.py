"""Which cells of a frame must be computed again."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.inference.scrolling import find_shift
from screensr.video.convert import pad, with_full_chroma

CELL = 4
"""The side of the squares that are tracked, in input pixels."""

Cells = NDArray[np.bool_]

_NOISE = 3
"""Levels by which a pixel may differ from the one last accepted: a codec's flutter."""
_SHADE = 1
"""The same for a whole cell, where even a faint old shade would show as a ghost."""
_HALO = 2
"""How far a pixel has a marked effect on the output."""
_FLAT_RANGE = 1


class Change(NamedTuple):
    pixels: Pixels
    """The frame, `in_whole_cells`."""
    detailed: Cells
    """Changed cells that need the network."""
    flat: Cells
    """Changed cells of one colour, which do not."""
    scrolled: Cells
    """Changed cells that show what was `shift` pixels away, and can be copied from there."""
    shift: tuple[int, int]


def as_cells(plane: Pixels, side: int) -> Pixels:
    """A view whose first two axes pick a cell."""
    rows, columns = plane.shape[0] // side, plane.shape[1] // side
    return plane.reshape(rows, side, columns, side, *plane.shape[2:]).swapaxes(1, 2)


def bounds(cells: Cells) -> Box:
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(cells).view(np.uint8))
    return Box.at(left, top, Size(width, height))


def _extreme(pixels: Pixels, operation: int) -> Pixels:
    """Each cell's greatest or least value in each channel, its halo included."""
    window = np.ones((CELL + 2 * _HALO,) * 2, np.uint8)
    spread = cv2.morphologyEx(pixels, operation, window, anchor=(_HALO, _HALO))
    return np.asarray(spread[::CELL, ::CELL], np.uint8)


def _exceeds(values: Pixels, limit: int) -> Cells:
    return np.maximum(np.maximum(values[..., 0], values[..., 1]), values[..., 2]) > limit


def in_whole_cells(frame: Frame) -> Pixels:
    """As (H, W, 3) Y'CbCr, padded by repeating its last row and column."""
    padded = pad(with_full_chroma(frame), frame.size.rounded_up(CELL))
    return np.asarray(cv2.merge(padded.planes), np.uint8)


def detailed_cells(pixels: Pixels) -> Cells:
    contrast = _extreme(pixels, cv2.MORPH_DILATE) - _extreme(pixels, cv2.MORPH_ERODE)
    return _exceeds(contrast, _FLAT_RANGE)


class ChangeTracker:
    """Compares each frame with the pixels last accepted, not with the frame before, so that a
    slow change adds up until it counts.

    With a `scroll_step`, it looks for cells that have moved by a multiple of that many pixels.
    """

    def __init__(self, size: Size, scroll_step: int | None = None) -> None:
        self._scroll_step = scroll_step
        self.grid = Size(-(-size.width // CELL), -(-size.height // CELL))
        self._accepted: Pixels | None = None
        self._last: Frame | None = None

    def update(self, frame: Frame, deferred: Cells | None = None) -> Change | None:
        """Accept what changed, and the cells still `deferred`. Returns None if there are none."""
        if self._last and deferred is None and same_picture(frame, self._last):
            return None
        pixels = in_whole_cells(frame)
        # The caller may reuse its buffers.
        self._last = frame.with_planes(plane.copy() for plane in frame.planes)
        is_first = self._accepted is None
        changed = self._changed(pixels)
        if deferred is not None:
            changed |= deferred
        if not changed.any():
            return None
        assert self._accepted is not None
        area = bounds(changed).grown(1) & Box.at(0, 0, self.grid)
        view = pixels[area.scaled(CELL).slices]
        detailed = np.zeros_like(changed)
        detailed[area.slices] = detailed_cells(view)
        # Cells that are deferred show a plain enlargement, which must not be copied as finished.
        may_scroll = deferred is None and not is_first
        scrolled, shift = self._scroll(pixels, changed & detailed & may_scroll)
        changed &= ~scrolled
        self._accept(view, area, changed)
        return Change(pixels, changed & detailed, changed & ~detailed, scrolled, shift)

    def _accept(self, source: Pixels, area: Box, cells: Cells) -> None:
        assert self._accepted is not None
        mask = cv2.resize(
            cells[area.slices].astype(np.uint8),
            source.shape[1::-1],
            interpolation=cv2.INTER_NEAREST,
        )
        cv2.copyTo(source, mask, self._accepted[area.scaled(CELL).slices])

    def _scroll(self, pixels: Pixels, cells: Cells) -> tuple[Cells, tuple[int, int]]:
        """Those of the cells that have only moved. What they were computed from moves with them,
        so that small differences still add up."""
        assert self._accepted is not None
        scrolled, step = np.zeros_like(cells), self._scroll_step
        shift = find_shift(self._accepted, pixels, cells, CELL) if step else None
        if not step or not shift or shift[0] % step or shift[1] % step:
            return scrolled, (0, 0)
        grid = Box.at(0, 0, self.grid)
        # Along the shift, keep clear of the frame's edge, where the network saw no surroundings.
        (left, right), (top, bottom) = (
            (-(-move // CELL) + bool(move), side + move // CELL - bool(move))
            for move, side in zip(shift, self.grid, strict=True)
        )
        if (area := bounds(cells).grown(1) & grid & Box(left, top, right, bottom)).area:
            before = self._accepted[area.scaled(CELL).moved(-shift[0], -shift[1]).slices].copy()
            same = ~_differs(pixels[area.scaled(CELL).slices], before)
            scrolled[area.slices] = cells[area.slices] & same
            self._accept(before, area, scrolled)
        return scrolled, shift

    def _changed(self, pixels: Pixels) -> Cells:
        if self._accepted is None:
            self._accepted = pixels.copy()
            return np.ones(self.grid[::-1], bool)
        return _differs(pixels, self._accepted)


def _differs(first: Pixels, second: Pixels) -> Cells:
    difference = np.asarray(cv2.absdiff(first, second), np.uint8)
    grid = Box.of(first).size.times(1 / CELL)
    mean = np.asarray(cv2.resize(difference, grid, interpolation=cv2.INTER_AREA), np.uint8)
    return _exceeds(_extreme(difference, cv2.MORPH_DILATE), _NOISE) | _exceeds(mean, _SHADE)


def same_picture(first: Frame, second: Frame) -> bool:
    return all(
        a.shape == b.shape and cv2.norm(a, b, cv2.NORM_INF) == 0
        for a, b in zip(first.planes, second.planes, strict=True)
    )
