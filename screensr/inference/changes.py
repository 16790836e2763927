"""Deciding, for each cell of a frame, where its output comes from.

Everything is compared on the plain enlargement, at the output's grid, where a scroll is usually
a whole number of pixels even if it is not in the input.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from screensr.core.frame import Box, Frame, Pixels, Size
from screensr.inference import cells as cell
from screensr.inference.cells import Cells, Levels
from screensr.inference.engine import Planes
from screensr.video.motion import Shift, find_shift

SETTLE = 0.25
"""Seconds for which a provisional result may stay once it has stopped moving."""

_FLAT = 1
"""Levels of contrast that leave nothing to restore."""
_FLUTTER = 2
"""Levels of difference that mean nothing."""
_ALIKE = 0.13
"""The most that sampling and coding anew change text by, as a share of its contrast. One changed
digit gives 0.15 to 0.4."""
_OUTLIER = 2.5
"""Times the median difference, beyond which a cell has changed in its own right."""
_SHADE = 1.0
"""Levels by which an area's mean may drift. More would show beside plain cells."""
_SHARPER = 1.01
"""A rise in contrast which shows that the encoder has improved a still picture."""
_MOVING_AREAS = 3
_FEWEST_MOVED = 24
_WHOLE = 0.15
"""A shift this near a whole pixel is taken to be whole."""
_CHROMA_WEIGHT = 0.5


