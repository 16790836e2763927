"""Masks and statistics over the square cells that a picture is divided into."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Box, Pixels, Size
from screensr.video.motion import Shift

CELL = 4
"""A cell's side in positions of the network's trunk: 12 output pixels for the shipped models."""

type Cells = NDArray[np.bool_]
type Levels = NDArray[np.float32]
"""One value for each cell, in 8-bit levels."""

_TAPS = 12
_KAISER_BETA = 4.5


def bounds(cells: Cells) -> Box:
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(cells).view(np.uint8))
    return Box.at(left, top, Size(width, height))


def grown(cells: Cells, steps: int = 1) -> Cells:
    square = np.ones((2 * steps + 1,) * 2, np.uint8)
    return np.asarray(cv2.dilate(cells.astype(np.uint8), square)) > 0


def largest_group(cells: Cells) -> Cells:
    """The most cells that hang together, across gaps as wide as those between lines of text."""
    count, labels = cv2.connectedComponents(grown(cells, 2).view(np.uint8))
    sizes = np.bincount(labels[cells].astype(int), minlength=count)
    return np.asarray(cells & (labels == sizes.argmax()))


def extreme(plane: Pixels, side: int, pick: np.ufunc) -> Levels:
    """Over each cell and half a cell around it, as far as a pixel has a marked effect."""
    half = side // 2
    # Down the columns twice, since NumPy is slow along short rows.
    for _ in range(2):
        blocks = pick.reduce(plane.reshape(-1, half, plane.shape[1]), 1)
        blocks = cv2.copyMakeBorder(blocks, 1, 1, 0, 0, cv2.BORDER_REPLICATE)
        pairs = pick(blocks[::2], blocks[1::2])
        plane = np.asarray(cv2.transpose(pick(pairs[:-1], pairs[1:])), np.uint8)
    return plane.astype(np.float32)


def difference(first: Pixels, second: Pixels, side: int) -> Levels:
    """The greatest in and around each cell, whose `side` is even."""
    return extreme(np.asarray(cv2.absdiff(first, second)), side, np.maximum)


def contrast(plane: Pixels, side: int) -> Levels:
    """The greatest less the least value in and around each cell."""
    return extreme(plane, side, np.maximum) - extreme(plane, side, np.minimum)


def mean(plane: Pixels, side: int, step: int = 1) -> Levels:
    """Of each cell, from a plane that holds only every `step`th row of the picture."""
    for lines in (side // step, side):
        sums = plane.reshape(-1, lines, plane.shape[1]).sum(1, np.uint16)
        plane = np.ascontiguousarray(sums.T)
    return plane.astype(np.float32) * (step / side**2)


def paste(target: Pixels, source: Pixels, cells: Cells) -> None:
    """Copy the set cells. The three arrays cover the same area."""
    side = len(target) // len(cells)
    if (area := bounds(cells)).area:
        mask = cells[area.slices].view(np.uint8).repeat(side, 1).repeat(side, 0)
        pixels = area.scaled(side).slices
        cv2.copyTo(source[pixels], mask, target[pixels])


def shifted(plane: Pixels, box: Box, shift: Shift) -> Pixels:
    """What `box` shows once the plane has moved by `shift` pixels, which need not be whole."""
    (x, across), (y, down) = map(_kernel, shift)
    window = Box.at(
        box.left - x - len(across) // 2,
        box.top - y - len(down) // 2,
        Size(box.size.width + len(across) - 1, box.size.height + len(down) - 1),
    )
    inside = window & Box.of(plane)
    if not inside.area:
        return np.zeros(box.size[::-1], np.uint8)
    pixels = plane[inside.slices]
    if inside != window:
        left, top, right, bottom = np.abs(np.subtract(inside, window)).tolist()
        pixels = np.pad(pixels, ((top, bottom), (left, right)), "edge")
    if len(across) + len(down) > 2:
        pixels = np.asarray(cv2.sepFilter2D(pixels, -1, across, down, anchor=(0, 0)), np.uint8)
    return pixels[: box.size.height, : box.size.width]


def _kernel(step: float) -> tuple[int, NDArray[np.float32]]:
    """The whole part of a step, and a filter for the rest. The filter is long, since a scroll
    applies it again in every frame and must neither blur nor ring."""
    whole = math.floor(step)
    if step == whole:
        return whole, np.ones(1, np.float32)
    offsets = np.arange(_TAPS) - _TAPS // 2 + step - whole
    taps = np.sinc(offsets) * np.i0(_KAISER_BETA * np.sqrt(1 - (2 * offsets / _TAPS) ** 2))
    return whole, (taps / taps.sum()).astype(np.float32)
