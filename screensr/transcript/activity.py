"""Which parts of a frame deserve a look. A camera tile and a moving pointer mostly do not."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from screensr.core.frame import Box, Pixels, Size
from screensr.ocr.detection import areas

type Cells = NDArray[np.bool_]

_CELLS_ACROSS = 160
_NOISE = 5
"""Levels of change that mean nothing."""
_CHANGE = 0.12
"""The change that counts, as a share of the contrast nearby."""
_TEXT_SHARE = 0.15
"""An area with this much text is scrolling or being replaced, and is not a camera."""
_POINTER = 32
"""The side, in pixels of the page, of a square that holds a mouse pointer."""
_COOLING, _RESTLESS = 0.85, 2.0
"""A cell's heat rises by 1 with each change and cools at each sample."""
_PATIENCE, _PATIENCE_IF_LARGE = 30, 3
"""For how many samples a restless area may wait. A large one may be a film with captions."""


class Activity:
    """Compares the samples of one recording, on a grid of cells.

    Attributes:
        changed: The cells that differ from the sample before.
    """

    def __init__(self, small: Size, page: Size) -> None:
        self._cell = max(2, round(max(small) / _CELLS_ACROSS))
        self.grid = small.rounded_up(self._cell).times(1 / self._cell)
        self._page = page
        self._known: Pixels | None = None
        self.changed: Cells = np.zeros(self.grid[::-1], bool)
        self._due, self._rested = self.changed, np.zeros(self.changed.shape, int)
        self._heat = np.zeros(self.changed.shape, np.float32)
        self._waited = np.zeros(self.changed.shape, int)
        """For how many samples each cell has had a change that nobody looked at."""

    def cells(self, boxes: Iterable[Box]) -> Cells:
        """Those that boxes of the page touch."""
        cells = np.zeros(self.changed.shape, bool)
        across, down = np.divide(self.grid, self._page).tolist()
        for left, top, right, bottom in boxes:
            rows = slice(max(0, int(top * down)), max(0, int(bottom * down) + 1))
            cells[rows, max(0, int(left * across)) : max(0, int(right * across) + 1)] = True
        return cells

    def update(self, luma: Pixels, text: Cells, is_last: bool) -> Cells:
        """The cells to look at now. Changes to those that hold `text` never wait."""
        if self._known is None:
            self._known = luma.copy()
            return np.ones_like(text)
        self.changed = self._compare(luma, self._known)
        self._heat = self._heat * _COOLING + self.changed
        pending = self.changed | (self._waited > 0)
        self._waited += pending
        self._rested = np.where(self.changed, 0, self._rested + 1)
        due = pending & text
        for box in areas(pending, 2):
            cells = pending[box.slices]
            if is_last or text[box.slices][cells].mean() > _TEXT_SHARE:
                due[box.slices] = cells
            elif self._heat[box.slices][cells].mean() > _RESTLESS:
                patience = _PATIENCE_IF_LARGE if 4 * box.area > pending.size else _PATIENCE
                due[box.slices] |= cells & (self._waited[box.slices].max() >= patience)
            elif not self._may_be_pointer(box):
                due[box.slices] = cells
        self._waited[due], self._due = 0, due
        return np.asarray(cv2.dilate(due.view(np.uint8), np.ones((3, 3), np.uint8)) > 0)

    def delay(self, box: Box) -> int:
        """For how many samples the pixels in a box had waited, unchanged, for this look."""
        rested = self._rested[self.cells([box]) & self._due]
        return int(rested.min()) if len(rested) else 0

    def _may_be_pointer(self, area: Box) -> bool:
        """If so, it waits until it holds still."""
        side = (max(area.grown(-2).size) - 2) * self._page.width / self.grid.width
        return side <= _POINTER and bool(self.changed[area.slices].any())

    def _compare(self, luma: Pixels, known: Pixels) -> Cells:
        """Brings `known` up to date only where it differs, so that a slow fade adds up."""
        difference = cv2.absdiff(luma, known)
        changed = np.zeros_like(self.changed)
        most = self._most(difference)
        for area in areas(most > _NOISE, 1):
            pixels = area.scaled(self._cell).slices
            highest, lowest = self._most(luma[pixels]), 255 - self._most(255 - luma[pixels])
            square = np.ones((3, 3), np.uint8)
            contrast = cv2.dilate(highest, square) - cv2.erode(lowest, square)
            cells = most[area.slices] > np.maximum(_NOISE, _CHANGE * contrast)
            changed[area.slices] = cells
            mask = cells.repeat(self._cell, 0).repeat(self._cell, 1)
            np.copyto(known[pixels], luma[pixels], where=mask[Box.of(luma[pixels]).slices])
        return changed

    def _most(self, pixels: np.ndarray) -> np.ndarray:
        """Each cell's highest value."""
        square = np.ones((self._cell, self._cell), np.uint8)
        return np.asarray(cv2.dilate(pixels, square, anchor=(0, 0))[:: self._cell, :: self._cell])