class Move(NamedTuple):
    """Cells that show what was `shift` pixels away in the frame before."""

    cells: Cells
    shift: Shift

    def apply(self, targets: Planes, sources: Planes) -> None:
        area = cell.bounds(self.cells)
        for target, source in zip(targets, sources, strict=True):
            share, (x, y) = len(source) / len(sources[0]), self.shift
            box = area.scaled(len(source) // len(self.cells))
            moved = cell.shifted(source, box, (x * share, y * share))
            cell.paste(target[box.slices], moved, self.cells[area.slices])


class Plan(NamedTuple):
    """Cells that are in none of these show the plain enlargement."""

    keep: Cells
    moves: list[Move]
    compute: Cells


type Select = Callable[[Cells, Cells, Cells], tuple[Cells, Cells]]


class ChangeTracker:
    """Compares each frame with its reference: the pixels that each cell was last decided from.
    They move with a copied cell, so that small differences add up until they count.

    A copy is provisional. It is computed once it has been still for `SETTLE` seconds, so a change
    that was too faint to tell from the codec's noise cannot outlast the scroll.
    """

    def __init__(self, grid: Size, side: int, tolerant: bool) -> None:
        """`side` is a cell's, in pixels. Unless `tolerant`, only an exact match is used again."""
        self._side, self._alike = side, _ALIKE * tolerant
        self._reference: Planes = ()
        self._previous: Planes = ()
        self._restored, self._excused, self._deferred = np.zeros((3, *grid[::-1]), bool)
        self._due = np.full(grid[::-1], np.inf, np.float32)
        """Seconds until a provisional cell is decided again."""

    def wait(self, seconds: float) -> bool:
        """Let a frame's time pass. Returns whether there is work even if nothing has changed."""
        self._due -= seconds
        return bool(self._deferred.any() or (self._due <= 0).any())

    def defer(self, cells: Cells) -> None:
        """These cells of the last plan were not computed, and show the plain enlargement."""
        self._deferred = cells

    def plan(self, plain: Frame, select: Select) -> Plan:
        """`plain` is 4:2:0, in whole cells."""
        # Out of focus, text looks alike whatever its phase to the input's pixels.
        now = (np.asarray(cv2.GaussianBlur(plain.y, (5, 5), 1.2), np.uint8), plain.u, plain.v)
        contrast = self._combined(cell.contrast, now)
        if self._reference:
            changed = self._changed(now, contrast)
        else:
            self._reference = tuple(plane.copy() for plane in now)
            changed = np.ones_like(self._restored)
        self._previous = now
        due = (self._due <= 0) | self._deferred
        detailed = contrast > _FLAT
        undecided = changed | due | self._restored & ~detailed
        wanted, doubtful = select(undecided & detailed, changed, self._restored)
        keep = self._restored & ~undecided
        moves = []
        if self._restored.any() and plain.duration < SETTLE:
            moves = self._find_moves(now, contrast, wanted & changed)
        moved = np.logical_or.reduce([np.zeros_like(keep), *(move.cells for move in moves)])
        if moves:
            before = tuple(plane.copy() for plane in self._reference)
            for move in moves:
                move.apply(self._reference, before)
        for target, source in zip(self._reference, now, strict=True):
            cell.paste(target, source, undecided & ~moved)
        self._restored = keep | wanted
        self._excused = self._excused & keep | moved
        self._due[undecided] = np.inf
        self._due[moved | doubtful] = SETTLE
        self._deferred = np.zeros_like(keep)
        return Plan(keep, moves, wanted & ~moved)

    def _combined(self, measure: Callable[..., Levels], *pictures: Planes) -> Levels:
        y, u, v = zip(*pictures, strict=True)
        chroma = np.maximum(measure(*u, self._side // 2), measure(*v, self._side // 2))
        return np.maximum(measure(*y, self._side), _CHROMA_WEIGHT * chroma)

    def _changed(self, now: Planes, contrast: Levels) -> Cells:
        """A lone difference counts however small it is. One that the whole picture shares, as at a
        key frame, is excused."""
        error = self._combined(cell.difference, now, self._reference)
        differs = error > _FLUTTER
        shade = cell.mean(now[0], self._side) - cell.mean(self._reference[0], self._side)
        faded = np.abs(cv2.blur(shade, (5, 5))) > _SHADE
        if not (differs & self._restored).any():
            return differs | faded
        step = cell.difference(now[0], self._previous[0], self._side)
        noise = self._noise(step, contrast, self._restored)
        if noise and not self._is_sharper(now[0]):
            self._excused |= differs & self._restored
        alike = (error <= _FLUTTER + self._alike * contrast) & (step <= _FLUTTER + noise * contrast)
        return differs & ~(self._excused & alike) | faded

    def _noise(self, error: Levels, contrast: Levels, among: Cells) -> float:
        """The share of its contrast by which a cell may differ, given how much the others do."""
        typical = float(np.median(error[among] / np.maximum(contrast[among], 1)))
        return min(self._alike, _OUTLIER * typical) if typical < self._alike else 0

    def _is_sharper(self, luma: Pixels) -> bool:
        now, before = (
            cell.mean(cv2.convertScaleAbs(cv2.Laplacian(plane, cv2.CV_16S, ksize=3)), self._side)
            for plane in (luma, self._reference[0])
        )
        return bool(now[self._restored].sum() > _SHARPER * before[self._restored].sum())

    def _find_moves(self, now: Planes, contrast: Levels, cells: Cells) -> list[Move]:
        moves, cells = [], cells.copy()
        for _ in range(_MOVING_AREAS):
            if np.count_nonzero(cells) < 4 * _FEWEST_MOVED:
                break
            shift = find_shift(self._reference[0], now[0], cells)
            move = shift and self._match(now, contrast, cells, shift)
            if not move:
                break
            moves.append(move)
            cells &= ~cell.grown(move.cells, 3)
        return moves

    def _match(self, now: Planes, contrast: Levels, cells: Cells, shift: Shift) -> Move | None:
        """Those of the cells that have only moved by about `shift`, if there are enough."""
        x, y = (round(step) if abs(step - round(step)) < _WHOLE else step for step in shift)
        grid = Box.of(cells)
        area = cell.bounds(cells).grown(1) & grid
        shares = (1, 0.5, 0.5)
        boxes = [area.scaled(self._side * share) for share in shares]
        error = self._combined(
            cell.difference,
            tuple(plane[box.slices] for plane, box in zip(now, boxes, strict=True)),
            tuple(
                cell.shifted(plane, box, (x * share, y * share))
                for plane, box, share in zip(self._reference, boxes, shares, strict=True)
            ),
        )
        # Cells that are still deferred, and what lies outside the frame, have nothing to copy.
        matrix = np.array([[1, 0, x / self._side], [0, 1, y / self._side]])
        finished = cv2.warpAffine(np.float32(~self._deferred), matrix, grid.size) > 0.999
        contrast = contrast[area.slices]
        alike = (cells & finished)[area.slices] & (error <= _FLUTTER + self._alike * contrast)
        if np.count_nonzero(alike) < _FEWEST_MOVED:
            return None
        matched = np.zeros_like(cells)
        noise = self._noise(error, contrast, alike)
        matched[area.slices] = alike & (error <= _FLUTTER + noise * contrast)
        return Move(matched, (x, y)) if matched.any() else None
