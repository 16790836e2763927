"""Finding the cells that have only moved, so that their output can be copied."""

from typing import NamedTuple

import cv2
import numpy as np

from screensr.core.frame import Box
from screensr.inference.cells import Cells, Levels, bounds, grown, largest_group, paste, shifted
from screensr.inference.engine import Planes
from screensr.inference.likeness import Likeness
from screensr.video.motion import Shift, find_shift

_SEARCHES = 3
_FEWEST_SEARCHED, _FEWEST_MOVED = 64, 24
"""Fewer cells are cheaper to compute than to follow."""
_WHOLE = 0.3
"""A shift this near a whole pixel is taken to be whole: a codec's own motion is off by as much."""


class Move(NamedTuple):
    """Cells that show what was `shift` pixels away in the frame before."""

    cells: Cells
    shift: Shift


def apply_moves(moves: list[Move], targets: Planes, sources: Planes) -> None:
    """The targets may be the sources."""
    areas = [bounds(move.cells) for move in moves]
    moved = [
        [plane.copy() for plane in _moved(sources, area, len(move.cells), move.shift)]
        for move, area in zip(moves, areas, strict=True)
    ]
    for move, area, planes in zip(moves, areas, moved, strict=True):
        for target, source in zip(_moved(targets, area, len(move.cells)), planes, strict=True):
            paste(target, source, move.cells[area.slices])


def find_moves(
    before: Planes, now: Planes, cells: Cells, finished: Cells, contrast: Levels, likeness: Likeness
) -> list[Move]:
    """Among `cells`, each of the largest areas that moved as one from `finished` cells."""

    def follow(group: Cells) -> Move | None:
        if (found := find_shift(before[0], now[0], group)) is None:
            return None
        x, y = (round(step) if abs(step - round(step)) < _WHOLE else step for step in found)
        area = bounds(group).grown(1) & Box.of(cells)
        pictures = _moved(now, area, len(cells)), _moved(before, area, len(cells), (x, y))
        error, scale = likeness.difference(*pictures), contrast[area.slices]
        # What lay outside the frame counts as unfinished too.
        matrix = np.array([[1, 0, x / likeness.side], [0, 1, y / likeness.side]])
        sources = cv2.warpAffine(finished.astype(np.float32), matrix, Box.of(cells).size)
        alike = (left & (sources > 0.999))[area.slices] & likeness.within(error, scale)
        alike &= likeness.within(error, scale, likeness.noise(error, scale, alike))
        matched = np.zeros_like(cells)
        matched[area.slices] = alike & ~likeness.faded(*pictures, alike)
        return Move(matched, (x, y)) if np.count_nonzero(matched) >= _FEWEST_MOVED else None

    moves, left, unsearched = [], cells.copy(), cells.copy()
    for _ in range(_SEARCHES):
        if np.count_nonzero(group := largest_group(unsearched)) < _FEWEST_SEARCHED:
            break
        if move := follow(group):
            moves.append(move)
            left &= ~move.cells
        unsearched &= ~(grown(move.cells, 3) if move else group)
    return moves


def _moved(planes: Planes, area: Box, rows: int, shift: Shift = (0, 0)) -> Planes:
    """An area of cells once the picture, of that many rows of cells, has moved by `shift`."""
    return tuple(
        shifted(plane, area.scaled(len(plane) // rows), (shift[0] * share, shift[1] * share))
        for plane in planes
        for share in [len(plane) / len(planes[0])]
    )
