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
_CODEC_ERROR, _OWN_ERROR = 0.3, 0.08
"""Pixels by which a whole shift may seem not to be: after coding, and from estimating alone."""
_MEMORY, _REAL_FRACTIONS = 0.9, 0.6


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


class MoveFinder:
    """For one stream, of which it learns whether it moves by whole pixels."""

    def __init__(self, likeness: Likeness) -> None:
        self._likeness = likeness
        self._fractions = np.zeros(2)
        """Of recent shifts, summed. A codec's errors cancel out, and real fractions do not."""

    def find(
        self, before: Planes, now: Planes, cells: Cells, finished: Cells, contrast: Levels
    ) -> list[Move]:
        """Among `cells`, each of the largest areas that moved as one from `finished` cells."""
        moves, left, unsearched = [], cells.copy(), cells.copy()
        for _ in range(_SEARCHES):
            if np.count_nonzero(group := largest_group(unsearched)) < _FEWEST_SEARCHED:
                break
            if shift := find_shift(before[0], now[0], group):
                shift = self._rounded(shift)
                area = bounds(group).grown(1) & Box.of(cells)
                pictures = _moved(now, area, len(cells)), _moved(before, area, len(cells), shift)
                among = (left & self._comes_from(finished, shift))[area.slices]
                matched = np.zeros_like(cells)
                matched[area.slices] = self._matching(*pictures, among, contrast[area.slices])
                if np.count_nonzero(matched) >= _FEWEST_MOVED:
                    moves.append(Move(matched, shift))
                    left, group = left & ~matched, grown(matched, 3)
            unsearched &= ~group
        if moves:
            self._fractions = _MEMORY * self._fractions + moves[0].shift - np.round(moves[0].shift)
        return moves

    def _rounded(self, shift: Shift) -> Shift:
        near = _CODEC_ERROR if np.abs(self._fractions).max() < _REAL_FRACTIONS else _OWN_ERROR
        x, y = (round(step) if abs(step - round(step)) < near else step for step in shift)
        return x, y

    def _comes_from(self, cells: Cells, shift: Shift) -> Cells:
        """Where nothing but these cells, and nothing from outside the frame, is moved to."""
        matrix = np.column_stack([np.eye(2), np.divide(shift, self._likeness.side)])
        moved = cv2.warpAffine(cells.astype(np.float32), matrix, Box.of(cells).size)
        return np.asarray(moved > 0.999)

    def _matching(self, now: Planes, before: Planes, among: Cells, contrast: Levels) -> Cells:
        likeness = self._likeness
        error = likeness.difference(now, before)
        alike = among & likeness.within(error, contrast)
        alike &= likeness.within(error, contrast, likeness.noise(error, contrast, alike))
        return alike & ~likeness.faded(now, before, alike)


def _moved(planes: Planes, area: Box, rows: int, shift: Shift = (0, 0)) -> Planes:
    """An area of cells once the picture, of that many rows of cells, has moved by `shift`."""
    return tuple(
        shifted(plane, area.scaled(len(plane) // rows), (shift[0] * share, shift[1] * share))
        for plane in planes
        for share in [len(plane) / len(planes[0])]
    )
